//! Putting a pawn on another square (R2, R7).

use crate::Result;
use crate::internal::edition::Destination;
use crate::internal::engine::agenda::{Journey, Landing, Task};
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{Event, Hook, HouseRules, Listener};
use crate::internal::nouns::{Id, Seat, Square};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub fn move_eurobank_pawn(&mut self, seat: Seat, steps: u8) {
        let player = self.position.player(seat);
        player.eurobank = self
            .ruleset
            .tariff
            .eurobank
            .ahead(player.eurobank, steps.into());
    }

    #[inline(always)]
    pub fn move_main_pawn(&mut self, seat: Seat, steps: i64) -> Journey {
        let to_pass = if self.house.defining(Hook::OnPass).is_empty() {
            0
        } else {
            (steps - 1).max(0) as u16
        };
        let square = self.ruleset.ahead(self.position.square(seat), steps);
        Journey {
            to_pass,
            ..self.put_pawn(seat, square)
        }
    }

    /// R7: a move by a card or a house rule ends in a landing like any other.
    pub fn walk(&mut self, seat: Seat, steps: i64) -> Result<Next> {
        let journey = self.move_main_pawn(seat, steps);
        self.later(Task::Arrive(journey));
        Ok(Next::Agenda)
    }

    pub fn jump(&mut self, seat: Seat, destination: Destination) -> Result<Next> {
        let journey = self.put_pawn(seat, self.square_of(seat, destination));
        self.later(Task::Arrive(journey));
        Ok(Next::Agenda)
    }

    /// Walks forwards to `destination`. From the destination itself, that is a whole lap.
    pub fn advance(&mut self, seat: Seat, destination: Destination) -> Result<Next> {
        let squares = self.ruleset.edition.board.len();
        let from = self.position.square(seat).index();
        let to = self.square_of(seat, destination).index();
        let steps = if to > from {
            to - from
        } else {
            to + squares - from
        };
        self.walk(seat, steps as i64)
    }

    fn square_of(&self, seat: Seat, destination: Destination) -> Square {
        let from = self.position.square(seat);
        match destination {
            Destination::Home => self.ruleset.edition[seat].home,
            Destination::Next(squares) => {
                let ahead = squares.iter().find(|&square| square > from);
                ahead.or(squares.iter().next()).unwrap_or(from)
            }
        }
    }

    #[inline(always)]
    fn put_pawn(&mut self, seat: Seat, square: Square) -> Journey {
        self.emit(Event::Moved { seat, square });
        let player = self.position.player(seat);
        player.landings = player.landings.saturating_add(1);
        let passed = std::mem::replace(&mut player.square, square);
        Journey {
            landing: Landing {
                seat,
                square,
                number: player.landings,
            },
            passed,
            to_pass: 0,
        }
    }
}
