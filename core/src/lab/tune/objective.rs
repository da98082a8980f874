//! What a designer wants of a game, and how far a game is from it. The manual calls it a wish.

use std::str::FromStr;

use super::sampler::Measurement;
use crate::internal::lab::Report;
use crate::internal::nouns::{Id, Seat};
use crate::internal::statistics::{Rate, widest_gap_interval, within};
use crate::internal::words::{Word, words};
use crate::{Error, Result};

const MAX_TARGET: f64 = 1e9;

words! {
    /// What an objective can be about.
    pub(super) enum Metric {
        Rounds "rounds",
        Capped "capped",
        SeatGap "seat_gap",
        PlaceGap "place_gap",
        LeadChanges "lead_changes",
    }
}

impl Metric {
    pub fn is_a_share(self) -> bool {
        matches!(self, Self::Capped | Self::SeatGap | Self::PlaceGap)
    }
}

/// What a batch shows, in forms that change about linearly with a setting. The metrics are worked
/// out from these. The constants below are the indices.
pub(super) type Responses = [f64; PLACE_WIN_RATES + Seat::LIMIT];
const LOG_ROUNDS: usize = 0;
const CAPPED_SHARE: usize = 1;
const LEAD_CHANGES: usize = 2;
const SEAT_WIN_RATES: usize = 3;
const PLACE_WIN_RATES: usize = SEAT_WIN_RATES + Seat::LIMIT;

pub(super) fn responses(report: &Report) -> Responses {
    let mut responses = Responses::default();
    responses[LOG_ROUNDS] = report.rounds.mean.ln();
    responses[CAPPED_SHARE] = report.endings.cap as f64 / report.games as f64;
    responses[LEAD_CHANGES] = report
        .detail
        .as_ref()
        .map_or(0.0, |detail| detail.lead_changes);
    for (index, seat) in report.players.iter().enumerate() {
        responses[SEAT_WIN_RATES + index] = seat.rate.win_rate;
    }
    for (index, place) in report.places.iter().enumerate() {
        responses[PLACE_WIN_RATES + index] = place.win_rate;
    }
    responses
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Relation {
    Equal,
    Below,
    Above,
}

/// It is read from text such as `rounds=45` or `seat_gap<2%`.
#[derive(Clone, Debug)]
pub struct Objective {
    pub(super) text: String,
    pub(super) metric: Metric,
    relation: Relation,
    target: f64,
}

impl FromStr for Objective {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refuse = |why: &str| Err(Error::usage(format!("in the wish `{text}`, {why}")));
        let Some(sign_at) = text.find(['=', '<', '>']) else {
            return refuse("there is no =, < or >, as in rounds=45");
        };
        let (name, rest) = text.split_at(sign_at);
        let (sign, number) = rest.split_at(1);
        let metric = Metric::find("measure", name.trim()).map_err(Error::usage)?;
        let relation = match sign {
            "<" => Relation::Below,
            ">" => Relation::Above,
            _ => Relation::Equal,
        };
        // `<=`, `>=` and `==` are read as their first sign.
        let number = number.trim_start_matches('=').trim();
        let Some(target) = parse_target(number, metric) else {
            return refuse(&format!(
                "`{number}` must be a number from 0 to {MAX_TARGET:e}"
            ));
        };

        if metric.is_a_share() && target > 1.0 {
            return refuse("a share is from 0 to 1, or in percent, as in 2%");
        }
        if relation == Relation::Below && target == 0.0 {
            return refuse("nothing is less than 0; wish for =0");
        }
        if metric == Metric::Rounds && target < 1.0 {
            return refuse("a game has at least one round");
        }
        Ok(Self {
            text: text.trim().into(),
            metric,
            relation,
            target,
        })
    }
}

/// A share may be given in percent.
fn parse_target(text: &str, metric: Metric) -> Option<f64> {
    let parse = |digits: &str| {
        digits
            .trim()
            .parse::<f64>()
            .ok()
            .filter(|number| (0.0..=MAX_TARGET).contains(number))
    };
    match text.strip_suffix('%') {
        Some(percent) if metric.is_a_share() => Some(parse(percent)? / 100.0),
        _ => parse(text),
    }
}

impl Objective {
    /// The value of its metric, in a game of this many players.
    pub(super) fn value(&self, responses: &Responses, players: usize) -> f64 {
        let widest_gap = |first: usize| {
            let win_rates = responses[first..][..players].iter().copied();
            win_rates.clone().fold(f64::MIN, f64::max) - win_rates.fold(f64::MAX, f64::min)
        };
        match self.metric {
            Metric::Rounds => responses[LOG_ROUNDS].exp(),
            Metric::Capped => responses[CAPPED_SHARE],
            Metric::LeadChanges => responses[LEAD_CHANGES],
            Metric::SeatGap => widest_gap(SEAT_WIN_RATES),
            Metric::PlaceGap => widest_gap(PLACE_WIN_RATES),
        }
    }

    /// The 95% confidence interval of [`Objective::value`].
    pub(super) fn interval(&self, measurement: &Measurement, players: usize) -> [f64; 2] {
        let report = &measurement.report;
        let widest_gap = |first: usize| {
            widest_gap_interval(&measurement.responses[first..][..players], report.games)
        };
        match self.metric {
            Metric::Rounds => report.rounds.interval,
            Metric::Capped => Rate::new(report.endings.cap as f64, report.games).interval,
            Metric::LeadChanges => within(measurement.lead_changes.interval(), 0.0..=f64::MAX),
            Metric::SeatGap => widest_gap(SEAT_WIN_RATES),
            Metric::PlaceGap => widest_gap(PLACE_WIN_RATES),
        }
    }

    /// How far from the target a value may be, and still count as equal to it.
    fn tolerance(&self) -> f64 {
        match self.metric {
            Metric::Rounds => 0.04 * self.target,
            Metric::LeadChanges => 0.05 * self.target.max(1.0),
            Metric::Capped => 0.005,
            Metric::SeatGap | Metric::PlaceGap => 0.015,
        }
    }

    pub(super) fn is_met(&self, value: f64) -> bool {
        match self.relation {
            Relation::Equal => (value - self.target).abs() <= self.tolerance(),
            Relation::Below => value < self.target,
            Relation::Above => value > self.target,
        }
    }

    /// By how many tolerances `value` misses the objective. It is 0 only well inside the objective,
    /// so that the noise of fresh games does not carry the value outside again.
    pub(super) fn shortfall(&self, value: f64) -> f64 {
        let tolerance = self.tolerance();
        let shortfall = match self.relation {
            // It aims within 0.3 tolerances of the target.
            Relation::Equal => (value - self.target).abs() / tolerance - 0.3,
            // It aims half a tolerance past the target, which must not take it below 0.
            Relation::Below => (value - self.target) / tolerance.min(self.target) + 0.5,
            Relation::Above => (self.target - value) / tolerance + 0.5,
        };
        shortfall.max(0.0)
    }
}
