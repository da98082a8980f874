//! The end of the game (S12, S13, R15, R16).

use crate::Result;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Debt, Ending, Event, HouseRules, Listener, Modifier, Reaction, Step, Storage,
};
use crate::internal::nouns::{Euro, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// S12: when all but one are bankrupt, that one wins.
    pub fn leave(&mut self, debt: Debt) -> Result<Next> {
        match self.position.still_in.len() {
            1 => self.finish(Ending::LastStanding, self.position.still_in),
            _ => self.notify(Reaction::OnBankrupt(debt.debtor, debt.creditor.seat())),
        }
    }

    /// S13: when the agreed duration runs out, the highest worth wins. At the cap nobody does
    /// (R16).
    #[cold]
    pub fn run_out(&mut self) -> Result<Next> {
        if !self.position.is_timed() {
            return self.finish(Ending::Cap, Set::EMPTY);
        }
        let mut highest = Euro(i64::MIN);
        let mut winners = Set::EMPTY;
        for seat in self.position.still_in.iter() {
            let worth = self.adjust(
                Modifier::Worth(seat),
                self.position.plain_worth(&self.ruleset.edition, seat),
            )?;
            if worth > highest {
                highest = worth;
                winners = Set::EMPTY;
            }
            if worth == highest {
                winners.insert(seat);
            }
        }
        self.finish(Ending::Time, winners)
    }

    /// R15: whatever was still to do is dropped.
    pub fn finish(&mut self, ending: Ending, winners: Set<Seat>) -> Result<Next> {
        let winners = self.judge(ending, winners)?;
        let ending = if ending == Ending::Cap && !winners.is_empty() {
            Ending::Rule
        } else {
            ending
        };
        while self.storage.pop().is_some() {}
        self.position.winners = winners;
        self.position.turn_order.current = None;
        self.emit(Event::Ended { ending, winners });
        self.wait_for(Step::Over(ending))
    }
}
