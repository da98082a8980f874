//! The languages of the table. What a player reads is in the catalogues under `core/languages`.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Style, StyledText};
use crate::internal::edition::{Edition, Name};
use crate::internal::engine::{Piece, Ruleset, Text};
use crate::internal::lua::all_shipped_rules;
use crate::internal::nouns::{RuleId, Seat, Square};
use crate::internal::suggest::Unknown;
use crate::internal::words::Word;
use crate::{Error, Fault};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Language {
    En,
    Bg,
}

#[derive(Deserialize)]
struct Translations {
    /// Templates with `{blanks}`, by their keys.
    messages: BTreeMap<String, String>,
    colours: BTreeMap<String, String>,
    /// Commands and the words of moves, by the English that programs use.
    #[serde(default)]
    words: BTreeMap<String, String>,
    /// What the shipped rules say in games that were saved while they spoke only English.
    #[serde(default)]
    scripts: BTreeMap<String, String>,
}

static TRANSLATIONS: LazyLock<[Translations; 2]> = LazyLock::new(|| {
    [
        include_str!("../../languages/en.toml"),
        include_str!("../../languages/bg.toml"),
    ]
    .map(|text| toml::from_str(text).expect("the catalogues are compiled in, and tested"))
});

/// A message of the catalogue as styled text. Each `{blank}` in it is filled from `blank = value`,
/// or from a variable of that name. A value is anything that can be displayed, or styled text.
#[doc(hidden)]
#[macro_export]
macro_rules! tr_styled {
    (@value $blank:ident) => { $blank };
    (@value $blank:ident $value:expr) => { $value };
    ($language:expr, $key:expr $(, $blank:ident $(= $value:expr)?)* $(,)?) => {
        $language.fill(
            $key,
            &[$((stringify!($blank), (&$crate::tr_styled!(@value $blank $($value)?)).into())),*],
        )
    };
}

/// [`tr_styled!`] as a plain string.
#[doc(hidden)]
#[macro_export]
macro_rules! tr {
    ($($arguments:tt)*) => { $crate::tr_styled!($($arguments)*).plain() };
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self, Error> {
        let found = Self::ALL
            .into_iter()
            .find(|language| language.code().eq_ignore_ascii_case(code));
        found.ok_or_else(|| {
            Error::of(
                Fault::Usage,
                Unknown::new("language", code, Self::ALL.map(Self::code)),
            )
        })
    }
}

impl Language {
    pub const ALL: [Self; 2] = [Self::En, Self::Bg];

    /// Its ISO 639-1 code.
    pub fn code(self) -> &'static str {
        match self {
            Self::En => "en",
            Self::Bg => "bg",
        }
    }

    fn translations(self) -> &'static Translations {
        &TRANSLATIONS[self as usize]
    }

    /// The function behind [`tr_styled!`]. It makes one pass, so braces in a value stay text.
    pub fn fill(self, key: &str, blanks: &[(&str, StyledText)]) -> StyledText {
        let template = self.translations().messages.get(key);
        debug_assert!(template.is_some(), "no message {key}");
        let mut pieces = template.map_or(key, String::as_str).split('{');
        let mut text = StyledText::from(pieces.next().unwrap_or_default());
        for (blank, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let filled = blanks.iter().find(|(name, _)| *name == blank);
            debug_assert!(filled.is_some(), "{key} needs {blank}");
            match filled {
                Some((_, value)) => text.push(value),
                None => text.push(blank),
            }
            text.push(rest);
        }
        text
    }

    /// Translates a command or a word of a move. A word that it lacks stays as it is.
    pub fn word(self, english: &str) -> &str {
        self.translations()
            .words
            .get(english)
            .map_or(english, String::as_str)
    }

    pub fn spell(self, word: impl Word) -> &'static str {
        self.word(word.word())
    }

    /// Which of a fixed set of words `typed` is, in either language.
    pub fn read<W: Word>(typed: &str) -> Option<W> {
        W::ALL
            .iter()
            .copied()
            .find(|known| Self::means(typed, known.word()))
    }

    /// Whether `typed` is the word `english`, in either language and any letter case.
    pub fn means(typed: &str, english: &str) -> bool {
        fn lowercase(word: &str) -> impl Iterator<Item = char> {
            word.chars().flat_map(char::to_lowercase)
        }
        let is_typed = |language: &Self| lowercase(language.word(english)).eq(lowercase(typed));
        Self::ALL.iter().any(is_typed)
    }

    /// The shipped house rule that `typed` names, in either language.
    pub fn shipped_rule(typed: &str) -> Option<&'static str> {
        let mut names = all_shipped_rules().map(|(name, _)| name);
        names.find(|name| Self::means(typed, name))
    }

    /// How a command is typed, and what it does.
    pub fn help(self, command: impl Word) -> (String, String) {
        let entry = self.fill(&format!("help_{}", command.word()), &[]).plain();
        let (usage, meaning) = entry.split_once('|').unwrap_or_default();
        (usage.into(), meaning.into())
    }

    /// What a house rule says.
    pub fn text(self, text: &Text, edition: &Edition) -> StyledText {
        let mut styled = StyledText::default();
        for piece in text.pieces(self == Self::Bg) {
            match piece {
                Piece::Words(words) => styled.push(words),
                Piece::Player(seat) => styled.push(self.player(edition, *seat)),
            }
        }
        match self.translations().scripts.get(&styled.plain()) {
            Some(translated) => translated.into(),
            None => styled,
        }
    }

    pub fn name(self, name: &Name) -> &str {
        match self {
            Self::En => &name.en,
            Self::Bg => &name.bg,
        }
    }

    /// The name of a seat's colour.
    pub fn colour(self, edition: &Edition, seat: Seat) -> &str {
        let id = &edition[seat].id;
        self.translations().colours.get(id).unwrap_or(id)
    }

    /// The name that a player was given, or else their colour.
    pub fn player_name(self, edition: &Edition, seat: Seat) -> &str {
        edition
            .player_name(seat)
            .unwrap_or(self.colour(edition, seat))
    }

    /// What `rule` calls one of its things. For want of a word, that is the thing's own name.
    pub fn own_word(self, ruleset: &Ruleset, rule: RuleId, name: &str) -> String {
        match ruleset.word(rule, name) {
            Some(word) => self.text(word, &ruleset.edition).plain(),
            None => self.word(name).into(),
        }
    }

    /// A player's name, styled as theirs.
    pub fn player(self, edition: &Edition, seat: Seat) -> StyledText {
        StyledText::new(Style::Player(seat), self.player_name(edition, seat))
    }

    pub fn square(self, edition: &Edition, square: Square) -> String {
        if !edition.is_unnamed_start(square) {
            return self.name(&edition[square].name).into();
        }
        match edition.start_owner(square) {
            Some(seat) => tr!(self, "start_of", colour = self.colour(edition, seat)),
            None => tr!(self, "board_start"),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::internal::agent::Agent;
    use crate::internal::game::{Options, Setup};
    use crate::internal::words::CommandWord;

    #[test]
    fn neither_catalogue_lacks_a_message_or_a_blank() {
        let blanks = |text: &'static String| -> BTreeSet<&str> {
            text.split('{')
                .skip(1)
                .map(|piece| piece.split_once('}').unwrap().0)
                .collect()
        };
        let [en, bg] = Language::ALL.map(|language| {
            let Translations {
                messages, colours, ..
            } = language.translations();
            messages
                .iter()
                .chain(colours)
                .map(|(key, text)| (key, blanks(text)))
                .collect::<Vec<_>>()
        });
        assert_eq!(en, bg);
    }

    #[test]
    fn every_command_and_all_that_shipped_rules_say_is_translated() {
        let bg = Language::Bg.translations();
        for &command in CommandWord::ALL {
            assert!(
                bg.words.contains_key(command.word()) || command == CommandWord::Lua,
                "{command:?}"
            );
            assert!(
                Language::Bg
                    .help(command)
                    .0
                    .starts_with(Language::Bg.spell(command))
            );
        }
        for (name, source) in all_shipped_rules() {
            assert!(
                source.matches(" en = ").count() <= source.matches(" bg = ").count(),
                "{name}"
            );
            let in_one_language = [
                "about = \"",
                "prompt = \"",
                "say(\"",
                "log = \"",
                "labels = \"",
            ];
            assert!(
                in_one_language.iter().all(|plain| !source.contains(plain)),
                "{name}"
            );
            assert!(bg.words.contains_key(name), "{name}");
            let options = Options {
                rules: vec![name.to_string()],
                ..Options::new(vec![Agent::BUYER; 4])
            };
            let setup = Setup::new(&options).unwrap();
            let ruleset = &setup.rulebook.ruleset;
            let rule = RuleId::default();
            let mut words = Vec::from_iter(
                ruleset
                    .choices
                    .iter()
                    .filter_map(|choice| choice.name.rsplit('.').next()),
            );
            words.extend(ruleset.dice.iter().map(|die| &*die.name));
            words.extend(ruleset.decks.iter().map(|deck| &*deck.name));
            words.extend(ruleset.rule_cards().map(|card| ruleset.card_id(card)));
            for word in words {
                assert!(
                    !Language::Bg.own_word(ruleset, rule, word).is_ascii(),
                    "{name}: {word}"
                );
            }
            // Without `words`, its variables would be shown by their ids.
            assert!(
                ruleset.variables.is_empty() || ruleset.wording.worded_rules.contains(&rule),
                "{name}"
            );
            for parameter in ruleset[rule].params.keys() {
                assert!(
                    ruleset.description(rule, parameter).is_some(),
                    "{name}: {parameter}"
                );
            }
        }
    }

    #[test]
    fn braces_in_a_value_stay_text() {
        assert_eq!(
            tr!(Language::En, "start_of", colour = "{colour}"),
            "{colour} Start"
        );
    }
}
