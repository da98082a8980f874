//! The observer behind `--detail`. It counts events, and follows worth from round to round.

use std::ops::ControlFlow;

use super::EventCounts;
use super::lead::{LeadTracker, Worths};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Listener, Position};
use crate::internal::lab::outcome::LeadSummary;
use crate::internal::nouns::Id;
use crate::internal::playout::Observer;

/// Watches one game. The counts go on from earlier games.
pub struct DetailObserver<'a> {
    counts: &'a mut EventCounts,
    lead: LeadTracker,
}

impl<'a> DetailObserver<'a> {
    pub fn new(counts: &'a mut EventCounts) -> Self {
        Self {
            counts,
            lead: LeadTracker::default(),
        }
    }

    /// `end` is the game's last position.
    pub fn lead_summary(&self, end: &Position) -> LeadSummary {
        self.lead.summary(end)
    }
}

impl<H: HouseRules> Observer<H> for DetailObserver<'_> {
    fn listener(&mut self) -> impl Listener {
        &mut *self.counts
    }

    fn on_position(&mut self, house: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        let position = run.position();
        // One move can end several rounds, if every player misses their turns.
        let ended_rounds = self.lead.rounds() + 1..position.round();
        if !ended_rounds.is_empty() {
            let mut worths = Worths::default();
            for seat in position.still_in().iter() {
                worths[seat.index()] = Some(run.state.view().worth(house, seat)?.0);
            }
            for round in ended_rounds {
                self.lead.end_round(worths);
                self.counts.sample_worth(round, worths);
            }
        }
        Ok(ControlFlow::Continue(()))
    }
}
