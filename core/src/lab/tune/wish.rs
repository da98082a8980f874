//! What a designer wants of a game, and how far a game is from it.

use std::cmp::Ordering;
use std::str::FromStr;

use crate::lab::Report;
use crate::nouns::{Id, Seat};
use crate::words::{Word, words};
use crate::{Error, Result};

words! {
    pub(super) enum Measure {
        Rounds "rounds", Capped "capped", SeatGap "seat_gap", PlaceGap "place_gap", LeadChanges "lead_changes",
    }
}

/// What a batch shows, in forms that change about evenly with a setting: the logarithm of the
/// rounds, the share that is capped, the lead changes, and the win rates by seat and by place.
pub(super) type Figures = [f64; PLACES + Seat::LIMIT];
const SEATS: usize = 3;
const PLACES: usize = SEATS + Seat::LIMIT;

pub(super) fn figures(report: &Report) -> Figures {
    let mut figures = Figures::default();
    figures[..SEATS].copy_from_slice(&[
        report.rounds.mean.ln(),
        report.endings.cap as f64 / report.games as f64,
        report
            .detail
            .as_ref()
            .map_or(0.0, |detail| detail.lead_changes),
    ]);
    for (at, (seat, place)) in report.players.iter().zip(&report.places).enumerate() {
        figures[SEATS + at] = seat.rate.win_rate;
        figures[PLACES + at] = place.win_rate;
    }
    figures
}

/// `rounds=45`, `seat_gap<2%`
#[derive(Clone, Debug)]
pub struct Wish {
    pub(super) text: String,
    pub(super) measure: Measure,
    relation: Ordering,
    target: f64,
}

impl FromStr for Wish {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let wrong = |why: &str| Error::usage(format!("in the wish `{text}`, {why}"));
        let at = text
            .find(['=', '<', '>'])
            .ok_or_else(|| wrong("there is no =, < or >, as in rounds=45"))?;
        let measure = Measure::find("measure", text[..at].trim()).map_err(Error::usage)?;
        let number = text[at + 1..].trim_start_matches('=').trim();
        let (digits, whole) = number
            .strip_suffix('%')
            .filter(|_| measure.is_a_share())
            .map_or((number, 1.0), |it| (it, 100.0));
        let target = digits
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|it| (0.0..1e9).contains(it));
        let target = target
            .ok_or_else(|| wrong(&format!("`{number}` must be a number, and not negative")))?
            / whole;
        // The three signs stand in this order in ASCII.
        let relation = text.as_bytes()[at].cmp(&b'=');
        match measure {
            _ if measure.is_a_share() && target > 1.0 => {
                Err(wrong("a share is from 0 to 1, or in percent, as in 2%"))
            }
            _ if relation.is_lt() && target == 0.0 => {
                Err(wrong("nothing is less than 0; wish for =0"))
            }
            Measure::Rounds if target < 1.0 => Err(wrong("a game has at least one round")),
            _ => Ok(Self {
                text: text.trim().into(),
                measure,
                relation,
                target,
            }),
        }
    }
}

impl Measure {
    pub fn is_a_share(self) -> bool {
        matches!(self, Self::Capped | Self::SeatGap | Self::PlaceGap)
    }
}

impl Wish {
    pub(super) fn value(&self, figures: &Figures, players: usize) -> f64 {
        let gap = |first: usize| {
            let rates = figures[first..][..players].iter().copied();
            rates.clone().fold(f64::MIN, f64::max) - rates.fold(f64::MAX, f64::min)
        };
        match self.measure {
            Measure::Rounds => figures[0].exp(),
            Measure::Capped => figures[1],
            Measure::LeadChanges => figures[2],
            Measure::SeatGap => gap(SEATS),
            Measure::PlaceGap => gap(PLACES),
        }
    }

    /// How near is near enough, for `=`.
    fn tolerance(&self) -> f64 {
        match self.measure {
            Measure::Rounds => 0.04 * self.target,
            Measure::LeadChanges => 0.05 * self.target.max(1.0),
            Measure::Capped => 0.005,
            Measure::SeatGap | Measure::PlaceGap => 0.015,
        }
    }

    pub(super) fn is_met(&self, value: f64) -> bool {
        match self.relation {
            Ordering::Equal => (value - self.target).abs() <= self.tolerance(),
            relation => value.total_cmp(&self.target) == relation,
        }
    }

    /// In tolerances. It is 0 only well within the wish, so that fresh games agree.
    pub(super) fn shortfall(&self, value: f64) -> f64 {
        let errors = match self.relation {
            Ordering::Equal => (value - self.target).abs() / self.tolerance() - 0.3,
            Ordering::Less => (value - self.target) / self.tolerance().min(self.target) + 0.5,
            Ordering::Greater => (self.target - value) / self.tolerance() + 0.5,
        };
        errors.max(0.0)
    }
}
