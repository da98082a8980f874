//! The roll-off for the order of play (S2, R1).

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::house::dispatch::after;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{Event, HouseRules, Listener, Reaction, Step};
use crate::internal::nouns::{Id, Seat};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub fn roll_off(&mut self) -> Result<Next> {
        if let Some(seat) = self.position.turn_order.next_to_roll() {
            return self.wait_for(Step::Order(seat));
        }
        self.emit(Event::Ordered(self.position.turn_order.order));
        self.later(Task::SetUp);
        self.deal_secrets()
    }

    pub fn set_up(&mut self) -> Result<Next> {
        after!(Reaction::OnSetup(), self.begin_round(1))
    }

    pub fn roll_for_order(&mut self, seat: Seat, face: u8) -> Result<Next> {
        self.emit(Event::RolledForOrder { seat, face });
        self.position.turn_order.faces[seat.index()] = face;
        self.roll_off()
    }
}
