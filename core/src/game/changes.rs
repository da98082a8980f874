//! Changes to a game other than moves. Each is undone and saved like one.

use std::sync::Arc;

use super::Game;
use super::history::Entry;
use crate::engine::Event;
use crate::lua::{Console, Kind, Script};
use crate::nouns::Seat;
use crate::suggest::Unknown;
use crate::words::RuleChange;
use crate::{Error, Fault, Result, phrase};

impl Game {
    /// R14: the agreed minutes have run out, so the round under way is the last. False if it
    /// already was.
    pub fn call_time(&mut self) -> Result<bool> {
        let position = self.position();
        let settled = position.ending().is_some()
            || position.is_timed() && position.round() == position.last_round();
        if settled {
            Ok(false)
        } else {
            self.record(Entry::TimeUp).map(|_| true)
        }
    }

    /// From here on the dice and cards come from `seed`, and with a `viewer` so does all that they
    /// cannot know. What came before cannot be undone, since that would bring back the old ones.
    pub fn reseed(&mut self, seed: u64, viewer: Option<Seat>) -> Result<()> {
        self.record(Entry::Reseed(seed, viewer))?;
        self.history.marks = Default::default();
        Ok(())
    }

    /// Runs Lua against the game, and returns what it printed and what came of its effects.
    /// `console` keeps the user's globals for as long as the house rules stay the same.
    pub fn evaluate(
        &mut self,
        console: &mut Option<Console>,
        code: &str,
    ) -> Result<(Vec<String>, Vec<Event>)> {
        let console = match console
            .take()
            .filter(|kept| Arc::ptr_eq(&kept.rulebook, &self.rulebook))
        {
            Some(kept) => console.insert(kept),
            None => console.insert(Console::new(&self.rulebook)?),
        };
        let (lines, asked) = console.evaluate(code, self.run.state.view(), self.run.bot_seed())?;
        let events = asked
            .map(|asked| self.record(Entry::Lua(Arc::new(asked))))
            .transpose()?;
        Ok((lines, events.unwrap_or_default()))
    }

    /// A new rule comes after the others. One that is reloaded is read from where it came, or from
    /// the file given, and its variables keep their values.
    pub fn change_rule(&mut self, change: RuleChange, rule: &str) -> Result<Vec<Event>> {
        let mut scripts = self.rulebook.scripts.clone();
        match change {
            RuleChange::Add => scripts.push(Script::find(Kind::Rule, rule)?),
            RuleChange::Remove => drop(scripts.remove(self.find_rule(rule)?)),
            RuleChange::Reload => {
                let script = &mut scripts[self.find_rule(rule)?];
                *script = Script::find(
                    Kind::Rule,
                    if script.name() == rule {
                        script.origin()
                    } else {
                        rule
                    },
                )?;
            }
        }
        // An expert or a policy that could not play on is a reason to refuse, and `expert` is
        // trained now.
        let rulebook = self.rulebook.with_scripts(scripts)?;
        for player in self.setup().players() {
            player.expert_for(&rulebook)?;
            player
                .as_policy()
                .map(|_| player.bot(&rulebook))
                .transpose()?;
        }
        self.record(Entry::Rules(rulebook))
    }

    pub fn add_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        self.change_rule(RuleChange::Add, name_or_file)
    }

    pub fn remove_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        self.change_rule(RuleChange::Remove, name_or_file)
    }

    pub fn reload_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        self.change_rule(RuleChange::Reload, name_or_file)
    }

    fn find_rule(&self, name_or_file: &str) -> Result<usize> {
        let names = self.rulebook.scripts.iter().map(|script| script.name());
        let stem = Script::name_of(name_or_file);
        let found = names
            .clone()
            .position(|name| name == name_or_file || name == stem);
        let found = found.or_else(|| {
            names
                .clone()
                .position(|name| name.to_lowercase() == stem.to_lowercase())
        });
        found.ok_or_else(|| {
            Error::of(
                Fault::Usage,
                Unknown::new(phrase!("rule in play"), &stem, names),
            )
        })
    }

    pub(super) fn set_rules(&mut self, scripts: Vec<Arc<Script>>) -> Result<Vec<Event>> {
        self.record(Entry::Rules(self.rulebook.with_scripts(scripts)?))
    }
}
