//! Rounds, turns, the throw and the end of the game.

use super::{Cause, Ending, Engine, Event, Flow, GO, Hook, HouseRules, Listener, Memory, Step, Subject, Task};
use crate::Result;
use crate::edition::MAX_STEPS;
use crate::nouns::{Euro, Id, Party, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// S3
    #[inline(always)]
    pub(super) fn throw(&mut self, seat: Seat, big: u8, small: u8) -> Result<Flow> {
        self.tell(Event::Threw { seat, big, small });
        if self.gate(Hook::OnRoll.of(seat, Subject::Throw(big, small)), Task::MovePawns { seat, big, small }) {
            return GO;
        }
        self.move_pawns(seat, big, small)
    }

    /// R2: both pawns move at the throw.
    #[inline(always)]
    pub(super) fn move_pawns(&mut self, seat: Seat, big: u8, small: u8) -> Result<Flow> {
        if self.ruled_out(seat) {
            return GO;
        }
        let (tariff, from) = (&self.ruleset.tariff, self.state.position.square(seat));
        let steps = self.adjust(Hook::Steps.of(seat, Subject::Throw(big, small)), big.into())?;
        debug_assert!(steps.abs() <= MAX_STEPS);
        let to =
            if steps == i64::from(big) { tariff.on_board(from, big) } else { self.ruleset.edition.ahead(from, steps) };
        let player = self.state.position.player(seat);
        player.eurobank = tariff.on_eurobank(player.eurobank, small);
        let landing = self.put_pawn(seat, to);
        if self.ruleset.edition.rulings.eurobank_first {
            self.pay_prize(seat)?;
        } else {
            self.later(Task::Prize(seat));
        }
        self.travel(landing, from, steps)
    }

    /// S9
    #[inline(always)]
    pub(super) fn pay_prize(&mut self, seat: Seat) -> Result<Flow> {
        let mut prize = self.ruleset.tariff.prizes[self.state.position.eurobank(seat)];
        if self.state.position.is_in(seat) {
            if H::ANY && prize > Euro::ZERO {
                prize = self.adjust_sum(Hook::Prize.of(seat, Subject::None), prize)?;
            }
            self.transfer(Party::Bank, seat.into(), prize, Cause::Prize);
        }
        GO
    }

    #[inline(always)]
    pub(super) fn end_turn(&mut self) -> Result<Flow> {
        if let Some(seat) = self.state.position.current
            && self.defer(Hook::OnTurnEnd.of(seat, Subject::None), Task::NextTurn)
        {
            return GO;
        }
        self.next_turn()
    }

    /// An extra turn from a house rule comes before the next player's.
    #[inline(always)]
    pub(super) fn next_turn(&mut self) -> Result<Flow> {
        let position = &mut self.state.position;
        if H::ANY && position.players.iter().any(|player| player.extra_turns > 0) {
            let order = position.order;
            for seat in order {
                let is_in = position.is_in(seat);
                let player = position.player(seat);
                player.extra_turns = if is_in && player.skips == 0 { player.extra_turns } else { 0 };
                if player.extra_turns > 0 {
                    player.extra_turns -= 1;
                    self.tell(Event::ExtraTurn(seat));
                    return self.begin_turn(seat);
                }
            }
        }
        self.next_in_order()
    }

    /// R14: a round is one turn, played or missed (R13), for each player still in.
    #[inline(always)]
    pub(super) fn next_in_order(&mut self) -> Result<Flow> {
        loop {
            let position = &mut self.state.position;
            if position.played == position.seats {
                if position.round >= position.last_round {
                    return self.run_out();
                }
                position.round += 1;
                if self.open_round() {
                    return GO;
                }
            }
            let position = &mut self.state.position;
            let seat = position.order[usize::from(position.played) % Seat::LIMIT];
            position.played += 1;
            if !position.is_in(seat) {
                continue;
            }
            if position.skips(seat) == 0 {
                self.tell(Event::Turn(seat));
                return self.begin_turn(seat);
            }
            position.player(seat).skips -= 1;
            self.tell(Event::Missed(seat));
        }
    }

    pub(super) fn begin_round(&mut self) -> Result<Flow> {
        if self.open_round() { GO } else { self.next_in_order() }
    }

    /// True if house rules have the floor first.
    #[inline(always)]
    fn open_round(&mut self) -> bool {
        let position = &mut self.state.position;
        position.played = 0;
        if H::ANY {
            (position.current, position.landings) = (None, [0; _]);
            (position.effects, position.added_moves) = (0, 0);
        }
        self.tell(Event::Round(self.state.position.round));
        self.defer(Hook::OnRound.of_game(Subject::None), Task::NextInOrder)
    }

    #[inline(always)]
    fn begin_turn(&mut self, seat: Seat) -> Result<Flow> {
        (self.state.position.current, self.state.position.landings) = (Some(seat), [0; _]);
        if self.defer(Hook::OnTurn.of(seat, Subject::None), Task::AwaitThrow(seat)) {
            return GO;
        }
        self.await_throw(seat)
    }

    #[inline(always)]
    pub(super) fn await_throw(&mut self, seat: Seat) -> Result<Flow> {
        if self.ruled_out(seat) { GO } else { self.wait(Step::Dice(seat)) }
    }

    /// The agreed duration (S13, R14) or the cap (R16) is reached.
    #[cold]
    fn run_out(&mut self) -> Result<Flow> {
        if !self.state.position.timed {
            return self.finish(Ending::Cap, Set::EMPTY);
        }
        let (mut highest, mut winners) = (i64::MIN, Set::EMPTY);
        for seat in self.state.position.still_in.iter() {
            let plain = self.state.position.plain_worth(&self.ruleset.edition, seat);
            let worth = self.adjust(Hook::Worth.of(seat, Subject::None), plain.0)?;
            if worth > highest {
                (highest, winners) = (worth, Set::EMPTY);
            }
            if worth == highest {
                winners.insert(seat);
            }
        }
        self.finish(Ending::Time, winners)
    }

    /// R15: whatever was still to do is dropped.
    pub(super) fn finish(&mut self, ending: Ending, winners: Set<Seat>) -> Result<Flow> {
        self.state.memory.agenda().clear();
        (self.state.position.winners, self.state.position.current) = (winners, None);
        self.tell(Event::Ended { ending, winners });
        self.wait(Step::Over(ending))
    }
}
