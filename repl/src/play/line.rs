//! Reading a line: a command in either language, or else a move.

use std::path::PathBuf;

use europoly_core::lua::SHIPPED_RULES;
use europoly_core::suggest::nearest;
use europoly_core::words::{Command, EXIT, RuleChange, Topic, Word};
use europoly_core::{Error, Result};

use crate::language::{Language, tr};

pub enum Line<'a> {
    /// A bare Enter.
    Enter,
    /// With the rest of the line.
    Command(Command, &'a str),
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
    pub fn of(command: Command) -> Self {
        use Command::*;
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
        match (split(line), Language::read(split(line).0)) {
            (("", _), _) => Self::Enter,
            ((_, rest), Some(command)) if command != Command::Roll || rest.is_empty() => {
                Self::Command(command, rest)
            }
            (("?", topic), _) => Self::Command(Command::Help, topic),
            ((word, _), _) if word.eq_ignore_ascii_case(EXIT) => Self::Command(Command::Quit, ""),
            ((word, ""), _) if Language::read(word) == Some(Topic::Rules) => {
                Self::Command(Command::Help, word)
            }
            _ => Self::Move(line),
        }
    }
}

/// The first word and the rest.
pub fn split(line: &str) -> (&str, &str) {
    line.trim()
        .split_once(char::is_whitespace)
        .map_or((line.trim(), ""), |(word, rest)| (word, rest.trim()))
}

pub fn usage(command: Command, language: Language) -> String {
    tr!(language, "usage", usage = language.help(command).0)
}

/// What follows `rule`: the change, and a rule's name or file.
pub fn rule_change(rest: &str, language: Language) -> Result<(RuleChange, String)> {
    let (word, rule) = split(rest);
    let usage = usage(Command::Rule, language);
    match (
        Language::read(word),
        nearest(
            word,
            RuleChange::ALL.iter().map(|&change| language.spell(change)),
        ),
    ) {
        (Some(change), _) if !rule.is_empty() => Ok((
            change,
            shipped_rule(rule).map_or_else(|| path(rule).display().to_string(), String::from),
        )),
        (None, Some(meant)) => Err(Error::usage(format!(
            "{usage}; {}",
            tr!(language, "perhaps", meant)
        ))),
        _ => Err(Error::usage(usage)),
    }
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

/// The shipped rule that a word names, in either language.
pub fn shipped_rule(word: &str) -> Option<&'static str> {
    SHIPPED_RULES
        .iter()
        .map(|&(name, _)| name)
        .find(|name| Language::means(word, name))
}
