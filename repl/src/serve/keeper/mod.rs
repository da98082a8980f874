//! The loop that owns the session: it carries out each call, saves the game, and publishes the result.

mod host;
mod publish;
mod wishes;

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::mpsc::Receiver;
use std::time::{Duration, Instant};

use europoly_core::internal::game::Game;
use europoly_core::internal::interrupt;
use europoly_core::internal::session::{Actor, Chronicle, Command, HostCommand, Session};
use europoly_core::{Error, Fault, Result, tr};

use super::console::HostConsole;
use super::hub::{Hub, KeeperCall};
use super::moment::{Hold, TableStatus};
use super::rejection::Rejection;
use crate::language::{error_line, print_error};
use crate::play::{Interpreter, advice_on};
use crate::terminal::{say, wrap};

/// The pause between the turns of bots that play alone, which is about what a screen takes to show one.
const BOTS_PACE: Duration = Duration::from_millis(2000);
/// How often the loop looks for Ctrl-C.
const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The terminal shows what the whole table knows.
const HOST: Actor = Actor::Host { viewer: None };

pub struct Keeper {
    hub: Arc<Hub>,
    console: HostConsole,
    interpreter: Interpreter,
    chronicle: Chronicle,
    status: TableStatus,
    published_at: Instant,
    /// Whether bots that play alone are to go on without pausing.
    is_hurried: bool,
    /// Whether its game joins people's own among the autosaves, once it is played.
    is_for_people: bool,
    /// The last failure of a rule's label or question, which is told to the host only once.
    last_complaint: String,
}

impl Keeper {
    pub fn new(
        hub: Arc<Hub>,
        console: HostConsole,
        interpreter: Interpreter,
        is_for_people: bool,
    ) -> Result<Self> {
        let at_offset = hub.with_record(|record| record.at_offset);
        Ok(Self {
            chronicle: Chronicle::new(interpreter.session.game())?,
            status: TableStatus::new(interpreter.session.freeze(), at_offset),
            hub,
            console,
            interpreter,
            published_at: Instant::now(),
            is_hurried: false,
            is_for_people,
            last_complaint: String::new(),
        })
    }

    /// Serves until the host leaves, and returns the game as it then stands.
    pub fn run(mut self, calls: &Receiver<KeeperCall>) -> Result<Game> {
        let served = self.open().and_then(|()| self.take_calls(calls));
        let game = self.interpreter.close(false)?;
        if self.console.is_terminal && self.status.is_saved {
            say(wrap(&tr!(self.hub.language, "serve_leaving"), 2))?;
        }
        match served {
            // Ctrl-C is the usual way to end.
            Err(error) if error.fault() != Fault::Interrupted => Err(error),
            _ => Ok(game),
        }
    }

    fn open(&mut self) -> Result<()> {
        self.restore_early_answers();
        // A resumed game may have been cut off in the middle of the bots' moves.
        let session = self.session();
        let was_cut_off =
            session.game().history_len() > 0 && session.can_play_on() && !session.is_only_watched();
        self.relay(
            HOST,
            if was_cut_off {
                HostCommand::PlayOn
            } else {
                HostCommand::Start
            },
        )?;
        self.console.read_line();
        Ok(())
    }

    fn restore_early_answers(&mut self) {
        let record = self.hub.with_record(Clone::clone);
        if record.asked_at != *self.status.current_ats().start() {
            return;
        }
        let session = &mut self.interpreter.session;
        for (number, answer) in record.early_answers {
            // An answer that the game has taken since is refused, and rightly.
            if let Ok(seat) = session.game().ruleset().seat(number) {
                session.keep_early_answer(seat, &answer).ok();
            }
        }
    }

    fn take_calls(&mut self, calls: &Receiver<KeeperCall>) -> Result<()> {
        loop {
            if !self.console.has_editor {
                interrupt::poll()?;
            }
            let patience = if self.are_bots_due() {
                self.relay(HOST, HostCommand::PlayOn)?;
                Duration::ZERO
            } else {
                POLL_INTERVAL
            };
            if let Ok(call) = calls.recv_timeout(patience)
                && self.take(call)?.is_break()
            {
                return Ok(());
            }
        }
    }

    fn take(&mut self, call: KeeperCall) -> Result<ControlFlow<()>> {
        match call {
            KeeperCall::Line(Some(line)) => return self.take_line(&line),
            // The end of a pipe is no reason to stop.
            KeeperCall::Line(None) if self.console.is_terminal => {
                return Ok(ControlFlow::Break(()));
            }
            KeeperCall::Line(None) => {}
            // Its sender has given up waiting, and would be surprised to find it played.
            KeeperCall::FromScreen { answer, .. } if answer.is_closed() => {}
            KeeperCall::FromScreen {
                viewer,
                wish,
                language,
                answer,
            } => {
                let outcome = match self.approve(viewer, wish, language) {
                    Ok((actor, command)) => self
                        .relay(actor, command)?
                        .map(|error| Rejection::of(&error, language)),
                    Err(rejection) => Some(rejection),
                };
                answer.send(outcome.map_or(Ok(()), Err)).ok();
            }
            KeeperCall::Complaint(error) if error.to_string() == self.last_complaint => {}
            KeeperCall::Complaint(error) => {
                self.last_complaint = error.to_string();
                self.complain(&error);
            }
        }
        Ok(ControlFlow::Continue(()))
    }

    fn session(&self) -> &Session {
        &self.interpreter.session
    }

    /// Bots that play alone keep a pace for those who watch. If no person was ever seated, they wait
    /// for the table to be opened.
    fn are_bots_due(&self) -> bool {
        let session = self.session();
        if self.status.hold.is_some() || !session.can_play_on() {
            return false;
        }
        if !session.is_only_watched() || self.is_hurried {
            return true;
        }
        let has_paused = self.published_at.elapsed() >= BOTS_PACE;
        if session.game().human_seats().next().is_some() {
            has_paused || !self.hub.is_watched()
        } else {
            has_paused && self.hub.is_taken(None)
        }
    }

    /// Carries out a command that the host did not type. It returns the command's error if nothing
    /// came of the command, and fails only if the table must close.
    fn relay(&mut self, actor: Actor, command: impl Into<Command>) -> Result<Option<Error>> {
        let before = self.session().freeze();
        let command = command.into();
        let is_new_game = matches!(command, Command::Host(HostCommand::New));
        if !matches!(command, Command::Host(HostCommand::Start)) {
            self.note_play();
        }
        let is_a_persons = actor != HOST;
        // A person's move is shown at once, and does not wait for the bots that follow it.
        let mut meanwhile = |session: &Session| {
            if is_a_persons {
                publish::show(session, &mut self.chronicle, &mut self.status, &self.hub).ok();
            }
        };
        let (lines, outcome) = self
            .interpreter
            .apply_unprinted(actor, command, &mut meanwhile);
        self.console.tell(lines);
        if let Err(error) = &outcome
            && !(is_a_persons && error.fault() == Fault::Move)
        {
            self.hold_for(error);
            self.complain(error);
        }
        if is_new_game {
            self.invalidate_views();
        }
        self.publish()?;
        self.tell_what_the_host_must_do();
        match outcome {
            Err(error) if self.must_close_at(&error) => Err(error),
            Err(error) if self.status.session.is_unchanged_since(&before) => Ok(Some(error)),
            _ => Ok(None),
        }
    }

    fn tell_what_the_host_must_do(&mut self) {
        let game = self.session().game();
        let needs_dice = game.manual && game.position().step().is_chance();
        if self.console.is_terminal && (needs_dice || game.position().ending().is_some()) {
            let lines = self.interpreter.question_unprinted();
            self.console.tell(lines);
        }
    }

    /// With nobody at a prompt, Ctrl-C ends the table, and a policy's exception goes to its caller.
    fn must_close_at(&self, error: &Error) -> bool {
        !self.console.has_editor && matches!(error.fault(), Fault::Interrupted | Fault::Callback)
    }

    fn hold_for(&mut self, error: &Error) {
        self.status.hold = match error.fault() {
            Fault::Interrupted => self.session().can_play_on().then_some(Hold::Pause),
            _ => Some(Hold::Failure(error.clone())),
        };
    }

    /// What the host can do about `error`.
    fn advice_on(&self, error: &Error) -> Vec<String> {
        let is_held = matches!(self.status.hold, Some(Hold::Failure(_)));
        let retry = is_held.then(|| tr!(self.hub.language, "serve_retry"));
        advice_on(error, self.session())
            .into_iter()
            .chain(retry)
            .collect()
    }

    fn complain(&self, error: &Error) {
        let language = self.hub.language;
        if error.fault() == Fault::Interrupted {
            return;
        }
        if self.console.has_editor {
            let mut lines = vec![error_line(error, language)];
            lines.extend(self.advice_on(error));
            self.console.tell(lines);
        } else {
            print_error(error, language);
        }
    }
}
