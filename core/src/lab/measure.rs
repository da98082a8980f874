//! What a comparison measures in each game.

use derive_more::Display;

use super::Outcome;
use super::outcome::{TWELFTHS, twelfths_won};
use crate::internal::agent::entrants;
use crate::internal::engine::Ending;
use crate::internal::game::Setup;
use crate::internal::nouns::{Id, Seat};
use crate::internal::words::Word;

/// It is displayed as its key in JSON.
#[derive(Clone, Debug, Display, PartialEq, Eq)]
pub enum Measure {
    #[display("rounds.mean")]
    Rounds,
    #[display("turns.mean")]
    Turns,
    #[display("decisions.mean")]
    Decisions,
    #[display("endings.{}", _0.name())]
    Ending(Ending),
    #[display("{}", _0.key("win_rate"))]
    WinRate(Who),
    /// The win rate less an equal share of the games that were won. Unlike the win rate, it does
    /// not move with the number of games that nobody wins.
    #[display("{}", _0.key("edge"))]
    Edge(Who),
    #[display("lead_changes.mean")]
    LeadChanges,
    /// The win rate of one `search` among `buyer`s.
    #[display("skill")]
    Skill,
}

impl Measure {
    /// Whether it is a share of the games, rather than a count in each.
    #[doc(hidden)]
    pub fn is_a_share(&self) -> bool {
        !matches!(
            self,
            Self::Rounds | Self::Turns | Self::Decisions | Self::LeadChanges
        )
    }
}

/// Whose wins are measured.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Who {
    Colour(String),
    /// A place in the order of play, from 0.
    Place(u8),
    Bot(String),
}

impl Who {
    fn key(&self, measure: &str) -> String {
        match self {
            Self::Colour(colour) => format!("{measure}.{colour}"),
            Self::Place(place) => format!("place_{measure}.{}", place + 1),
            Self::Bot(bot) => format!("bot_{measure}.{bot}"),
        }
    }
}

/// A measure, with the function that takes it from a game of one setup.
pub(super) struct Gauge {
    pub measure: Measure,
    /// Gives the value in twelfths, so that it is a whole number unless luck is subtracted.
    pub read: Box<dyn Fn(&Outcome) -> f64>,
}

impl Gauge {
    fn count(measure: Measure, count: impl Fn(&Outcome) -> u64 + 'static) -> Self {
        Self {
            measure,
            read: Box::new(move |game| (TWELFTHS * count(game)) as f64),
        }
    }

    /// Measures the wins of the seats that `includes` picks in each game. `fair_twelfths` is
    /// subtracted in each game that has a winner.
    fn wins(
        measure: Measure,
        fair_twelfths: f64,
        includes: impl Fn(&Outcome, Seat) -> bool + 'static,
    ) -> Self {
        let read = move |game: &Outcome| {
            let seats = (0..Seat::LIMIT)
                .map(Seat::at)
                .filter(|&seat| includes(game, seat));
            let won: u64 = seats
                .clone()
                .map(|seat| twelfths_won(game.winners, seat))
                .sum();
            let luck: f64 = seats.map(|seat| game.luck(seat)).sum();
            let expected = if game.winners.is_empty() {
                0.0
            } else {
                fair_twelfths
            };
            won as f64 - TWELFTHS as f64 * luck - expected
        };
        Self {
            measure,
            read: Box::new(read),
        }
    }
}

/// All that can be measured in the games of `setup`.
pub(super) fn gauges(setup: &Setup, has_detail: bool) -> Vec<Gauge> {
    let players = setup.players().len();
    let mut gauges = vec![
        Gauge::count(Measure::Rounds, |game| game.rounds.into()),
        Gauge::count(Measure::Turns, |game| game.turns),
        Gauge::count(Measure::Decisions, |game| game.decisions),
    ];
    for &ending in Ending::ALL {
        gauges.push(Gauge::count(Measure::Ending(ending), move |game| {
            (game.ending == ending).into()
        }));
    }
    gauges.extend(seat_and_place_gauges(setup, Measure::WinRate, 0.0));
    gauges.extend(seat_and_place_gauges(
        setup,
        Measure::Edge,
        TWELFTHS as f64 / players as f64,
    ));

    let entrants = entrants(setup.players());
    if entrants.len() > 1 {
        for entrant in entrants {
            let includes = move |game: &Outcome, seat| {
                entrant.players.contains(&game.player_in(seat, players))
            };
            gauges.push(Gauge::wins(
                Measure::WinRate(Who::Bot(entrant.name)),
                0.0,
                includes,
            ));
        }
    }
    if has_detail {
        gauges.push(Gauge::count(Measure::LeadChanges, |game| {
            game.lead.map_or(0, |lead| lead.lead_changes.into())
        }));
    }
    gauges
}

fn seat_and_place_gauges(
    setup: &Setup,
    measure: fn(Who) -> Measure,
    fair_twelfths: f64,
) -> Vec<Gauge> {
    let ruleset = &setup.rulebook.ruleset;
    let mut gauges = Vec::new();
    for own_seat in ruleset.seats() {
        let who = Who::Colour(ruleset.edition[own_seat].id.clone());
        gauges.push(Gauge::wins(measure(who), fair_twelfths, move |_, seat| {
            seat == own_seat
        }));
    }
    for place in 0..ruleset.players as u8 {
        let has_place = move |game: &Outcome, seat: Seat| game.places[seat.index()] == place;
        gauges.push(Gauge::wins(
            measure(Who::Place(place)),
            fair_twelfths,
            has_place,
        ));
    }
    gauges
}
