//! Changes to a game other than moves. Each is undone and saved like a move.

use std::sync::Arc;

use super::Game;
use super::history::HistoryEntry;
use crate::internal::agent::Bot;
use crate::internal::engine::EventLog;
use crate::internal::lua::{Console, Script, ScriptKind};
use crate::internal::nouns::Seat;
use crate::internal::rulebook::Rulebook;
use crate::internal::suggest::Unknown;
use crate::internal::words::RuleChange;
use crate::{Error, Fault, Result, phrase};

impl Game {
    /// R14: the agreed minutes have run out, so the round under way is the last. Returns false if
    /// it was the last already.
    pub fn call_time(&mut self) -> Result<bool> {
        let position = self.position();
        let is_last_round = position.is_timed() && position.round() == position.last_round();
        if is_last_round || position.ending().is_some() {
            return Ok(false);
        }
        self.record(HistoryEntry::TimeUp)?;
        Ok(true)
    }

    /// Draws all further dice and cards from `seed`. With a `viewer`, it also redraws all that they
    /// cannot know. Earlier moves can no longer be undone, since that would bring the old dice
    /// back.
    pub fn reseed(&mut self, seed: u64, viewer: Option<Seat>) -> Result<EventLog> {
        let events = self.record(HistoryEntry::Reseed { seed, viewer })?;
        self.history.undo_marks = Default::default();
        Ok(events)
    }

    /// Runs Lua against the game. Returns the lines that it printed, and the events that it caused.
    /// `console` keeps the user's globals for as long as the house rules stay the same.
    pub fn run_lua(
        &mut self,
        console: &mut Option<Console>,
        code: &str,
    ) -> Result<(Vec<String>, EventLog)> {
        let console = match console.take() {
            Some(kept) if kept.is_for(&self.rulebook) => console.insert(kept),
            _ => console.insert(Console::new(&self.rulebook)?),
        };
        let (lines, intervention) =
            console.evaluate(code, self.run.state.view(), self.run.bot_seed())?;
        let events = match intervention {
            Some(intervention) => self.record(HistoryEntry::Lua(Arc::new(intervention)))?,
            None => EventLog::default(),
        };
        Ok((lines, events))
    }

    /// Adds a rule after the others, removes one, or reads one again. `rule` is a name or a file.
    /// The variables of a reloaded rule keep their values.
    pub fn change_rule(&mut self, change: RuleChange, rule: &str) -> Result<EventLog> {
        let mut scripts = self.rulebook.scripts.clone();
        match change {
            RuleChange::Add => scripts.push(Script::find(ScriptKind::Rule, rule)?),
            RuleChange::Remove => {
                scripts.remove(self.rule_index(rule)?);
            }
            RuleChange::Reload => {
                let script = &mut scripts[self.rule_index(rule)?];
                let source = if script.name() == rule {
                    script.origin()
                } else {
                    rule
                };
                *script = Script::find(ScriptKind::Rule, source)?;
            }
        }
        let rulebook = Rulebook::new(self.rulebook.with_scripts(scripts)?);
        // The change is refused if an expert or a policy could not play on. `expert` is trained
        // now.
        for agent in self.setup().players() {
            if agent.is_expert() || agent.as_policy().is_some() {
                Bot::new(agent, &rulebook)?;
            }
        }
        self.record(HistoryEntry::Rules(rulebook))
    }

    /// Finds a rule in play by its name or its file. Letter case counts only if it must.
    fn rule_index(&self, name_or_file: &str) -> Result<usize> {
        let names: Vec<&str> = self
            .rulebook
            .scripts
            .iter()
            .map(|script| script.name())
            .collect();
        let stem = Script::name_of(name_or_file);
        let exact = names
            .iter()
            .position(|&name| name == name_or_file || name == stem);
        let in_any_case = names
            .iter()
            .position(|name| name.to_lowercase() == stem.to_lowercase());
        exact.or(in_any_case).ok_or_else(|| {
            Error::of(
                Fault::Usage,
                Unknown::new(phrase!("rule in play"), &stem, names),
            )
        })
    }
}
