//! Strings. Those made from constants are constants too; the others are joined in the call.

use super::value::{Constant, Partial};
use super::{Attempt, Specialiser, steps};
use crate::internal::lua::compiler::back::{Literal, Literals, whole_number_text};
use crate::internal::lua::compiler::ir::Operand::Immediate;
use crate::internal::lua::compiler::ir::{Op, Service};
use crate::internal::lua::compiler::memory::MAX_TEXT_BYTES;

/// The most strings that one `..` is worked out for.
const MAX_STRINGS: usize = 256;
/// The most values of constant tables that a program keeps for its texts, and how deep they go.
const MAX_LITERALS: usize = 4_000;
const MAX_LITERAL_DEPTH: usize = 4;

const NO_TEXT: &str = "this value is not turned into text by compiled code";

impl<'a> Specialiser<'a> {
    /// A constant as `..` takes it, or with `takes_any` as `tostring` does. A number that is not
    /// whole stays a number, for Luau to write.
    fn as_text(&self, constant: Constant<'a>, takes_any: bool) -> Option<Constant<'a>> {
        let edition = &self.ruleset.edition;
        Some(Constant::Text(match constant {
            Constant::Text(text) => text,
            Constant::Number(_) => match constant.as_number().and_then(whole_number_text) {
                Some(digits) => self.arena.alloc_str(&digits),
                None => return Some(constant),
            },
            Constant::Player(seat) => &edition[seat].id,
            Constant::Object(id) => &edition[id].name.id,
            Constant::Square(square) => &edition[square].name.id,
            Constant::Card(card) => &edition[card].name.id,
            Constant::Nil if takes_any => "nil",
            Constant::Boolean(true) if takes_any => "true",
            Constant::Boolean(false) if takes_any => "false",
            _ => return None,
        }))
    }

    /// `value` as a string or a number, which can be joined.
    pub(super) fn joinable(&mut self, value: Partial<'a>, takes_any: bool) -> Attempt<Partial<'a>> {
        self.for_each_kind(value, |this, value| {
            if let Partial::Whole(_) | Partial::Float(_) | Partial::Text(_) = value {
                return Ok(value);
            }
            let (selector, cases) = this.convert_cases(value, NO_TEXT, Some)?;
            let texts = cases
                .into_iter()
                .map(|(at, constant)| (at, this.as_text(constant, takes_any)));
            let (selector, texts) =
                this.convert_selection((selector, texts.collect()), NO_TEXT, |text| text)?;
            Ok(this.one_of(selector, texts))
        })
    }

    pub(super) fn concatenate(&mut self, parts: &[Partial<'a>]) -> Attempt<Partial<'a>> {
        let mut joinable = Vec::new();
        for &part in parts {
            // Beside one of the game's things, a number is written by Luau's C interface, to the same digits.
            joinable.push(self.joinable(part, false)?);
        }
        self.join(&joinable)
    }

    /// `parts` are joinable.
    pub(super) fn join(&mut self, parts: &[Partial<'a>]) -> Attempt<Partial<'a>> {
        let empty = Partial::Known(Constant::Text(""));
        let folded = (0..).zip(parts).try_fold(empty, |start, (index, &part)| {
            self.join_constants(start, part, index)
        });
        if let Some(text) = folded {
            return Ok(text);
        }
        let words: Vec<_> = parts
            .iter()
            .map(|&part| self.word(part))
            .collect::<Attempt<_>>()?;
        self.serve(Service::Join, &words, "the call makes too much text")
            .map(Partial::Text)
    }

    fn join_constants(
        &mut self,
        start: Partial<'a>,
        end: Partial<'a>,
        index: usize,
    ) -> Option<Partial<'a>> {
        let (selector, pairs) = self.pair(start, end)?;
        let site = self.site(index);
        if pairs.len() > MAX_STRINGS
            || (pairs.len() > 1 && !self.assumptions.may_fold_join(site, pairs.len()))
        {
            return None;
        }
        let mut texts = Vec::new();
        for (at, [start, end]) in pairs {
            let text = [start.as_text()?, end.as_text()?].concat();
            self.work += 1 + text.len() / 32;
            if text.len() > MAX_TEXT_BYTES {
                return None;
            }
            texts.push((at, Constant::Text(self.arena.alloc_str(&text))));
        }
        Some(self.one_of(selector, texts))
    }

    /// A string that the call has made, as the one of `names` that it is. It gives up in the calls
    /// in which it is none of them. Any other value stays as it is.
    pub(super) fn among(
        &mut self,
        value: Partial<'a>,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Attempt<Partial<'a>> {
        const WHY: &str =
            "a string that the call has made is none of the names that are known here";
        if !self.type_of(value).has_text {
            return Ok(value);
        }
        let names = Vec::from_iter((0..).zip(names.into_iter().map(Constant::Text)));
        self.for_each_kind(value, |this, value| {
            let Partial::Text(text) = value else {
                return Ok(value);
            };
            this.require(!names.is_empty(), WHY)?;
            let words = Vec::from_iter(
                names
                    .iter()
                    .map(|&(at, name)| (at, this.word_of_constant(name))),
            );
            let words = this.table_of(&words);
            let count = Immediate(names.len() as i64);
            let index = this.emit(Op::Serve(Service::FindText), &[text, words, count]);
            let is_known = this.emit(Op::Below, &[index, count]);
            this.guard(is_known, WHY)?;
            Ok(this.one_of(index, names.iter().copied()))
        })
    }

    /// `string.format`, if its pattern is known and only inserts values as they are. Every
    /// interpolated string is of that kind.
    pub(super) fn interpolate(
        &mut self,
        pattern: &'a str,
        values: &[Partial<'a>],
    ) -> Option<Attempt<Partial<'a>>> {
        let is_plain = |after: &str| {
            after.starts_with('*') || (after.starts_with('s') && self.subject.library > 1)
        };
        let pieces = Vec::from_iter(pattern.split('%'));
        if pieces.len() != values.len() + 1 || !pieces[1..].iter().all(|after| is_plain(after)) {
            return None;
        }
        self.steps += steps::OF_A_PRINTED_VALUE * values.len() as i64
            + steps::OF_A_PATTERN_BYTE * pattern.len() as i64;
        let mut parts = vec![Partial::Known(Constant::Text(pieces[0]))];
        for (&value, after) in values.iter().zip(&pieces[1..]) {
            match self.joinable(value, true) {
                Ok(part) => parts.extend([part, Partial::Known(Constant::Text(&after[1..]))]),
                Err(ended) => return Some(Err(ended)),
            }
        }
        Some(self.join(&parts))
    }

    /// What the services need in order to read the program's words.
    pub(super) fn literals(&mut self) -> Literals {
        let mut shapes = Vec::new();
        for shape in 0..self.assumptions.shapes.len() {
            let keys = Vec::from_iter(
                self.assumptions.shapes[shape]
                    .fields
                    .iter()
                    .map(|&(key, _)| key),
            );
            shapes.push(
                keys.into_iter()
                    .map(|key| self.word_of_constant(key))
                    .collect(),
            );
        }
        let mut room = MAX_LITERALS;
        let constants = self.words.items.clone().into_iter();
        Literals {
            constants: constants
                .map(|constant| self.literal_of(constant, 0, &mut room))
                .collect(),
            shapes,
        }
    }

    pub(super) fn literal_of(
        &mut self,
        constant: Constant<'a>,
        depth: usize,
        room: &mut usize,
    ) -> Literal {
        match constant {
            Constant::Nil => Literal::Nil,
            Constant::Boolean(flag) => Literal::Boolean(flag),
            Constant::Number(bits) => Literal::Number(f64::from_bits(bits)),
            Constant::Text(text) if text.len() <= MAX_TEXT_BYTES => Literal::Text(text.into()),
            Constant::Player(seat) => Literal::Player(seat),
            Constant::Object(id) => Literal::Square(self.ruleset.edition[id].square),
            Constant::Square(square) => Literal::Square(square),
            Constant::MetatableKey => Literal::MetatableKey,
            table if self.is_plain(table) && depth < MAX_LITERAL_DEPTH && *room > 0 => {
                let keys = self.keys_of(table);
                let fits = keys.len() <= *room;
                *room = room.saturating_sub(keys.len());
                let entry = |key| {
                    let value = self
                        .index(Partial::Known(table), Partial::Known(key))
                        .ok()
                        .and_then(Partial::constant);
                    [key, value.unwrap_or(Constant::Opaque)]
                        .map(|part| self.literal_of(part, depth + 1, room))
                };
                if fits && !keys.contains(&Constant::Opaque) {
                    Literal::Table(keys.into_iter().map(entry).collect())
                } else {
                    Literal::Other
                }
            }
            _ => Literal::Other,
        }
    }
}
