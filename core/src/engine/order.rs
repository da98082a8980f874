//! The roll-off for the order of play (S2, R1).

use std::cmp::Reverse;
use std::ops::Range;

use super::{Engine, Event, Flow, Hook, HouseRules, Listener, Step, Subject, Task};
use crate::Result;
use crate::nouns::{Id, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct RollOff {
    /// Bit `i` is set while places `i` and `i + 1` are tied.
    ties: u8,
    /// By seat; 0 for one who has yet to roll.
    faces: [u8; Seat::LIMIT],
}

impl RollOff {
    pub fn new(tied: usize) -> Self {
        Self { ties: (1 << (tied - 1)) - 1, faces: [0; _] }
    }

    pub fn is_settled(&self) -> bool {
        self.ties == 0
    }

    /// The places of the highest unsettled tie.
    fn highest_tie(&self) -> Range<usize> {
        let first = self.ties.trailing_zeros() as usize;
        first..first + (self.ties >> first).trailing_ones() as usize + 1
    }
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub(super) fn roll_for_order(&mut self, seat: Seat, face: u8) -> Result<Flow> {
        self.tell(Event::RolledForOrder { seat, face });
        self.state.position.roll_off.faces[seat.index()] = face;
        self.roll_off()
    }

    pub(super) fn roll_off(&mut self) -> Result<Flow> {
        let (roll_off, order) = (&mut self.state.position.roll_off, &mut self.state.position.order);
        while !roll_off.is_settled() {
            let (places, faces) = (roll_off.highest_tie(), roll_off.faces);
            if let Some(&seat) = order[places.clone()].iter().find(|seat| faces[seat.index()] == 0) {
                return self.wait(Step::Order(seat));
            }
            order[places.clone()].sort_unstable_by_key(|&seat| (Reverse(faces[seat.index()]), seat));
            for place in places.start..places.end - 1 {
                if faces[order[place].index()] != faces[order[place + 1].index()] {
                    roll_off.ties &= !(1 << place);
                }
            }
            roll_off.faces = [0; _];
        }
        self.tell(Event::Ordered(self.state.position.order));
        self.react_then(Hook::OnSetup.of_game(Subject::None), Task::BeginRound)
    }
}
