//! Where lines come from: a line editor at a terminal, or a pipe.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, IsTerminal, Write, stdin, stdout};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, Sender};

use anstream::ColorChoice;
use anstream::adapter::strip_str;
use europoly_core::internal::interrupt;
use europoly_core::internal::lua::Console;
use europoly_core::internal::session::Session;
use europoly_core::internal::text;
use europoly_core::internal::words::CommandWord;
use europoly_core::{Error, Fault, Result};
use rustyline::config::Configurer;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{ColorMode, CompletionType, Config, Editor};

use super::complete::Vocabulary;
use super::interpreter::screen_view;
use super::line::Line;
use super::privacy::{hide_typing, is_plain_terminal};
use super::question;

use crate::language::explain;
use crate::terminal::say;
use europoly_core::internal::narration::Language;
use europoly_core::tr;

const PIPE: &str = "standard input";
const MAX_LUA_LINES: usize = 1000;

pub enum Input {
    Keyboard(Box<Keyboard>),
    /// A person types, but the output goes to a file or a pipe, where an editor's escape codes do
    /// not belong.
    Logged(Pipe),
    Pipe(Pipe),
}

pub struct Keyboard {
    editor: Editor<Vocabulary, FileHistory>,
    history: Option<PathBuf>,
    /// The rest of a paste.
    pasted: VecDeque<String>,
}

/// Read on a thread of its own, so that Ctrl-C is noticed while the pipe is silent.
pub struct Pipe {
    request: Sender<()>,
    lines: Receiver<Result<(usize, String)>>,
    /// Of the line on which the last command began.
    number: usize,
    /// Whether a line has been asked for and has not come.
    asked: bool,
}

impl Input {
    pub fn open() -> Result<Self> {
        let at_terminal = stdin().is_terminal();
        let colours = if at_terminal {
            ColorChoice::Auto
        } else {
            ColorChoice::Never
        };
        colours.write_global();
        Ok(match (at_terminal, stdout().is_terminal()) {
            (true, true) => Self::Keyboard(Box::new(Keyboard::open()?)),
            (true, false) => Self::Logged(Pipe::open(typed_lines())),
            (false, _) => Self::Pipe(Pipe::open(text::lines(stdin(), PIPE))),
        })
    }

    pub fn is_terminal(&self) -> bool {
        !matches!(self, Self::Pipe(_))
    }

    /// Whether the terminal itself shows what is typed, rather than the line editor.
    fn leaves_echo_on(&self) -> bool {
        match self {
            Self::Keyboard(_) => is_plain_terminal(),
            Self::Logged(_) => true,
            Self::Pipe(_) => false,
        }
    }

    /// Names the piped line that was at fault.
    pub fn locate(&self, error: Error, language: Language) -> Error {
        match (self, error.fault()) {
            (_, Fault::Interrupted) => error,
            (
                Self::Pipe(Pipe {
                    number: number @ 1..,
                    ..
                }),
                _,
            ) => Error::new(
                Fault::File,
                tr!(language, "at_line", number, why = explain(&error, language)),
            ),
            _ => error,
        }
    }

    /// The next command, which for Lua may be several lines; none at the end.
    pub fn read(&mut self, session: &Session) -> Result<Option<String>> {
        let cue = Cue {
            session,
            is_served: false,
            is_unseen: is_typed_unseen(session),
        };
        self.read_for(&cue)
    }

    /// [`Input::read`] for the host of a served table. The prompt stays true while others play on.
    pub fn read_as_host(&mut self, session: &Session) -> Result<Option<String>> {
        let cue = Cue {
            session,
            is_served: true,
            is_unseen: false,
        };
        self.read_for(&cue)
    }

    fn read_for(&mut self, cue: &Cue) -> Result<Option<String>> {
        let language = cue.session.language();
        let unfinished = |line: &str| matches!(Line::of(line), Line::Command(CommandWord::Lua, code) if Console::is_unfinished(code));
        let mut _until_read = None;
        if self.leaves_echo_on() && cue.is_unseen {
            _until_read = hide_typing(language)?;
        }
        let mut command = String::new();
        loop {
            let first = command.is_empty();
            let line = match self {
                Self::Pipe(pipe) => pipe.read(first)?,
                Self::Logged(pipe) => {
                    let mut out = anstream::stdout();
                    let shown = write!(out, "{}", cue.prompt(first)).and_then(|()| out.flush());
                    match shown
                        .map_err(|error| Error::io("standard output", &error))
                        .and_then(|()| pipe.read(first))
                    {
                        Err(error) if error.fault() == Fault::Interrupted => {
                            command.clear();
                            say("")?;
                            continue;
                        }
                        line => say("").and(line)?,
                    }
                }
                Self::Keyboard(keyboard) => match keyboard.read(cue, first) {
                    Ok(line) => Some(line),
                    Err(ReadlineError::Eof) if first => None,
                    Err(ReadlineError::Eof | ReadlineError::Interrupted) => {
                        command.clear();
                        continue;
                    }
                    Err(ReadlineError::Io(error))
                        if error.kind() == std::io::ErrorKind::InvalidData =>
                    {
                        continue;
                    }
                    Err(ReadlineError::Io(error)) => return Err(Error::io("the terminal", &error)),
                    #[cfg(unix)]
                    Err(ReadlineError::Errno(number)) => {
                        return Err(Error::io("the terminal", &number.into()));
                    }
                    Err(error) => {
                        return Err(Error::new(Fault::File, format!("the terminal: {error}")));
                    }
                },
            };
            match line {
                None if first => return Ok(None),
                Some(line) if first && line.trim_start().starts_with('#') => continue,
                Some(line) if first && line.trim().is_empty() && !self.is_terminal() => continue,
                Some(line) if command.lines().count() < MAX_LUA_LINES => {
                    command.extend([&line, "\n"])
                }
                _ => {
                    return Err(self.locate(
                        Error::new(Fault::Script, tr!(language, "unfinished_lua")),
                        language,
                    ));
                }
            }
            if !unfinished(&command) {
                return Ok(Some(command));
            }
        }
    }
}

/// A pipe's reader would wait for three bytes, to tell the encoding, and a bare Enter is one.
fn typed_lines() -> impl Iterator<Item = Result<(usize, String)>> {
    let lines = BufReader::new(stdin())
        .split(b'\n')
        .map(|line| line.map_err(|error| Error::io(PIPE, &error)));
    lines.map(|line| Ok((0, String::from_utf8_lossy(&line?).into())))
}

/// Whether the next line is to be kept from the other people at the screen.
fn is_typed_unseen(session: &Session) -> bool {
    let game = session.game();
    session.view(None).has_several_humans() && game.position().is_sealed(game.ruleset())
}

pub fn is_in_colour() -> bool {
    anstream::AutoStream::choice(&stdout()) != ColorChoice::Never
}

/// How a command is asked for.
struct Cue<'a> {
    session: &'a Session,
    is_served: bool,
    is_unseen: bool,
}

impl Cue<'_> {
    fn prompt(&self, is_first_line: bool) -> String {
        match (is_first_line, self.is_served) {
            (false, _) => "...> ".into(),
            (true, false) => question::prompt(self.session),
            (true, true) => format!("{}> ", tr!(self.session.language(), "serve_prompt")),
        }
    }

    fn vocabulary(&self) -> Vocabulary {
        if self.is_unseen {
            return Vocabulary::unseen();
        }
        let vocabulary = Vocabulary::of(screen_view(self.session));
        if self.is_served {
            vocabulary.with_link_commands(self.session.language())
        } else {
            vocabulary
        }
    }
}

impl Keyboard {
    fn open() -> Result<Self> {
        let config = Config::builder()
            .auto_add_history(true)
            .completion_type(CompletionType::List)
            .max_history_size(1000);
        let editor = config.and_then(|config| Editor::with_config(config.build()));
        let mut editor =
            editor.map_err(|error| Error::new(Fault::File, format!("the terminal: {error}")))?;
        // History is a convenience: a game goes on without it.
        let history = europoly_core::internal::home::folder()
            .ok()
            .map(|folder| folder.join("history"));
        if let Some(file) = &history {
            editor.load_history(file).ok();
        }
        Ok(Self {
            editor,
            history,
            pasted: VecDeque::new(),
        })
    }

    fn read(&mut self, cue: &Cue, first: bool) -> Result<String, ReadlineError> {
        if self.pasted.is_empty() {
            let styled = cue.prompt(first);
            let plain = strip_str(&styled).to_string();
            let unseen = cue.is_unseen;
            self.editor.set_helper(Some(cue.vocabulary()));
            self.editor.set_auto_add_history(!unseen);
            self.editor.set_color_mode(if unseen {
                ColorMode::Forced
            } else {
                ColorMode::Enabled
            });
            // The cursor would give away the number of digits.
            let _until_read = (unseen && !is_plain_terminal())
                .then(|| self.editor.set_cursor_visibility(false))
                .transpose()?;
            let typed = self
                .editor
                .readline(&(&plain, if is_in_colour() { &styled } else { &plain }))?;
            if let Some(file) = &self.history {
                self.editor.append_history(file).ok();
            }
            self.pasted.extend(typed.lines().map(String::from));
            // A Ctrl-C that came too late for the last command is not meant for this one.
            interrupt::poll().ok();
        }
        Ok(self.pasted.pop_front().unwrap_or_default())
    }
}

impl Pipe {
    fn open(source: impl Iterator<Item = Result<(usize, String)>> + Send + 'static) -> Self {
        let (request, requests) = mpsc::channel();
        let (sender, lines) = mpsc::channel();
        std::thread::spawn(move || {
            requests
                .iter()
                .zip(source)
                .try_for_each(|((), line)| sender.send(line))
        });
        Self {
            request,
            lines,
            number: 0,
            asked: false,
        }
    }

    fn read(&mut self, first: bool) -> Result<Option<String>> {
        if !self.asked {
            self.request.send(()).ok();
            self.asked = true;
        }
        let received = interrupt::receive(&self.lines)?;
        self.asked = false;
        let Some((number, line)) = received.transpose()? else {
            return Ok(None);
        };
        if first {
            self.number = number;
        }
        Ok(Some(line))
    }
}
