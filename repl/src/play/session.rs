//! Carrying out the lines that people type.

use std::path::Path;

use europoly_core::engine::Step;
use europoly_core::game::{Game, Player, fresh_seed};
use europoly_core::lua::Console;
use europoly_core::text::{printable, tidy};
use europoly_core::words::{Command, Word};
use europoly_core::{Error, Fault, Result, interrupt};

use super::autosave::Autosave;
use super::line::{Line, Takes, path, rule_change, usage};
use super::table::{Policy, Table};
use super::{help, hint, moves, question, secret};
use crate::language::{Language, tr};
use crate::render::{Narrator, draw_in_colour, player_name};
use crate::review;
use crate::terminal::{complain, say, share_done, width, wrap};

/// What the loop does after a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Next {
    Read,
    /// Says what the game now waits for, and then reads.
    Ask,
    Quit,
}

pub struct Session<'a> {
    pub(super) table: Table<'a>,
    /// The games as they were before each `undo`.
    undone: Vec<Game>,
    console: Option<Console>,
    autosave: Autosave,
}

impl<'a> Session<'a> {
    pub fn new(
        game: Game,
        language: Language,
        policy: Option<Policy<'a>>,
        autosave: Autosave,
    ) -> Result<Self> {
        Ok(Self {
            table: Table::new(game, language, policy)?,
            undone: Vec::new(),
            console: None,
            autosave,
        })
    }

    pub fn game(&self) -> &Game {
        &self.table.game
    }

    pub fn language(&self) -> Language {
        self.table.language
    }

    fn refuse(&self, key: &str) -> Error {
        Error::new(Fault::Move, tr!(self.language(), key))
    }

    /// Introduces the game, and plays a new one up to the first person's turn.
    pub fn open(&mut self, at_terminal: bool) -> Result<()> {
        if at_terminal {
            say(draw_in_colour(self.game(), self.language(), width())?)?;
            say("")?;
        }
        self.introduce()?;
        if at_terminal {
            say(wrap(&tr!(self.language(), "opening_help"), 2))?;
        }
        if self.game().history_len() > 0 {
            return Ok(());
        }
        self.tell_so_far(None)?;
        let settled = if self.table.has_humans() {
            self.table.settle()
        } else {
            Ok(())
        };
        settled.and(self.table.finish_telling())
    }

    fn introduce(&self) -> Result<()> {
        let game = self.game();
        let language = self.language();
        let ruleset = self.game().ruleset();
        let seated = ruleset
            .seats()
            .zip(game.setup().players())
            .map(|(seat, player)| {
                let who = if matches!(player, Player::Human) {
                    tr!(language, "human")
                } else {
                    player.name()
                };
                format!("{} ({who})", player_name(&ruleset.edition, seat, language))
            });
        let edition = language.name(&ruleset.edition.name);
        let players = seated.collect::<Vec<_>>().join(", ");
        say(wrap(
            &tr!(language, "opening", edition, seed = game.seed(), players),
            2,
        ))?;
        if !ruleset.rules.is_empty() {
            let names: Vec<_> = ruleset
                .rules
                .iter()
                .map(|rule| language.word(&rule.name))
                .collect();
            say(wrap(
                &tr!(language, "opening_rules", rules = names.join(", ")),
                2,
            ))?;
        }
        if ruleset.hides() && self.table.is_shared() {
            say(wrap(
                &tr!(
                    language,
                    "opening_secrets",
                    secret = language.spell(Command::Secret)
                ),
                2,
            ))?;
        }
        let orphaned = self.table.policy.is_none()
            && game
                .setup()
                .players()
                .iter()
                .any(|p| matches!(p, Player::Policy));
        if orphaned {
            say(tr!(language, "no_policy"))
        } else {
            Ok(())
        }
    }

    pub fn ask(&self, at_terminal: bool) -> Result<()> {
        question::ask(&self.table, at_terminal)?
            .iter()
            .try_for_each(say)
    }

    pub fn close(mut self, at_terminal: bool) -> Result<Game> {
        self.table.read_clock();
        self.autosave.close(&self.table.game);
        if at_terminal && self.autosave.is_current() && self.game().position().ending().is_none() {
            say(wrap(&tr!(self.language(), "leaving"), 2))?;
        }
        Ok(self.table.game)
    }

    pub fn execute(&mut self, line: &str) -> Result<Next> {
        let language = self.language();
        let step = self.table.step();
        let by_chance = step.is_chance() || self.table.offers_actions();
        let typed_in = by_chance && self.game().manual;
        // A house rule's choice keeps its name, even if that is a command's in some language.
        let answers = matches!(step, Step::Choice(_)) && moves::names_in_full(self.game(), line);
        let (command, rest) = match if answers {
            Line::Move(line)
        } else {
            Line::of(line)
        } {
            Line::Enter if typed_in || self.table.asks_a_human() || step.seat().is_none() => {
                return Ok(Next::Ask);
            }
            Line::Enter => (Command::Next, ""),
            Line::Command(command, rest) if Takes::of(command).fits(rest) => (command, rest),
            Line::Command(command, _) => return Err(Error::usage(usage(command, language))),
            Line::Move(text) => {
                let plays = moves::parse_with_throw(self.game(), text, language)?;
                return self.change(|Session { table, .. }| {
                    plays
                        .into_iter()
                        .try_for_each(|play| table.play(play))
                        .and_then(|()| table.settle())
                });
            }
        };
        match command {
            Command::Roll if typed_in || !by_chance => {
                Err(moves::refusal(self.game(), &tidy(line), language))
            }
            Command::Roll | Command::Next => return self.play_turns(1, false),
            Command::Auto => return self.play_turns(rest.parse().unwrap_or(u64::MAX), true),
            Command::Rule => return self.change(|session| session.change_rule(rest)),
            Command::Lua => return self.change(|session| session.evaluate(rest)),
            Command::Undo => return self.undo(),
            Command::Redo => return self.redo(),
            Command::Load => return self.load(&path(rest)),
            Command::New => return self.begin_another(),
            Command::Quit => return Ok(Next::Quit),
            Command::Save => self.save(&path(rest)),
            Command::Board => say(draw_in_colour(self.game(), language, width())?),
            Command::State => say(self.game().shown().state()?),
            Command::Log => self.tell_so_far(rest.parse().ok()),
            Command::Hint => say(hint::of(self.game(), language)?),
            Command::Review => self.review(),
            Command::Secret => say(secret::of(&self.table)?),
            Command::Help => say(help::on(rest, self.game(), language)?),
        }?;
        Ok(Next::Read)
    }

    /// Makes whatever `work` gets done, even if it then fails, one thing to undo, and saves it.
    fn change(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Next> {
        let before = self.game().history_len();
        let done = work(self);
        let changed = self.game().history_len() > before;
        if changed {
            self.table.game.mark(before);
            self.undone.clear();
            self.save_for_resume();
        }
        done.and(self.table.finish_telling())?;
        Ok(if changed { Next::Ask } else { Next::Read })
    }

    fn save_for_resume(&mut self) {
        self.table.read_clock();
        let language = self.language();
        if let Some(error) = self.autosave.write(&self.table.game) {
            complain(
                &tr!(language, "warning"),
                tr!(language, "autosave_failed", why = language.explain(&error)),
            );
        }
    }

    fn play_turns(&mut self, turns: u64, stand_in: bool) -> Result<Next> {
        let game = self.game();
        let language = self.language();
        match self.table.step().seat() {
            None => Err(self.refuse("game_over")),
            Some(seat) if !stand_in && self.table.asks_a_human() => {
                let player = language.colour(&game.ruleset().edition, seat);
                let moves = moves::listed(game, language);
                Err(Error::new(
                    Fault::Move,
                    tr!(language, "decide_first", player, moves),
                ))
            }
            Some(_) => self.change(|session| session.table.play_turns(turns, stand_in)),
        }
    }

    fn change_rule(&mut self, typed: &str) -> Result<()> {
        let language = self.language();
        let (change, rule) = &rule_change(typed, language)?;
        if self.game().position().ending().is_some() {
            return Err(self.refuse("game_over"));
        }
        self.table.game.change_rule(*change, rule)?;
        say(tr!(
            language,
            &format!("rule_{}", change.word()),
            rule = printable(language.word(rule))
        ))?;
        self.table.tell()?;
        self.settle_unless_waiting()
    }

    fn evaluate(&mut self, code: &str) -> Result<()> {
        let before = self.game().history_len();
        let (lines, _) = self.table.game.evaluate(&mut self.console, code)?;
        lines.iter().try_for_each(say)?;
        self.table.tell()?;
        if self.game().history_len() > before {
            self.settle_unless_waiting()
        } else {
            Ok(())
        }
    }

    /// A table of bots alone does not begin just because a position was set up.
    fn settle_unless_waiting(&mut self) -> Result<()> {
        if matches!(self.table.step(), Step::Order(_)) && !self.table.has_humans() {
            Ok(())
        } else {
            self.table.settle()
        }
    }

    fn undo(&mut self) -> Result<Next> {
        let before = self.game().clone();
        if !self.table.game.undo()? {
            return Err(self.refuse("nothing_to_undo"));
        }
        self.undone.push(before);
        self.save_for_resume();
        say(tr!(self.language(), "undone")).map(|()| Next::Ask)
    }

    fn redo(&mut self) -> Result<Next> {
        let mut later = self
            .undone
            .pop()
            .ok_or_else(|| self.refuse("nothing_to_redo"))?;
        later.clock = self.game().clock;
        self.table.game = later;
        self.save_for_resume();
        say(tr!(self.language(), "redone")).map(|()| Next::Ask)
    }

    fn save(&mut self, file: &Path) -> Result<()> {
        let language = self.language();
        let name = printable(&file.display().to_string());
        self.table.read_clock();
        self.game().save(file)?;
        say(tr!(language, "saved", file = name))
    }

    fn load(&mut self, file: &Path) -> Result<Next> {
        self.replace(Game::load(file)?)?;
        self.save_for_resume();
        self.introduce().map(|()| Next::Ask)
    }

    /// With the setup that this one began with, and fresh dice.
    fn begin_another(&mut self) -> Result<Next> {
        let mut game = Game::new(self.game().setup().clone(), fresh_seed(), 0)?;
        game.manual = self.game().manual;
        self.replace(game)?;
        self.open(false).map(|()| Next::Ask)
    }

    /// The game that goes keeps its own file for `--resume`.
    fn replace(&mut self, game: Game) -> Result<()> {
        let table = Table::new(game, self.language(), None)?;
        let policy = self.table.policy.take();
        self.autosave.close(&self.table.game);
        *self = Self {
            table,
            undone: Vec::new(),
            console: None,
            autosave: Autosave::default(),
        };
        self.table.policy = policy;
        Ok(())
    }

    fn review(&self) -> Result<()> {
        // The others' best moves would give their secrets away.
        if self.game().ruleset().hides() && self.game().position().ending().is_none() {
            return Err(self.refuse("review_later"));
        }
        let review = self.game().review(None, &mut share_done())?;
        say(review::text(self.game(), &review, self.language())?)
    }

    fn tell_so_far(&self, last: Option<u64>) -> Result<()> {
        let mut narrator = Narrator::new(self.language());
        self.game()
            .replay_news(|game, news| narrator.narrate(game, news))?;
        narrator.end_line();
        let lines = narrator.take_lines();
        lines[last.map_or(0, |last| lines.len().saturating_sub(last as usize))..]
            .iter()
            .try_for_each(|line| interrupt::poll().and_then(|()| say(line)))
    }
}
