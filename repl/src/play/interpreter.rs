//! Carrying out the lines that people type. Whoever is at the keyboard is the session's host.

use std::path::PathBuf;

use europoly_core::internal::game::Game;
use europoly_core::internal::interrupt;
use europoly_core::internal::narration::Message;
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::session::{
    Actor, Command, HostCommand, PlayerCommand, SeatView, Session, Subscriber, Waiting, typed_moves,
};
use europoly_core::internal::words::CommandWord;
use europoly_core::{Error, Result, tr, tr_styled};

use super::autosave::Autosave;
use super::line::{Line, Takes, path, rule_change, usage};
use super::privacy::show_until_key;
use super::question;
use super::screen::{Relay, Screen};
use crate::render::{draw_in_colour, message_to_ansi};
use crate::review;
use crate::terminal::{say, share_done, terminal_width, wrap};

/// What the loop does after a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AfterLine {
    Read,
    /// Says what the game now waits for, and then reads.
    Ask,
    Quit,
}

pub struct Interpreter {
    pub session: Session,
    screen: Screen,
}

/// Whose knowledge the terminal shows: that of the one person who plays at it, or else everyone's.
pub fn screen_viewer(session: &Session) -> Option<Seat> {
    if session.has_own_screens() {
        return None;
    }
    session.game().only_human()
}

pub fn screen_view(session: &Session) -> SeatView<'_> {
    session.view(screen_viewer(session))
}

impl Interpreter {
    pub fn new(session: Session, autosave: Autosave) -> Self {
        Self {
            screen: Screen {
                language: session.language(),
                autosave,
            },
            session,
        }
    }

    /// Introduces the game, and plays a new one up to the first person's turn.
    pub fn open(&mut self, at_terminal: bool) -> Result<()> {
        if at_terminal {
            self.show_board()?;
            say("")?;
        }
        self.show(self.session.introduction())?;
        if at_terminal {
            self.show(vec![Message::Sentence(tr_styled!(
                self.session.language(),
                "opening_help"
            ))])?;
        }
        self.apply(HostCommand::Start)?;
        Ok(())
    }

    /// Says what the game waits for.
    pub fn ask(&mut self, at_terminal: bool) -> Result<()> {
        self.show(question::ask(&self.session, at_terminal)?)
    }

    pub fn close(self, at_terminal: bool) -> Result<Game> {
        let Screen {
            language,
            mut autosave,
        } = self.screen;
        let game = self.session.into_game();
        autosave.close(&game);
        if at_terminal && autosave.is_current() && game.position().ending().is_none() {
            say(wrap(&tr!(language, "leaving"), 2))?;
        }
        Ok(game)
    }

    pub fn parse<'a>(&self, line: &'a str) -> Line<'a> {
        // A house rule's choice keeps its name, even if that is a command's in some language.
        if typed_moves::is_full_answer(self.session.game(), line) {
            return Line::Move(line);
        }
        Line::of(line)
    }

    pub fn execute(&mut self, line: &str) -> Result<AfterLine> {
        match self.parse(line) {
            Line::Enter if self.needs_typed_move() => Ok(AfterLine::Ask),
            Line::Enter => self.apply(HostCommand::Next),
            Line::Move(text) => self.apply(PlayerCommand::Type(text.into())),
            Line::Command(word, rest) if !Takes::of(word).fits(rest) => {
                Err(Error::usage(usage(word, self.session.language())))
            }
            Line::Command(word, rest) => self.run(word, rest, line),
        }
    }

    /// Whether a bare Enter can do no more than repeat the question.
    fn needs_typed_move(&self) -> bool {
        match self.view().waiting() {
            Waiting::Nothing | Waiting::Decision(_) => true,
            waiting => waiting.is_for_dice() && self.session.game().manual,
        }
    }

    /// `rest` is what follows the command's word.
    fn run(&mut self, word: CommandWord, rest: &str, line: &str) -> Result<AfterLine> {
        match word {
            CommandWord::Quit => return Ok(AfterLine::Quit),
            // It is passed on as typed, so that a refusal can quote it.
            CommandWord::Roll => return self.apply(PlayerCommand::Type(line.into())),
            CommandWord::Next => return self.apply(HostCommand::Next),
            CommandWord::Auto => {
                return self.apply(HostCommand::Auto {
                    turns: rest.parse().ok(),
                });
            }
            CommandWord::Undo => return self.apply(HostCommand::Undo),
            CommandWord::Redo => return self.apply(HostCommand::Redo),
            CommandWord::New => return self.apply(HostCommand::New),
            CommandWord::Save => return self.apply(HostCommand::Save(path(rest))),
            CommandWord::Load => return self.apply(HostCommand::Load(path(rest))),
            CommandWord::Lua => return self.apply(HostCommand::Lua(rest.into())),
            CommandWord::Rule => {
                let (change, rule) = rule_change(rest, self.session.language())?;
                return self.apply(HostCommand::Rule { change, rule });
            }
            CommandWord::Board => self.show_board()?,
            CommandWord::State => say(self.view().state()?)?,
            CommandWord::Log => self.show(self.view().log(rest.parse().ok())?)?,
            CommandWord::Help => self.show(self.view().help(rest)?)?,
            CommandWord::Hint => self.show_hint()?,
            CommandWord::Secret => self.show_secrets()?,
            CommandWord::Review => self.show_review()?,
        }
        Ok(AfterLine::Read)
    }

    fn apply(&mut self, command: impl Into<Command>) -> Result<AfterLine> {
        let host = Actor::Host {
            viewer: screen_viewer(&self.session),
        };
        let changed = self
            .session
            .apply_streaming(host, command.into(), &mut self.screen)?;
        Ok(if changed {
            AfterLine::Ask
        } else {
            AfterLine::Read
        })
    }

    /// Carries out a command that came from elsewhere, and returns the lines that it would print.
    /// See [`Relay::meanwhile`].
    pub fn apply_unprinted(
        &mut self,
        actor: Actor,
        command: Command,
        meanwhile: &mut dyn FnMut(&Session),
    ) -> (Vec<String>, Result<bool>) {
        let begins_a_game = matches!(
            command,
            Command::Host(HostCommand::Start | HostCommand::New)
        );
        let mut relay = Relay {
            screen: &mut self.screen,
            lines: Vec::new(),
            meanwhile,
            interrupted_at: None,
        };
        let changed = self.session.apply_streaming(actor, command, &mut relay);
        // The session reports no progress for the bots' opening moves, but screens are shown them.
        if begins_a_game {
            relay.on_progress(self.session.game());
        }
        (relay.lines, changed)
    }

    /// The lines that [`Interpreter::ask`] would print at a terminal.
    pub fn question_unprinted(&self) -> Vec<String> {
        let edition = &self.session.game().ruleset().edition;
        let messages = question::ask(&self.session, true).unwrap_or_default();
        messages
            .iter()
            .map(|message| message_to_ansi(message, edition))
            .collect()
    }

    /// From now on the game counts as one that people play; see [`Autosave::set_wanted`].
    pub fn keep_as_wanted(&mut self) {
        self.screen.autosave.set_wanted(true);
        self.screen.on_progress(self.session.game());
    }

    /// [`Autosave::table_file`], if the game is saved as it stands. A game that has had no change yet
    /// is saved for this.
    pub fn table_file(&mut self) -> Option<PathBuf> {
        if !self.screen.autosave.is_current() {
            self.screen.on_progress(self.session.game());
        }
        let autosave = &self.screen.autosave;
        if !autosave.is_current() {
            return None;
        }
        autosave.table_file()
    }

    fn view(&self) -> SeatView<'_> {
        screen_view(&self.session)
    }

    /// A hint on a decision is for the player who must make it.
    fn show_hint(&mut self) -> Result<()> {
        let game = self.session.game();
        let decider = game.position().step().decider();
        let hint = self.session.view(decider.or(game.only_human())).hint()?;
        let may_tell_a_secret =
            game.has_something_hidden() || game.position().is_sealed(game.ruleset());
        if decider.is_some() && may_tell_a_secret {
            return self.show_privately(hint);
        }
        self.show(hint)
    }

    /// Where several people share the screen, `secret` is for the one who is to move.
    fn show_secrets(&mut self) -> Result<()> {
        let game = self.session.game();
        let mover = game.position().step().seat();
        let human_mover = mover.filter(|&seat| game.is_human(seat));
        let secrets = self
            .session
            .view(game.only_human().or(human_mover))
            .secrets()?;
        if human_mover.is_some() {
            return self.show_privately(secrets);
        }
        self.show(secrets)
    }

    /// Where several people share the screen, the messages are cleared at a key.
    fn show_privately(&mut self, messages: Vec<Message>) -> Result<()> {
        if !self.view().has_several_humans() || self.session.has_own_screens() {
            return self.show(messages);
        }
        let edition = &self.session.game().ruleset().edition;
        let lines = messages
            .iter()
            .map(|message| message_to_ansi(message, edition));
        show_until_key(&Vec::from_iter(lines).join("\n"), self.session.language())
    }

    pub fn show(&mut self, messages: Vec<Message>) -> Result<()> {
        for message in messages {
            interrupt::poll()?;
            self.screen.on_message(self.session.game(), message)?;
        }
        Ok(())
    }

    fn show_board(&self) -> Result<()> {
        say(draw_in_colour(
            self.view().board(),
            self.session.language(),
            terminal_width(),
        )?)
    }

    fn show_review(&self) -> Result<()> {
        let review = self.session.review(&mut share_done())?;
        say(review::text(
            self.session.game(),
            &review,
            self.session.language(),
        )?)
    }
}
