//! From the end of one turn to the next player's throw (R13, R14).

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::house::dispatch::after;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::state::Spent;
use crate::internal::engine::{Event, Hook, HouseRules, Listener, Reaction, Step, Storage};
use crate::internal::nouns::Seat;

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    #[inline(always)]
    pub fn end_turn(&mut self) -> Result<Next> {
        match self.position.current() {
            Some(seat) => after!(Reaction::OnTurnEnd(seat), self.next_turn()),
            None => self.next_turn(),
        }
    }

    /// An extra turn from a house rule comes before the next player's, unless its player has a turn
    /// to miss.
    #[inline(always)]
    pub fn next_turn(&mut self) -> Result<Next> {
        if H::ANY
            && let Some(seat) = self.take_extra_turn()
        {
            self.emit(Event::ExtraTurn(seat));
            return self.begin_turn(seat);
        }
        self.next_in_order()
    }

    /// The first player in the order of play who is owed an extra turn and may take it.
    #[inline(always)]
    fn take_extra_turn(&mut self) -> Option<Seat> {
        // One test for all the players, since nearly always nobody is owed one.
        let players = self.position.players.iter();
        if players.fold(0, |any, player| any | player.extra_turns) == 0 {
            return None;
        }
        for seat in self.position.turn_order.order {
            let may_play = self.position.is_in(seat) && self.position.skips(seat) == 0;
            let owed = std::mem::take(&mut self.position.player(seat).extra_turns);
            if may_play && owed > 0 {
                self.position.player(seat).extra_turns = owed - 1;
                return Some(seat);
            }
        }
        None
    }

    /// R14: a round is one turn, played or missed (R13), for each player still in.
    #[inline(always)]
    pub fn next_in_order(&mut self) -> Result<Next> {
        loop {
            match self.position.turn_order.next_in_round() {
                Some(seat) if !self.position.is_in(seat) => {}
                Some(seat) if self.position.skips(seat) > 0 => {
                    self.position.player(seat).skips -= 1;
                    self.emit(Event::Missed(seat));
                }
                Some(seat) => {
                    self.emit(Event::Turn(seat));
                    return self.begin_turn(seat);
                }
                None if self.position.round() >= self.position.last_round() => {
                    return self.run_out();
                }
                None if self.house.defining(Hook::OnRound).is_empty() => {
                    self.open_round(self.position.round() + 1)
                }
                None => return self.begin_round(self.position.round() + 1),
            }
        }
    }

    pub fn begin_round(&mut self, round: u32) -> Result<Next> {
        self.open_round(round);
        // This goes through the agenda rather than by recursion, because any number of rounds may
        // pass in which every player misses their turn.
        self.later(Task::NextInOrder());
        self.notify(Reaction::OnRound())
    }

    #[inline(always)]
    fn open_round(&mut self, round: u32) {
        self.position.turn_order.round = round;
        self.position.turn_order.played = 0;
        if H::ANY {
            self.hand_dice_to(None);
            *self.storage.spent() = Spent::default();
        }
        self.emit(Event::Round(round));
    }

    #[inline(always)]
    fn begin_turn(&mut self, seat: Seat) -> Result<Next> {
        self.hand_dice_to(Some(seat));
        if H::ANY {
            self.position.terms.used = [0; _];
        }
        after!(Reaction::OnTurn(seat), self.offer_actions(seat))
    }

    /// While any of the house rules' actions is open, the player may use it before the throw.
    #[inline(always)]
    pub fn offer_actions(&mut self, seat: Seat) -> Result<Next> {
        if H::ANY && self.ruleset.act().is_some() && self.open_actions(seat)? {
            return self.wait_for(Step::Act(seat));
        }
        self.await_throw(seat)
    }

    pub fn await_throw(&mut self, seat: Seat) -> Result<Next> {
        self.wait_for(Step::Dice(seat))
    }

    fn hand_dice_to(&mut self, seat: Option<Seat>) {
        self.position.turn_order.current = seat.map(Into::into);
        for player in &mut self.position.players {
            player.landings = 0;
        }
    }
}
