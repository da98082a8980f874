//! Reading a line: a command in either language, or else a move.

use std::path::PathBuf;

use europoly_core::lua::SHIPPED_RULES;
use europoly_core::suggest::nearest;
use europoly_core::{Error, Result};

use crate::language::{Language, tr};

pub const COMMANDS: [&str; 15] = [
    "roll", "next", "auto", "board", "state", "log", "undo", "redo", "hint", "save", "load", "rule", "lua", "help",
    "quit",
];
pub const CHANGES: [&str; 3] = ["add", "remove", "reload"];

#[derive(Debug, PartialEq)]
pub enum Command<'a> {
    /// A bare Enter.
    Enter,
    Roll,
    Next,
    Auto(Option<u64>),
    Board,
    State,
    Log(Option<u64>),
    Undo,
    Redo,
    Hint,
    Save(PathBuf),
    Load(PathBuf),
    /// One of [`CHANGES`], and a name or a file.
    Rule(&'static str, String),
    Lua(&'a str),
    Help(&'a str),
    Quit,
    Move(&'a str),
}

/// The first word and the rest.
pub fn split(line: &str) -> (&str, &str) {
    line.trim().split_once(char::is_whitespace).map_or((line.trim(), ""), |(word, rest)| (word, rest.trim()))
}

/// Which of `known` a word is, in either language.
pub fn english(word: &str, known: &[&'static str]) -> Option<&'static str> {
    let word = word.to_lowercase();
    known.iter().copied().find(|&known| Language::ALL.iter().any(|language| language.word(known) == word))
}

impl<'a> Command<'a> {
    pub fn parse(line: &'a str, language: Language) -> Result<Self> {
        let (word, rest) = split(line);
        let Some(name) = english(word, &COMMANDS) else {
            return Ok(match word.to_lowercase().as_str() {
                "" => Self::Enter,
                "exit" => Self::Quit,
                "?" => Self::Help(rest),
                _ if rest.is_empty() && english(word, &["rules"]).is_some() => Self::Help(word),
                _ => Self::Move(line),
            });
        };
        let usage = || Error::usage(tr!(language, "usage", usage = super::help::entry(language, name).0));
        let count = || (!rest.is_empty()).then(|| rest.parse().ok().filter(|&n| n > 0).ok_or_else(usage)).transpose();
        Ok(match (name, rest) {
            ("roll", "") => Self::Roll,
            ("roll", _) => Self::Move(line),
            ("next", "") => Self::Next,
            ("auto", _) => Self::Auto(count()?),
            ("board", "") => Self::Board,
            ("state", "") => Self::State,
            ("log", _) => Self::Log(count()?),
            ("undo", "") => Self::Undo,
            ("redo", "") => Self::Redo,
            ("hint", "") => Self::Hint,
            ("help", topic) => Self::Help(topic),
            ("quit", "") => Self::Quit,
            (_, "") => return Err(usage()),
            ("save", file) => Self::Save(path(file)),
            ("load", file) => Self::Load(path(file)),
            ("lua", code) => Self::Lua(code),
            ("rule", _) => match (english(split(rest).0, &CHANGES), split(rest).1) {
                (Some(change), rule) if !rule.is_empty() => Self::Rule(change, rule_name(rule)),
                (None, _) => {
                    let meant = nearest(split(rest).0, CHANGES.map(|change| language.word(change)));
                    let guess = meant.map(|meant| format!("; {}", tr!(language, "perhaps", meant = meant)));
                    return Err(Error::usage(format!("{}{}", usage(), guess.unwrap_or_default())));
                }
                _ => return Err(usage()),
            },
            _ => return Err(usage()),
        })
    }
}

/// A file as people type one: bare, in quotes, or with the `\ ` that Tab leaves, and with `~` for home.
fn path(typed: &str) -> PathBuf {
    let quoted = ['"', '\''].into_iter().find_map(|quote| typed.strip_prefix(quote)?.strip_suffix(quote));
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
    english(word, &SHIPPED_RULES.iter().map(|&(name, _)| name).collect::<Vec<_>>())
}

fn rule_name(typed: &str) -> String {
    shipped_rule(typed).map_or_else(|| path(typed).display().to_string(), String::from)
}
