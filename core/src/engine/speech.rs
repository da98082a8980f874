//! What a house rule says, in both languages. The rule never learns which is shown.

use std::sync::Arc;

use crate::internal::edition::{Edition, Name};
use crate::internal::nouns::Seat;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub(crate) en: Arc<[Piece]>,
    /// None if it was given in one language.
    pub(crate) bg: Option<Arc<[Piece]>>,
}

/// Players are left for whoever shows the text to name, and to colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Words(String),
    Player(Seat),
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self {
            en: [Piece::Words(words)].into(),
            bg: None,
        }
    }
}

impl From<Piece> for Text {
    fn from(piece: Piece) -> Self {
        Self {
            en: [piece].into(),
            bg: None,
        }
    }
}

impl From<&Name> for Text {
    fn from(name: &Name) -> Self {
        Self::in_both(&name.en, &name.bg)
    }
}

impl Text {
    fn in_both(en: &str, bg: &str) -> Self {
        Self {
            en: [Piece::Words(en.into())].into(),
            bg: Some([Piece::Words(bg.into())].into()),
        }
    }

    /// `items` as a list in words: "A, B and C", or "nothing".
    pub(crate) fn list(items: &[Self]) -> Self {
        if items.is_empty() {
            return Self::in_both("nothing", "нищо");
        }
        let joined = |in_bulgarian: bool, and: &str| {
            let mut pieces = Vec::new();
            for (index, item) in items.iter().enumerate() {
                if index > 0 {
                    let is_last = index + 1 == items.len();
                    pieces.push(Piece::Words(if is_last { and } else { ", " }.into()));
                }
                pieces.extend_from_slice(item.pieces(in_bulgarian));
            }
            Arc::from(pieces)
        };
        Self {
            en: joined(false, " and "),
            bg: Some(joined(true, " и ")),
        }
    }

    /// A text that was given only in English is in English either way.
    pub(crate) fn pieces(&self, in_bulgarian: bool) -> &[Piece] {
        match &self.bg {
            Some(pieces) if in_bulgarian => pieces,
            _ => &self.en,
        }
    }

    pub fn worded(&self, in_bulgarian: bool, player: impl Fn(Seat) -> String) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Player(seat) => player(*seat),
        };
        self.pieces(in_bulgarian).iter().map(word).collect()
    }

    /// As programs get it: in English, with players by their ids.
    pub fn english(&self, edition: &Edition) -> String {
        self.worded(false, |seat| edition[seat].id.clone())
    }
}
