//! Monte Carlo rollouts: valuing a position by playing on from it, with `shrewd` in every seat.

use super::{Chances, Estimate, Evaluator, Query, final_chances};
use crate::Result;
use crate::internal::chance::{Run, Stream, Streams, determinize, determinize_for_mover};
use crate::internal::engine::{HouseRules, NoEvents, Position, Quotes, State};
use crate::internal::heuristics::Shrewd;
use crate::internal::nouns::{Euro, Id, Seat};
use crate::internal::playout::{StopWhen, play_out};

/// When a rollout is cut short, this many rounds of entry fees count towards a player's strength.
const FEE_ROUNDS: u32 = 24;

/// Each evaluation plays one game, with dice of its own.
pub(crate) struct Rollout<'a, H> {
    house: &'a H,
    default_policy: Shrewd,
    /// After this many rounds the game is cut short, and a heuristic scores it.
    horizon: u32,
    perspective: Perspective,
}

/// Whose chances a rollout estimates.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Perspective {
    /// Every seat's share of the win.
    Table,
    /// Only the chance of the player who is to move. Their bankruptcy ends the rollout, and a win
    /// that a house rule gives to a team counts in full.
    Mover,
}

impl<'a, H: HouseRules> Rollout<'a, H> {
    /// Plays whole games, and estimates every seat's chance.
    pub fn for_table(house: &'a H) -> Self {
        Self {
            house,
            default_policy: Shrewd::new(&house.ruleset().edition),
            horizon: u32::MAX,
            perspective: Perspective::Table,
        }
    }

    /// Plays whole games to compare the moves of a decision. Only the mover's chance is valid.
    pub fn for_mover(house: &'a H) -> Self {
        Self {
            perspective: Perspective::Mover,
            ..Self::for_table(house)
        }
    }

    /// Stops each game after `horizon` more rounds.
    pub fn truncated(self, horizon: u32) -> Self {
        Self { horizon, ..self }
    }

    /// A determinized copy of `state`, with the dice of this query.
    fn start(&self, state: &State<H::Storage>, query: Query) -> Run<H::Storage> {
        let streams = Streams::new(query.seed, query.sample);
        let seed = streams.bot_seed(0);
        let state = match self.perspective {
            Perspective::Table => {
                determinize(self.house.ruleset(), state, query.viewer, Stream::new(seed))
            }
            Perspective::Mover => determinize_for_mover(self.house, state, seed),
        };
        Run::resume(state, streams)
    }
}

impl<H: HouseRules> Evaluator<H::Storage> for Rollout<'_, H> {
    fn evaluate(&mut self, state: &State<H::Storage>, query: Query) -> Result<Estimate> {
        let house = self.house;
        let mover = state.position.step().seat().unwrap_or_default();
        let last_round = state.position.round().saturating_add(self.horizon);
        let rule_names_winners = H::ANY && house.ruleset().judges();
        let ends_with_mover = self.perspective == Perspective::Mover && !rule_names_winners;
        let is_lost = |position: &Position| ends_with_mover && !position.is_in(mover);

        let mut run = self.start(state, query);
        if let Some(play) = query.first_move {
            run.state.play(house, play, &mut NoEvents)?;
        }
        let decide = |run: &Run<H::Storage>, _| self.default_policy.decide(house, run.state.view());
        let mut stop =
            StopWhen(|position: &Position| position.round() > last_round || is_lost(position));
        play_out(house, &mut run, decide, &mut stop)?;

        let position = run.position();
        let chances = if is_lost(position) {
            Chances::default()
        } else if position.ending().is_none() {
            heuristic_chances(house, &run.state)?
        } else if self.perspective == Perspective::Mover && rule_names_winners {
            std::array::from_fn(|seat| position.winners().contains(Seat::at(seat)).into())
        } else {
            final_chances(position)
        };
        Ok(Estimate {
            chances,
            is_sampled: true,
        })
    }
}

/// Scores an unfinished game. A player's chance is in proportion to the square of their strength,
/// which is their worth plus the fees that they can expect. Teammates share their chances.
fn heuristic_chances<H: HouseRules>(house: &H, state: &State<H::Storage>) -> Result<Chances> {
    let edition = &house.ruleset().edition;
    let position = &state.position;
    let rounds = FEE_ROUNDS.min(position.last_round() - position.round());
    let visits = f64::from(rounds) * position.still_in().len() as f64 / edition.board.len() as f64;

    let mut weights = [0.0; Seat::LIMIT];
    for seat in position.still_in().iter() {
        let held = position.holdings(seat).iter();
        let fees: Euro = held.map(|object| position.fee(&edition[object])).sum();
        let worth = state.view().worth(house, seat)?;
        let strength = (worth.0 as f64 + visits * fees.0 as f64).max(1.0);
        weights[seat.index()] = strength * strength;
    }

    let quotes = Quotes::new(house, state.view());
    let mut team_weights = Chances::default();
    for seat in position.still_in().iter() {
        for teammate in quotes.team(seat)?.iter() {
            team_weights[teammate.index()] += weights[seat.index()];
        }
    }
    let total: f64 = weights.iter().sum();
    Ok(team_weights.map(|weight| weight / total))
}
