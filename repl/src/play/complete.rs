//! What Tab offers.

use std::borrow::Cow;

use europoly_core::internal::engine::Step;
use europoly_core::internal::lua::SHIPPED_RULES;
use europoly_core::internal::session::SeatView;
use europoly_core::internal::text::tidy;
use europoly_core::internal::words::{CANCEL, CommandWord, LinkWord, RuleChange, Topic, Word};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::{Context, Helper, hint::Hinter, validate::Validator};
use textwrap::core::display_width;

use super::line::{Takes, split};
use europoly_core::internal::narration::Language;
use europoly_core::internal::narration::moves::spell;

/// All that can be typed now, as whole lines.
#[derive(Default)]
pub struct Vocabulary {
    /// In the table's language, and then in the other, for when nothing fits.
    lines: [Vec<String>; 2],
    /// The ids that Lua may name.
    ids: Vec<String>,
    /// Whether what is typed is kept off the screen.
    unseen: bool,
}

impl Vocabulary {
    pub fn of(view: SeatView) -> Self {
        let language = view.language();
        let other = if language == Language::En {
            Language::Bg
        } else {
            Language::En
        };
        let ids = view
            .board()
            .game
            .ruleset()
            .edition
            .board
            .iter()
            .map(|tile| tile.name.id.clone())
            .collect();
        Self {
            lines: [language, other].map(|language| lines(view.in_language(language))),
            ids,
            unseen: false,
        }
    }

    pub fn with_link_commands(mut self, language: Language) -> Self {
        self.lines[0].extend(
            LinkWord::ALL
                .iter()
                .map(|&word| language.spell(word).to_owned()),
        );
        self
    }

    /// For a sealed answer: nothing is shown, and nothing offered.
    pub fn unseen() -> Self {
        Self {
            unseen: true,
            ..Self::default()
        }
    }

    /// Where the word under way begins, and what it may become.
    pub fn offer(&self, line: &str) -> rustyline::Result<(usize, Vec<Pair>)> {
        let (command, rest) = split(line);
        let in_argument = !rest.is_empty() || line.ends_with(' ');
        let takes = if in_argument {
            Language::read(command).map(Takes::of)
        } else {
            None
        };
        let before_word = |c: char| {
            if takes == Some(Takes::Code) {
                !c.is_alphanumeric() && c != '_'
            } else {
                c.is_whitespace()
            }
        };
        let start = line.trim_end_matches(|c| !before_word(c)).len();
        let done = tidy(&line[..start]);
        let begun = line[start..].to_lowercase();
        let words_after = |lines: &Vec<String>| -> Vec<String> {
            let rests = lines.iter().filter_map(|line| {
                if done.is_empty() {
                    Some(&**line)
                } else {
                    line.strip_prefix(&done)?.strip_prefix(' ')
                }
            });
            let words = rests.map(|rest| rest.split_inclusive(' ').next().unwrap_or_default());
            words
                .filter(|word| word.starts_with(&begun))
                .map(String::from)
                .collect()
        };
        let mut words = match takes {
            Some(Takes::Code) => self
                .ids
                .iter()
                .filter(|id| id.to_lowercase().starts_with(&begun))
                .cloned()
                .collect(),
            _ => self
                .lines
                .iter()
                .map(words_after)
                .find(|words| !words.is_empty())
                .unwrap_or_default(),
        };
        words.sort();
        words.dedup_by(|a, b| a.trim_end() == b.trim_end());
        let mut pairs: Vec<Pair> = words
            .into_iter()
            .map(|word| Pair {
                display: word.trim_end().into(),
                replacement: word,
            })
            .collect();
        let names_a_rule = takes == Some(Takes::Rule) && done.split(' ').count() > 1;
        if names_a_rule || takes == Some(Takes::File) {
            let (from, mut files) = FilenameCompleter::new().complete_path(line, line.len())?;
            files.retain(|file| !file.replacement.contains(char::is_control));
            files.retain(|file| {
                !names_a_rule
                    || file.replacement.ends_with(".lua")
                    || file.replacement.ends_with(['/', '\\'])
            });
            if from != start {
                return Ok((from, files));
            }
            pairs.extend(files);
        }
        Ok((start, pairs))
    }
}

fn lines(view: SeatView) -> Vec<String> {
    let language = view.language();
    let board = view.board();
    let game = board.game;
    let ruleset = game.ruleset();
    let objects = game.ruleset().edition.objects.iter();
    let takes_more = |command| {
        if Takes::of(command).is_needed() {
            " "
        } else {
            ""
        }
    };
    let mut lines: Vec<String> = CommandWord::ALL
        .iter()
        .map(|&command| format!("{}{}", language.spell(command), takes_more(command)))
        .collect();
    if game.manual || !game.position().step().is_chance() {
        lines.extend(
            board
                .legal_moves()
                .into_iter()
                .map(|play| spell(ruleset, play, language).to_lowercase()),
        );
    }
    lines.extend(view.action_openings());
    if let Step::Argument(_) = game.position().step() {
        lines.push(language.word(CANCEL).into());
    }
    let objects = objects.map(|object| {
        if language == Language::En {
            &object.name.id
        } else {
            &object.name.bg
        }
    });
    let topics = Topic::words()
        .chain(CommandWord::words())
        .map(|word| language.word(word).into())
        .chain(objects.map(|name| tidy(name)));
    lines.extend(topics.map(|topic| format!("{} {topic}", language.spell(CommandWord::Help))));
    let in_force: Vec<&str> = ruleset
        .rules
        .iter()
        .map(|rule| rule.name.as_str())
        .collect();
    let to_add: Vec<&str> = SHIPPED_RULES
        .iter()
        .map(|&(name, _)| name)
        .filter(|name| !in_force.contains(name))
        .collect();
    for &change in RuleChange::ALL {
        let line = |name: &&str| {
            [
                language.spell(CommandWord::Rule),
                language.spell(change),
                language.word(name),
            ]
            .join(" ")
        };
        lines.extend(
            if change == RuleChange::Add {
                &to_add
            } else {
                &in_force
            }
            .iter()
            .map(line),
        );
    }
    lines
}

impl Completer for Vocabulary {
    type Candidate = Pair;

    fn complete(
        &self,
        line: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        self.offer(&line[..cursor])
    }
}

impl Hinter for Vocabulary {
    type Hint = String;
}

impl Highlighter for Vocabulary {
    fn highlight<'l>(&self, line: &'l str, _: usize) -> Cow<'l, str> {
        if self.unseen {
            " ".repeat(display_width(line)).into()
        } else {
            line.into()
        }
    }

    fn highlight_char(&self, _: &str, _: usize, _: CmdKind) -> bool {
        self.unseen
    }
}

impl Validator for Vocabulary {}
impl Helper for Vocabulary {}
