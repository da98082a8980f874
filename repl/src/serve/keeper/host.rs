//! The lines that the host types while the table is served.

use std::ops::ControlFlow;

use europoly_core::internal::interrupt;
use europoly_core::internal::lua::Script;
use europoly_core::internal::session::{FrozenSession, Waiting, typed_moves};
use europoly_core::internal::text::printable;
use europoly_core::internal::words::{CommandWord, Word};
use europoly_core::{Error, Fault, Result, tr};

use super::Keeper;
use crate::language::print_error;
use crate::play::{AfterLine, Line, rule_change};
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
                self.advice_on(&error).into_iter().try_for_each(say)?;
            }
        }
        self.console.read_line();
        Ok(ControlFlow::Continue(()))
    }

    fn execute(&mut self, line: &str) -> Result<AfterLine> {
        let game = self.session().game();
        if let Some(command) = LinkCommand::of(line)
            && !typed_moves::is_full_answer(game, line)
        {
            command.run(&self.hub, game)?;
            return Ok(AfterLine::Read);
        }
        let parsed = self.interpreter.parse(line);
        if matches!(parsed, Line::Enter) && self.take_enter()? {
            return Ok(AfterLine::Read);
        }

        let before = self.session().freeze();
        let outcome = self.interpreter.execute(line);
        self.tell_the_screens(&parsed, &before, outcome.as_ref().err())?;
        let after = outcome?;

        if let Line::Command(CommandWord::Help, "") = parsed {
            self.interpreter
                .show(LinkCommand::help(self.hub.language))?;
        }
        let game = self.session().game();
        if !game.human_seats().eq(before.game().human_seats()) {
            say(links_in_words(&self.hub, game))?;
        }
        let is_only_a_throw = self.session().view(None).can_roll();
        if after == AfterLine::Ask && !is_only_a_throw {
            self.interpreter.ask(self.console.is_terminal)?;
        }
        Ok(after)
    }

    /// Publishes what came of a line, which was typed when the session stood as `before`.
    fn tell_the_screens(
        &mut self,
        line: &Line,
        before: &FrozenSession,
        error: Option<&Error>,
    ) -> Result<()> {
        let has_changed = !self.session().freeze().is_unchanged_since(before);
        match error {
            None if has_changed => {
                let is_undo = matches!(line, Line::Command(CommandWord::Undo, _));
                let would_play_again = is_undo && self.session().can_play_on();
                self.status.hold = would_play_again.then_some(Hold::Pause);
            }
            Some(error) if has_changed || (plays_on(line) && is_failure(error)) => {
                self.hold_for(error)
            }
            _ => {}
        }
        if let Line::Command(word, rest) = *line
            && (error.is_none() || has_changed)
        {
            self.announce_command(word, rest);
        }
        if has_changed {
            self.note_play();
        }
        // A move that the host types is a move like any other, and leaves sealed answers fresh.
        if has_changed && !plays_on(line) {
            self.invalidate_views();
            self.last_complaint.clear();
        }
        self.publish()
    }

    /// A bare Enter lets a held game go on. It throws for nobody who has a screen of their own, since
    /// it is so easily pressed. Returns whether nothing more is to be done.
    fn take_enter(&mut self) -> Result<bool> {
        if self.status.hold.take().is_some() {
            self.publish()?;
            return Ok(true);
        }
        let language = self.hub.language;
        let session = self.session();
        match session.view(None).waiting() {
            Waiting::Chance(seat) | Waiting::Actions(seat)
                if self.hub.is_taken(Some(seat)) && !session.game().manual =>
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

/// Whether the line makes moves, rather than changing the game from outside or only looking at it.
fn plays_on(line: &Line) -> bool {
    use CommandWord::{Auto, Next, Roll};
    matches!(
        line,
        Line::Enter | Line::Move(_) | Line::Command(Auto | Next | Roll, _)
    )
}

fn is_failure(error: &Error) -> bool {
    matches!(
        error.fault(),
        Fault::Script | Fault::Callback | Fault::Interrupted
    )
}
