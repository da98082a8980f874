//! A message as a template and its blanks, so that a front end can put it in another language.

use std::fmt::Display;

/// A template's translation, if there is one. Its blanks are `{}` in turn, or `{0}`, `{1}` by
/// number.
pub type Translate<'a> = &'a dyn Fn(&str) -> Option<&'static str>;

#[derive(Clone, Debug)]
pub enum Phrase {
    /// A name, a number, or a message that only authors meet.
    Text(String),
    Template(&'static str, Vec<Phrase>),
}

/// As `format!`, with `{}` for every blank. A blank may be a phrase itself.
#[doc(hidden)]
#[macro_export]
macro_rules! phrase {
    ($template:literal $(, $blank:expr)* $(,)?) => {
        $crate::internal::phrase::Phrase::Template($template, vec![$($crate::internal::phrase::Phrase::from($blank)),*])
    };
}

impl<T: Display> From<T> for Phrase {
    fn from(text: T) -> Self {
        Self::Text(text.to_string())
    }
}

impl Phrase {
    /// In one pass, so that braces in a blank stay text.
    pub fn worded(&self, translate: Translate) -> String {
        let (mut pieces, blanks) = match self {
            Self::Text(text) => return text.clone(),
            Self::Template(template, blanks) => {
                (translate(template).unwrap_or(template).split('{'), blanks)
            }
        };
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (turn, (number, rest)) in pieces.filter_map(|piece| piece.split_once('}')).enumerate() {
            text.extend(
                blanks
                    .get(number.parse().unwrap_or(turn))
                    .map(|blank| blank.worded(translate)),
            );
            text.push_str(rest);
        }
        text
    }
}
