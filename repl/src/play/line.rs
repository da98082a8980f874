//! Reading a line: a command in either language, or else a move.

use std::path::PathBuf;

use europoly_core::internal::suggest::nearest;
use europoly_core::internal::words::{CommandWord, EXIT, RuleChange, Topic, Word};
use europoly_core::{Error, Result};

use europoly_core::internal::narration::Language;
use europoly_core::tr;

pub enum Line<'a> {
    /// A bare Enter.
    Enter,
    /// With the rest of the line.
    Command(CommandWord, &'a str),
    Move(&'a str),
}

/// What follows a command's word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Takes {
    Nothing,
    MaybeCount,
    MaybeTopic,
    File,
    Rule,
    Code,
}

impl Takes {
    pub fn of(command: CommandWord) -> Self {
        use CommandWord::*;
        match command {
            Roll | Next | Board | State | Undo | Redo | Hint | Review | New | Secret | Quit => {
                Self::Nothing
            }
            Auto | Log => Self::MaybeCount,
            Help => Self::MaybeTopic,
            Save | Load => Self::File,
            Rule => Self::Rule,
            Lua => Self::Code,
        }
    }

    pub fn is_needed(self) -> bool {
        matches!(self, Self::File | Self::Rule | Self::Code)
    }

    pub fn fits(self, rest: &str) -> bool {
        match self {
            Self::Nothing => rest.is_empty(),
            Self::MaybeCount => rest.is_empty() || rest.parse::<u64>().is_ok_and(|count| count > 0),
            _ => !rest.is_empty() || !self.is_needed(),
        }
    }
}

impl<'a> Line<'a> {
    pub fn of(line: &'a str) -> Self {
        let (word, rest) = split(line);
        match Language::read(word) {
            // With faces after it, `roll` is a move.
            Some(CommandWord::Roll) if !rest.is_empty() => Self::Move(line),
            Some(command) => Self::Command(command, rest),
            None if word.is_empty() => Self::Enter,
            None if word == "?" => Self::Command(CommandWord::Help, rest),
            None if word.eq_ignore_ascii_case(EXIT) => Self::Command(CommandWord::Quit, ""),
            None if rest.is_empty() && Language::read(word) == Some(Topic::Rules) => {
                Self::Command(CommandWord::Help, word)
            }
            None => Self::Move(line),
        }
    }
}

/// The first word and the rest.
pub fn split(line: &str) -> (&str, &str) {
    line.trim()
        .split_once(char::is_whitespace)
        .map_or((line.trim(), ""), |(word, rest)| (word, rest.trim()))
}

pub fn usage(command: CommandWord, language: Language) -> String {
    tr!(language, "usage", usage = language.help(command).0)
}

/// What follows `rule`: the change, and a rule's name or file.
pub fn rule_change(rest: &str, language: Language) -> Result<(RuleChange, String)> {
    let (word, rule) = split(rest);
    let usage = usage(CommandWord::Rule, language);
    let Some(change) = Language::read(word) else {
        let changes = RuleChange::ALL.iter().map(|&change| language.spell(change));
        return Err(Error::usage(match nearest(word, changes) {
            Some(meant) => format!("{usage}; {}", tr!(language, "perhaps", meant)),
            None => usage,
        }));
    };
    if rule.is_empty() {
        return Err(Error::usage(usage));
    }
    Ok(match Language::shipped_rule(rule) {
        Some(name) => (change, name.into()),
        None => (change, path(rule).display().to_string()),
    })
}

/// A file as people type one: bare, in quotes, or with the `\ ` that Tab leaves, and with `~` for
/// home.
pub fn path(typed: &str) -> PathBuf {
    let quoted = ['"', '\'']
        .into_iter()
        .find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
    let name = match quoted {
        Some(name) => name.into(),
        None => rustyline::completion::unescape(typed, cfg!(unix).then_some('\\')),
    };
    match (name.strip_prefix("~/"), dirs::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => name.as_ref().into(),
    }
}
