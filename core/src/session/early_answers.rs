//! Sealed answers in any order.
//!
//! The engine puts a sealed question to one player after another. People at their own screens answer
//! when they are ready, so an answer that comes early waits here until the engine asks for it.

use super::{Session, typed_moves};
use crate::internal::engine::Move;
use crate::internal::game::Game;
use crate::internal::nouns::{Id, Seat, Set};
use crate::{Error, Fault, Result};

#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct EarlyAnswers {
    by_seat: [Option<Move>; Seat::LIMIT],
}

impl EarlyAnswers {
    pub fn of(&self, seat: Seat) -> Option<Move> {
        self.by_seat[seat.index()]
    }

    pub fn forget(&mut self, seat: Seat) {
        self.by_seat[seat.index()] = None;
    }

    pub fn is_empty(&self) -> bool {
        self.iter().next().is_none()
    }

    pub fn has(&self, seat: Seat) -> bool {
        self.of(seat).is_some()
    }

    pub fn iter(self) -> impl Iterator<Item = (Seat, Move)> {
        (0..Seat::LIMIT).filter_map(move |index| Some((Seat::at(index), self.by_seat[index]?)))
    }

    /// The people who have yet to answer the pending sealed question, if there is one.
    pub fn missing(&self, game: &Game) -> Option<Set<Seat>> {
        let answered = game.sealed_answers_given()?;
        let is_missing = |&seat: &Seat| {
            game.position().is_in(seat) && !answered.contains(seat) && !self.has(seat)
        };
        Some(game.human_seats().filter(is_missing).collect())
    }

    fn is_missing(&self, seat: Seat, game: &Game) -> bool {
        self.missing(game).is_some_and(|seats| seats.contains(seat))
    }

    /// Whether `seat` has yet to answer a sealed question that the engine is putting to another.
    pub fn is_welcome_from(&self, seat: Seat, game: &Game) -> bool {
        self.is_missing(seat, game) && game.position().step().seat() != Some(seat)
    }
}

impl Session {
    /// Keeps the sealed answer that `line` names until the engine asks `seat` for it.
    pub fn keep_early_answer(&mut self, seat: Seat, line: &str) -> Result<()> {
        if !self.early_answers.is_missing(seat, &self.game) {
            return Err(nothing_sealed());
        }
        let asked = when_asked(&self.game, seat)?;
        let moves =
            typed_moves::parse_without_commands(&asked.view(Some(seat)), line, self.language)?;
        self.early_answers.by_seat[seat.index()] = moves.first().copied();
        Ok(())
    }

    /// After the rules or the game were changed from `before`, keeps those early answers that are still
    /// legal answers to the same question. The other people are asked again.
    pub(super) fn carry_early_answers_over(&mut self, before: &Game) {
        let answers = std::mem::take(&mut self.early_answers);
        let question = |game: &Game| {
            let step = game.position().step();
            (game.ruleset().step_name(step).to_owned(), step.stake())
        };
        if question(before) == question(&self.game) {
            for (seat, answer) in answers.iter() {
                self.keep_early_answer(seat, &before.ruleset().spell(answer))
                    .ok();
            }
        }
    }
}

fn nothing_sealed() -> Error {
    Error::new(Fault::Move, "no sealed question waits for that player")
}

/// The game as it will be when its sealed question reaches `seat`. The players before that seat give
/// placeholder answers. Neither the seat nor any rule can see those until the last answer is given.
pub(super) fn when_asked(game: &Game, seat: Seat) -> Result<Game> {
    let mut game = game.clone();
    while game.position().step().seat() != Some(seat) {
        let placeholder = game.position().legal_decisions().next();
        match placeholder {
            Some(answer) if game.sealed_answers_given().is_some() => game.play(answer)?,
            _ => return Err(nothing_sealed()),
        };
    }
    Ok(game)
}
