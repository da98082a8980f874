//! Writing a call's arguments where its program reads them. `specialise/arguments.rs` is the reader.

use super::frame::WorkingMemory;
use crate::internal::engine::{Argument, Ask};
use crate::internal::lua::compiler::memory::{INPUT_WORDS, INPUTS};
use crate::internal::nouns::Id;

fn index(id: impl Id) -> i64 {
    id.index() as i64
}

/// `place` counts from the argument after the game. What is missing is -1.
#[inline(always)]
pub fn write_argument(memory: &WorkingMemory, place: i64, argument: Argument) {
    let start = INPUTS + place * INPUT_WORDS;
    let write_after_first = |words: &[i64]| {
        for (address, &word) in (start + 1..).zip(words) {
            memory.set(address, word);
        }
    };
    let first = match argument {
        Argument::Player(seat) => index(seat),
        Argument::PlayerOrNobody(seat) => seat.map_or(-1, index),
        Argument::Object(id) => index(id),
        Argument::Square(square) => index(square),
        Argument::Card(card) => index(card),
        Argument::Number(number) => number,
        Argument::Sum(sum) => sum.0,
        Argument::Face(face) => face.into(),
        Argument::Flag(flag) => flag.into(),
        Argument::Cause(cause) => cause.index() as i64,
        Argument::Refusal(why) => why as i64,
        Argument::Ending(ending) => ending as i64,
        Argument::Option(_, option) => index(option),
        Argument::Players(seats) => seats.bits() as i64,
        Argument::Answers(_, answers) => {
            write_after_first(&answers.by_seat.map(index));
            answers.given.bits() as i64
        }
        Argument::Ask(Ask { question, span }) => {
            let [first, last] = span.map_or([-1; 2], |span| [span.first, span.last].map(index));
            let amount = question.amount.map_or(-1, i64::from);
            write_after_first(&[amount, first, last, question.options.bits() as i64]);
            question.object.map_or(-1, index)
        }
        Argument::Draft(draft) => {
            write_after_first(&draft.values.map(i64::from));
            draft.chosen.into()
        }
    };
    memory.set(start, first);
}
