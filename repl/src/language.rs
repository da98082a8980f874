//! The languages of the table. All that a player reads is in the catalogues under `languages/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use europoly_core::edition::{Edition, Name, TileKind};
use europoly_core::engine::Text;
use europoly_core::nouns::{Seat, Square};
use europoly_core::suggest::Unknown;
use europoly_core::words::{Command, Word};
use europoly_core::{Error, Fault};
use serde::Deserialize;

use crate::terminal::complain;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Language {
    /// English
    En,
    /// Български
    Bg,
}

#[derive(Deserialize)]
struct Catalogue {
    messages: BTreeMap<String, String>,
    colours: BTreeMap<String, String>,
    /// Commands and the words of moves, by the English that programs use.
    #[serde(default)]
    words: BTreeMap<String, String>,
    /// What the shipped rules say in games that were saved while they spoke only English.
    #[serde(default)]
    scripts: BTreeMap<String, String>,
    /// By the template of each `phrase!`.
    #[serde(default)]
    errors: BTreeMap<String, String>,
    /// The help on the command line's options and commands.
    #[serde(default)]
    flags: BTreeMap<String, String>,
}

static CATALOGUES: LazyLock<[Catalogue; 2]> = LazyLock::new(|| {
    [
        include_str!("../languages/en.toml"),
        include_str!("../languages/bg.toml"),
    ]
    .map(|text| toml::from_str(text).expect("the catalogues are compiled in, and tested"))
});

/// A message of the catalogue, with its `{blanks}` filled in: from `blank = value`, or a variable
/// of that name.
macro_rules! tr {
    (@ $blank:ident) => { $blank };
    (@ $blank:ident $value:expr) => { $value };
    ($language:expr, $key:expr $(, $blank:ident $(= $value:expr)?)* $(,)?) => {
        $language.fill($key, &[$((stringify!($blank), tr!(@ $blank $($value)?).to_string())),*])
    };
}
pub(crate) use tr;

impl std::str::FromStr for Language {
    type Err = Error;

    fn from_str(code: &str) -> Result<Self, Error> {
        <Self as clap::ValueEnum>::from_str(code, true)
            .map_err(|_| Error::of(Fault::Usage, Unknown::new("language", code, ["en", "bg"])))
    }
}

impl Language {
    pub(crate) const ALL: [Self; 2] = [Self::En, Self::Bg];

    pub fn of_locale() -> Self {
        let set = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let locale = ["LC_ALL", "LC_MESSAGES", "LANG"]
            .into_iter()
            .find_map(set)
            .or_else(sys_locale::get_locale);
        if locale.is_some_and(|locale| locale.starts_with("bg")) {
            Self::Bg
        } else {
            Self::En
        }
    }

    fn catalogue(self) -> &'static Catalogue {
        &CATALOGUES[self as usize]
    }

    /// In one pass, so that braces in a value stay text.
    pub(crate) fn fill(self, key: &str, blanks: &[(&str, String)]) -> String {
        let template = self.catalogue().messages.get(key);
        debug_assert!(template.is_some(), "no message {key}");
        let mut pieces = template.map_or(key, String::as_str).split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for (blank, rest) in pieces.filter_map(|piece| piece.split_once('}')) {
            let value = blanks.iter().find(|(name, _)| *name == blank);
            debug_assert!(value.is_some(), "{key} needs {blank}");
            text.extend([value.map_or(blank, |(_, value)| value), rest]);
        }
        text
    }

    /// A command, or a word of a move.
    pub(crate) fn word(self, english: &str) -> &str {
        self.catalogue()
            .words
            .get(english)
            .map_or(english, String::as_str)
    }

    pub(crate) fn spell(self, word: impl Word) -> &'static str {
        self.word(word.word())
    }

    /// Which of a set of words `typed` is, in either language.
    pub(crate) fn read<W: Word>(typed: &str) -> Option<W> {
        W::ALL
            .iter()
            .copied()
            .find(|known| Self::means(typed, known.word()))
    }

    pub(crate) fn means(typed: &str, english: &str) -> bool {
        Self::ALL
            .iter()
            .any(|language| language.word(english).to_lowercase() == typed.to_lowercase())
    }

    /// How a command is typed, and what it does.
    pub(crate) fn help(self, command: Command) -> (String, String) {
        let entry = tr!(self, &format!("help_{}", command.word()));
        entry
            .split_once('|')
            .map_or_else(Default::default, |(usage, about)| {
                (usage.into(), about.into())
            })
    }

    /// What a rule says, with its players named plainly.
    pub(crate) fn text(self, text: &Text, edition: &Edition) -> String {
        self.text_with(text, |seat| self.colour(edition, seat).into())
    }

    pub(crate) fn text_with(self, text: &Text, player: impl Fn(Seat) -> String) -> String {
        let words = text.worded(self == Self::Bg, player);
        self.catalogue()
            .scripts
            .get(&words)
            .cloned()
            .unwrap_or(words)
    }

    pub(crate) fn name(self, name: &Name) -> &str {
        if self == Self::Bg { &name.bg } else { &name.en }
    }

    pub(crate) fn colour(self, edition: &Edition, seat: Seat) -> &str {
        self.catalogue()
            .colours
            .get(&edition[seat].id)
            .unwrap_or(&edition[seat].id)
    }

    pub(crate) fn square(self, edition: &Edition, square: Square) -> String {
        match edition[square].kind {
            TileKind::Start(seat) => tr!(self, "start_of", colour = self.colour(edition, seat)),
            _ => self.name(&edition[square].name).into(),
        }
    }

    /// What an option or a command of the command line does, if that is not left to its own
    /// English.
    pub(crate) fn flag(self, id: &str) -> Option<&'static str> {
        self.catalogue().flags.get(id).map(String::as_str)
    }

    /// An error in this language. What only a script's author can mend keeps the English of Lua.
    pub(crate) fn explain(self, error: &Error) -> String {
        error.worded(&|template| self.catalogue().errors.get(template).map(String::as_str))
    }

    pub(crate) fn complain(self, error: &Error) {
        complain(&tr!(self, "error"), self.explain(error));
    }

    pub(crate) fn warn(self, warnings: &[Error]) {
        warnings
            .iter()
            .for_each(|warning| complain(&tr!(self, "warning"), self.explain(warning)));
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use europoly_core::game::{Options, Player, Setup};
    use europoly_core::lua::SHIPPED_RULES;

    use super::*;

    #[test]
    fn neither_catalogue_lacks_a_message_or_a_blank() {
        let blanks = |text: &'static String| -> BTreeSet<&str> {
            text.split('{')
                .skip(1)
                .map(|piece| piece.split_once('}').unwrap().0)
                .collect()
        };
        let [en, bg] = Language::ALL.map(|language| {
            let Catalogue {
                messages, colours, ..
            } = language.catalogue();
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
        let bg = Language::Bg.catalogue();
        for &command in Command::ALL {
            assert!(
                bg.words.contains_key(command.word()) || command == Command::Lua,
                "{command:?}"
            );
            assert!(
                Language::Bg
                    .help(command)
                    .0
                    .starts_with(Language::Bg.spell(command))
            );
        }
        for (name, source) in SHIPPED_RULES {
            assert!(
                source.matches(" en = ").count() <= source.matches(" bg = ").count(),
                "{name}"
            );
            assert!(
                ["about = \"", "prompt = \"", "say(\""]
                    .iter()
                    .all(|plain| !source.contains(plain)),
                "{name}"
            );
            let options = Options {
                rules: vec![name.to_string()],
                ..Options::new(vec![Player::Buyer; 4])
            };
            let ruleset = &Setup::new(&options).unwrap().rulebook.ruleset;
            let steps = ruleset
                .choices
                .iter()
                .map(|choice| &*choice.name)
                .chain(ruleset.dice.iter().map(|die| &*die.name));
            let variables = ruleset
                .variables
                .iter()
                .map(|variable| variable.name.split_once('.').unwrap().1);
            steps
                .chain(variables)
                .chain(ruleset.rules[0].params.keys().map(String::as_str))
                .chain([*name])
                .for_each(|word| assert!(bg.words.contains_key(word), "{word}"));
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
