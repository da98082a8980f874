//! Changes to a game other than moves. Each is undone and saved like one.

use std::sync::Arc;

use super::{Entry, Game};
use crate::engine::Event;
use crate::lua::{Console, Kind, Script};
use crate::suggest::unknown;
use crate::{Error, Result};

impl Game {
    /// R14: the agreed minutes have run out, so the round under way is the last. False if it already was.
    pub fn call_time(&mut self) -> Result<bool> {
        let position = self.position();
        let settled = position.ending().is_some() || position.is_timed() && position.round() == position.last_round();
        if settled { Ok(false) } else { self.record(Entry::TimeUp).map(|_| true) }
    }

    /// Runs Lua against the game, and returns what it printed and what came of its effects.
    /// `console` keeps the user's globals for as long as the house rules stay the same.
    pub fn evaluate(&mut self, console: &mut Option<Console>, code: &str) -> Result<(Vec<String>, Vec<Event>)> {
        let console = match console.take().filter(|kept| Arc::ptr_eq(&kept.rulebook, &self.rulebook)) {
            Some(kept) => console.insert(kept),
            None => console.insert(Console::new(&self.rulebook)?),
        };
        let (lines, asked) = console.evaluate(code, self.run.state.view(), self.run.luck())?;
        let events = asked.map(|asked| self.record(Entry::Lua(Arc::new(asked)))).transpose()?;
        Ok((lines, events.unwrap_or_default()))
    }

    /// Adds a house rule after the others.
    pub fn add_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        self.change_rules([&self.rulebook.scripts[..], &[Script::find(Kind::Rule, name_or_file)?]].concat())
    }

    pub fn remove_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        let mut scripts = self.rulebook.scripts.clone();
        scripts.remove(self.find_rule(name_or_file)?);
        self.change_rules(scripts)
    }

    /// Reads a rule again, from where it came or from the file given. Its variables keep their values.
    pub fn reload_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
        let mut scripts = self.rulebook.scripts.clone();
        let script = &mut scripts[self.find_rule(name_or_file)?];
        *script = Script::find(Kind::Rule, if script.name() == name_or_file { script.origin() } else { name_or_file })?;
        self.change_rules(scripts)
    }

    fn find_rule(&self, name_or_file: &str) -> Result<usize> {
        let (names, stem) = (self.rulebook.scripts.iter().map(|script| script.name()), Script::name_of(name_or_file));
        let found = names.clone().position(|name| name == name_or_file || name == stem);
        let found = found.or_else(|| names.clone().position(|name| name.to_lowercase() == stem.to_lowercase()));
        found.ok_or_else(|| Error::usage(unknown("rule in play", &stem, names)))
    }

    pub(super) fn change_rules(&mut self, scripts: Vec<Arc<Script>>) -> Result<Vec<Event>> {
        self.record(Entry::Rules(self.rulebook.with_scripts(scripts)?))
    }
}
