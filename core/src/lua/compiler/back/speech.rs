//! What compiled code says, and the strings that it makes.
//!
//! `api/texts.rs` puts a text into words, as it does for Luau. That takes longer than most turns, and
//! in a batch nobody reads the words. There it is enough to know that the text has no fault, which
//! depends only on its outline: the text without its numbers.

use mlua::{IntoLua, Value};

use super::frame::CallFrame;
use super::library::{call_library, stood_for, with_bare_vm};
use super::literals::{Literal, whole_number_text};
use crate::internal::edition::Edition;
use crate::internal::engine::{Piece, Text};
use crate::internal::lua::api::texts::{ThingNames, text};
use crate::internal::lua::compiler::memory::{
    EXTENT, FIRST_FIELD, MAX_TEXT_BYTES, NIL_WORD, NUMBER_WORDS, SHAPE, TABLE_WORDS, TEXT_WORDS,
    number_of_word, word_of_number,
};
use crate::internal::lua::runtime::host::MAX_LINES;
use crate::internal::nouns::{Id, Seat};

/// The most strings that one call makes.
const MAX_TEXTS: usize = 512;
/// The most values in one text, and how deeply its tables may nest.
const MAX_VALUES: usize = 1_000;
const MAX_DEPTH: usize = 4;
/// The most outlines that a thread keeps.
const MAX_OUTLINES: usize = 2_048;

impl ThingNames for Edition {
    fn name_of(&self, value: &Value) -> Option<Text> {
        match stood_for(value)? {
            Literal::Player(seat) => Some(Piece::Player(seat).into()),
            Literal::Square(square) => Some(Text::from(&self[square].name)),
            _ => None,
        }
    }
}

impl CallFrame<'_, '_> {
    fn text_of(&self, word: i64) -> Option<&str> {
        match word {
            TEXT_WORDS..NUMBER_WORDS => Some(&self.buffers.texts[(word - TEXT_WORDS) as usize]),
            0..TABLE_WORDS => match &self.program.literals.constants[word as usize] {
                Literal::Text(text) => Some(text),
                _ => None,
            },
            _ => None,
        }
    }

    fn new_text(&mut self, text: String) -> Option<i64> {
        if self.texts == MAX_TEXTS || text.len() > MAX_TEXT_BYTES {
            return None;
        }
        self.buffers.texts.truncate(self.texts);
        self.buffers.texts.push(text);
        self.texts += 1;
        Some(TEXT_WORDS + self.texts as i64 - 1)
    }

    pub(super) fn is_same_text(&self, a: i64, b: i64) -> bool {
        a == b
            || self
                .text_of(a)
                .is_some_and(|text| self.text_of(b) == Some(text))
    }

    pub(super) fn order_of_texts(&self, a: i64, b: i64) -> Option<i64> {
        Some(self.text_of(a)?.cmp(self.text_of(b)?) as i64 + 1)
    }

    pub(super) fn join(&mut self, words: &[i64]) -> Option<i64> {
        let mut joined = String::new();
        for &word in words {
            match number_of_word(word) {
                Some(number) => {
                    joined += &whole_number_text(number).or_else(|| self.number_text(number))?
                }
                None => joined += self.text_of(word)?,
            }
        }
        self.new_text(joined)
    }

    fn number_text(&self, number: f64) -> Option<String> {
        match &call_library(self.program.library, "tostring", &[Literal::Number(number)])?[..] {
            [Literal::Text(text)] => Some(text.to_string()),
            _ => None,
        }
    }

    pub(super) fn call_library(
        &mut self,
        gives_text: bool,
        name: i64,
        words: &[i64],
    ) -> Option<i64> {
        let arguments = Vec::from_iter(
            words
                .iter()
                .map(|&word| self.literal(word, MAX_DEPTH, &mut 0)),
        );
        match &call_library(self.program.library, self.text_of(name)?, &arguments)?[..] {
            [Literal::Text(text)] if gives_text => self.new_text(text.to_string()),
            &[Literal::Number(number)] if !gives_text => Some(word_of_number(number)),
            _ => None,
        }
    }

    /// `to` is a seat, or -1 for all.
    pub(super) fn say(&mut self, to: i64, word: i64) -> Option<i64> {
        if self.lines == MAX_LINES {
            return None;
        }
        let mut said = None;
        if self.request.is_heard {
            said = Some((
                usize::try_from(to).ok().map(Seat::at),
                self.put_into_words(word)?,
            ));
        } else if self.text_of(word).is_none() {
            self.check_text(word)?;
        }
        self.outbox().said.extend(said);
        self.lines += 1;
        Some(0)
    }

    fn put_into_words(&self, word: i64) -> Option<Text> {
        let literal = self.literal(word, 0, &mut { MAX_VALUES });
        let edition = &self.request.ruleset.edition;
        with_bare_vm(self.program.library, |sandbox| {
            text(&literal.into_lua(&sandbox.lua)?, "", Some(edition))
        })
    }

    fn check_text(&mut self, word: i64) -> Option<()> {
        let mut outline = std::mem::take(&mut self.buffers.outline);
        outline.clear();
        outline.push(self.program.id);
        let has_outline = self.write_outline(word, 0, &mut outline).is_some();
        if !(has_outline && self.buffers.sound_texts.contains(&outline)) {
            self.put_into_words(word)?;
            if self.buffers.sound_texts.len() == MAX_OUTLINES {
                self.buffers.sound_texts.clear();
            }
            self.buffers
                .sound_texts
                .extend(has_outline.then(|| outline.clone()));
        }
        self.buffers.outline = outline;
        Some(())
    }

    /// A text has no outline if it is huge, or if the call has made a string with a blank in it.
    fn write_outline(&self, word: i64, depth: usize, outline: &mut Vec<i64>) -> Option<()> {
        match word {
            0..TABLE_WORDS => outline.push(word),
            TABLE_WORDS..TEXT_WORDS if depth < MAX_DEPTH && outline.len() < MAX_VALUES => {
                outline.extend([
                    TABLE_WORDS + self.memory.get(word + SHAPE),
                    self.memory.get(word + EXTENT),
                ]);
                for offset in self.offsets_in(word) {
                    self.write_outline(self.memory.get(word + offset), depth + 1, outline)?;
                }
            }
            TABLE_WORDS..TEXT_WORDS => return None,
            TEXT_WORDS..NUMBER_WORDS if self.text_of(word)?.contains('{') => return None,
            TEXT_WORDS..NUMBER_WORDS => outline.push(TEXT_WORDS),
            _ => outline.push(NUMBER_WORDS),
        }
        Some(())
    }

    fn field_keys(&self, table: i64) -> &[i64] {
        &self.program.literals.shapes[self.memory.get(table + SHAPE) as usize]
    }

    /// Where a table's fields are, and then its items.
    fn offsets_in(&self, table: i64) -> impl Iterator<Item = i64> + use<> {
        let fields = (0..self.field_keys(table).len() as i64).map(|index| FIRST_FIELD - index);
        fields.chain(1..=self.memory.get(table + EXTENT))
    }

    /// A copy of what `word` stands for, with at most `room` values of tables in it.
    fn literal(&self, word: i64, depth: usize, room: &mut usize) -> Literal {
        let constants = &self.program.literals.constants;
        match word {
            0..TABLE_WORDS => constants[word as usize].clone(),
            TABLE_WORDS..TEXT_WORDS if depth < MAX_DEPTH => {
                let field_keys = self
                    .field_keys(word)
                    .iter()
                    .map(|&key| self.literal(key, MAX_DEPTH, &mut 0));
                let keys = field_keys.chain((1..).map(|place| Literal::Number(place.into())));
                let mut entries = Vec::new();
                for (key, offset) in keys.zip(self.offsets_in(word)) {
                    let value = self.memory.get(word + offset);
                    if value != NIL_WORD && (*room == 0 || key == Literal::MetatableKey) {
                        return Literal::Other;
                    }
                    *room = room.saturating_sub(1);
                    entries.push([key, self.literal(value, depth + 1, room)]);
                }
                entries.retain(|[_, value]| *value != Literal::Nil);
                Literal::Table(entries)
            }
            _ => match (self.text_of(word), number_of_word(word)) {
                (Some(text), _) => Literal::Text(text.into()),
                (_, Some(number)) => Literal::Number(number),
                _ => Literal::Other,
            },
        }
    }
}
