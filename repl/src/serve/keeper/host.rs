//! The lines that the host types while the table is served.

use std::ops::ControlFlow;

use europoly_core::internal::interrupt;
use europoly_core::internal::lua::Script;
use europoly_core::internal::session::{Waiting, typed_moves};
use europoly_core::internal::text::printable;
use europoly_core::internal::words::{CommandWord, Word};
use europoly_core::{Error, Fault, Result, tr};

use super::Keeper;
use crate::language::print_error;
use crate::play::{AfterLine, Line, advice_on, rule_change};
use crate::serve::links::{LinkCommand, links_in_words};
use crate::serve::moment::Hold;
use crate::terminal::{say, wrap};

impl Keeper {
    pub(super) fn take_line(&mut self, line: &str) -> Result<ControlFlow<()>> {
        // A Ctrl-C from before the line is not meant for it.
        if self.console.has_editor {
            interrupt::poll().ok();
        }
        match self.execute(line) {
            Ok(AfterLine::Quit) => return Ok(ControlFlow::Break(())),
            Ok(_) => {}
            Err(error) if self.must_close_at(&error) => return Err(error),
            Err(error) if error.fault() == Fault::Interrupted => {
                say(tr!(self.hub.language, "stopped"))?
            }
            Err(error) => {
                print_error(&error, self.hub.language);
                advice_on(&error, self.session()).map_or(Ok(()), say)?;
            }
        }
        self.console.read_line();
        Ok(ControlFlow::Continue(()))
    }

    fn execute(&mut self, line: &str) -> Result<AfterLine> {
        let is_answer = typed_moves::is_full_answer(self.session().game(), line);
        let parsed = match LinkCommand::of(line) {
            _ if is_answer => Line::Move(line),
            Some(command) => {
                command.run(&self.hub, self.session().game())?;
                return Ok(AfterLine::Read);
            }
            None => Line::of(line),
        };
        if let Line::Enter = parsed
            && self.take_enter()?
        {
            return Ok(AfterLine::Read);
        }

        let before = self.session().freeze();
        let outcome = self.interpreter.execute(line);
        let game = self.session().game();
        let has_changed = game.entries_since(before.game()) != Some(0)
            || self.session().freeze().early_answers() != before.early_answers();
        let has_other_people = !game.human_seats().eq(before.game().human_seats());
        let word = match parsed {
            Line::Command(word, _) => word,
            _ => CommandWord::Next,
        };

        let is_play = matches!(
            word,
            CommandWord::Next | CommandWord::Roll | CommandWord::Auto
        );
        match &outcome {
            Ok(_) if has_changed => {
                let would_play_again = word == CommandWord::Undo && self.session().can_play_on();
                self.status.hold = would_play_again.then_some(Hold::Pause);
            }
            Err(error) if has_changed || (is_play && is_failure(error)) => self.hold_for(error),
            _ => {}
        }
        if let Line::Command(word, rest) = parsed
            && (outcome.is_ok() || has_changed)
        {
            self.announce_command(word, rest);
        }
        // A move that the host types is a move like any other, and leaves sealed answers fresh.
        if has_changed && !is_play {
            self.leap();
            self.last_complaint.clear();
        }
        self.publish(word == CommandWord::New || !has_changed)?;

        let after = outcome?;
        if let Line::Command(CommandWord::Help, "") = parsed {
            self.interpreter
                .show(vec![LinkCommand::help(self.hub.language)])?;
        }
        if has_other_people {
            say(links_in_words(&self.hub, self.session().game()))?;
        }
        let is_only_a_throw = self.session().view(None).can_roll();
        if after == AfterLine::Ask && !is_only_a_throw {
            self.interpreter.ask(self.console.is_terminal)?;
        }
        Ok(after)
    }

    /// A bare Enter lets a held game go on. It throws for nobody who has a screen of their own, since
    /// it is so easily pressed. Returns whether nothing more is to be done.
    fn take_enter(&mut self) -> Result<bool> {
        if self.status.hold.take().is_some() {
            self.publish(true)?;
            return Ok(true);
        }
        let language = self.hub.language;
        let session = self.session();
        let has_screen = |seat| {
            self.hub
                .with_record(|record| record.ticket(Some(seat)).is_taken)
        };
        match session.view(None).waiting() {
            Waiting::Chance(seat) | Waiting::Actions(seat)
                if has_screen(seat) && !session.game().manual =>
            {
                let players = language.player_name(&session.game().ruleset().edition, seat);
                let next = language.spell(CommandWord::Next);
                say(wrap(&tr!(language, "serve_waiting", players, next), 2))?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Tells the screens what the host did, but not its code or its file.
    fn announce_command(&mut self, word: CommandWord, rest: &str) {
        use CommandWord::{Auto, Load, Lua, New, Redo, Rule, Save, Undo};
        match (word, rule_change(rest, self.hub.language)) {
            (Undo | Redo | Lua | Save | Load | New | Auto, _) => {
                self.announce(|language| tr!(language, &format!("notice_{}", word.word())));
            }
            (Rule, Ok((change, rule))) => {
                let key = format!("rule_{}", change.word());
                let name = printable(&Script::name_of(&rule));
                self.announce(|language| tr!(language, &key, rule = language.word(&name)));
            }
            _ => {}
        }
    }
}

fn is_failure(error: &Error) -> bool {
    matches!(
        error.fault(),
        Fault::Script | Fault::Callback | Fault::Interrupted
    )
}
