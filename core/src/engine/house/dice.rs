//! House rules' own chance: dice, and the secrets that are dealt with them.

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{Event, HouseRules, Listener, Reaction, Step, Storage};
use crate::internal::nouns::{DieId, Id, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub fn roll_die(&mut self, seat: Seat, die: DieId, face: u8) -> Result<Next> {
        if let Some(secret) = self.ruleset.secret(die) {
            self.storage.vars_mut()[secret.slot + seat.index()] = face.into();
            self.emit(Event::Dealt {
                seat,
                secret: die,
                number: Some(face),
            });
            return Ok(Next::Agenda);
        }
        self.emit_worded(Event::RolledDie { seat, die, face })?;
        self.tell_result(Some(seat), die, face)
    }

    /// A die for nobody is thrown by whoever's turn it is, and between turns by the first player.
    pub fn await_common_die(&mut self, die: DieId) -> Result<Next> {
        let position = &*self.position;
        let mut seats = position
            .current()
            .into_iter()
            .chain(position.turn_order.order);
        let thrower = seats.find(|&seat| position.is_in(seat));
        self.wait_for(Step::CommonDie(thrower.unwrap_or_default(), die))
    }

    pub fn roll_common_die(&mut self, die: DieId, face: u8) -> Result<Next> {
        self.emit_worded(Event::RolledCommonDie { die, face })?;
        self.tell_result(None, die, face)
    }

    fn tell_result(&mut self, seat: Option<Seat>, die: DieId, face: u8) -> Result<Next> {
        self.react(
            Reaction::OnResult(seat, (die, face)),
            Set::only(self.ruleset[die].rule),
            false,
        )
    }

    /// Deals the next secret that a player who is still in lacks, in seat order.
    pub fn deal_secrets(&mut self) -> Result<Next> {
        for secret in &self.ruleset.secrets {
            for seat in self.position.still_in.iter() {
                if self.storage.vars()[secret.slot + seat.index()] == 0 {
                    self.later(Task::DealSecrets);
                    return self.wait_for(Step::Die(seat, secret.die));
                }
            }
        }
        Ok(Next::Agenda)
    }

    pub fn reveal(&mut self, seat: Seat, die: DieId) -> Result<Next> {
        let Some(secret) = self.ruleset.secret(die) else {
            return Ok(Next::Agenda);
        };
        let slot = secret.slot + seat.index();
        let held = self.storage.vars()[slot];
        if held > 0 {
            self.storage.vars_mut()[slot] = -held;
            self.emit(Event::Revealed {
                seat,
                secret: die,
                number: held as u8,
            });
        }
        Ok(Next::Agenda)
    }
}
