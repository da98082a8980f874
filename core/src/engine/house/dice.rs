//! House rules' own chance: dice, and the secrets that are dealt with them.

use crate::Result;
use crate::engine::agenda::Task;
use crate::engine::machine::{Engine, Next};
use crate::engine::{Event, HouseRules, Listener, News, Reaction, Step, Storage};
use crate::nouns::{DieId, Id, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub fn roll_die(&mut self, seat: Seat, die: DieId, face: u8) -> Result<Next> {
        if let Some(secret) = self.ruleset.secret(die) {
            self.storage.vars_mut()[secret.slot + seat.index()] = face.into();
            self.listener.on_news(News::Dealt {
                seat,
                secret: die,
                number: face,
            });
            return Ok(Next::Agenda);
        }
        self.emit(Event::RolledDie { seat, die, face });
        self.react(
            Reaction::OnResult(seat, (die, face)),
            Set::only(self.ruleset[die].rule),
            false,
        )
    }

    /// Each secret that a player still in lacks, in seat order.
    pub fn deal_secrets(&mut self) -> Result<Next> {
        let vars = self.storage.vars();
        let seats = self.position.still_in;
        let mut all = self
            .ruleset
            .secrets
            .iter()
            .flat_map(|secret| seats.iter().map(move |seat| (secret, seat)));
        let Some((secret, seat)) = all.find(|(secret, seat)| vars[secret.slot + seat.index()] == 0)
        else {
            return Ok(Next::Agenda);
        };
        self.later(Task::DealSecrets);
        self.wait_for(Step::Die(seat, secret.die))
    }

    pub fn reveal(&mut self, seat: Seat, die: DieId) -> Result<Next> {
        let held = self
            .ruleset
            .secret(die)
            .map(|secret| &mut self.storage.vars_mut()[secret.slot + seat.index()]);
        if let Some(held) = held.filter(|held| **held > 0) {
            self.listener.on_news(News::Revealed {
                seat,
                secret: die,
                number: *held as u8,
            });
            *held = -*held;
        }
        Ok(Next::Agenda)
    }
}
