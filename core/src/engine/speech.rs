//! What a house rule says, in both languages. The rule never learns which is shown.

use crate::edition::Edition;
use crate::nouns::Seat;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Text {
    pub(crate) en: Vec<Piece>,
    /// None if it was given in one language.
    pub(crate) bg: Option<Vec<Piece>>,
}

/// Players are left for whoever shows the text to name, and to colour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Piece {
    Words(String),
    Player(Seat),
}

impl From<String> for Text {
    fn from(words: String) -> Self {
        Self { en: vec![Piece::Words(words)], bg: None }
    }
}

impl Text {
    pub fn worded(&self, in_bulgarian: bool, player: impl Fn(Seat) -> String) -> String {
        let word = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Player(seat) => player(*seat),
        };
        self.bg.as_ref().filter(|_| in_bulgarian).unwrap_or(&self.en).iter().map(word).collect()
    }

    /// As programs get it: in English, with players by their ids.
    pub fn english(&self, edition: &Edition) -> String {
        self.worded(false, |seat| edition[seat].id.clone())
    }
}
