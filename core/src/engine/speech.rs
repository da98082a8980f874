//! What a house rule says, in both languages. The rule never learns which is shown.

use std::sync::Arc;

use crate::internal::edition::Edition;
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

impl Text {
    /// About how much of the heap it takes.
    pub(crate) fn bytes(&self) -> usize {
        let words = |piece: &Piece| {
            if let Piece::Words(words) = piece {
                words.capacity()
            } else {
                0
            }
        };
        self.en
            .iter()
            .chain(self.bg.as_deref().unwrap_or_default())
            .map(|piece| 96 + words(piece))
            .sum()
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
