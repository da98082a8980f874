//! The host's terminal while a table is served. It is read on a thread of its own, and the game's news
//! is printed above the line that the host is typing.

use std::io::{Write, stdout};
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use anstream::adapter::strip_str;
use europoly_core::Fault;
use europoly_core::internal::interrupt::{self, Watcher};

use super::hub::{Hub, KeeperCall};
use crate::language::print_error;
use crate::play::{Input, is_in_colour, is_plain_terminal};
use crate::terminal::{WIDTH, say, terminal_width};

/// Escape codes that scroll if the cursor is on the last row, remember its place, and open an empty row
/// there. The row that was there moves down.
const OPEN_A_ROW: &str = "\x1bD\x1b[A\x1b7\r\x1b[L";
/// These take the cursor back to its place in the row that moved down.
const GO_BACK: &str = "\x1b8\x1b[B";

pub struct HostConsole {
    /// Whether a person is at a line editor. Ctrl-C then clears their line, and does not stop the table.
    pub has_editor: bool,
    pub is_terminal: bool,
    read_next: Sender<()>,
    news: Sender<String>,
}

impl HostConsole {
    /// It reads nothing before [`HostConsole::read_line`].
    pub fn open(mut input: Input, hub: Arc<Hub>) -> Self {
        let (read_next, requests) = mpsc::channel();
        let (news, to_print) = mpsc::channel::<String>();
        let console = Self {
            has_editor: matches!(input, Input::Keyboard(_)),
            is_terminal: input.is_terminal(),
            read_next,
            news,
        };
        // A terminal may stall, as after Ctrl-S, and must not hold the game up.
        let print = if console.has_editor && !is_plain_terminal() {
            print_above_the_cursor
        } else {
            |lines: String| drop(say(lines))
        };
        thread::spawn(move || to_print.iter().for_each(print));
        thread::spawn(move || {
            for () in requests {
                hub.calls
                    .send(KeeperCall::Line(read(&mut input, &hub)))
                    .ok();
            }
        });
        console
    }

    /// Has one more line read, which comes as a [`KeeperCall::Line`].
    pub fn read_line(&self) {
        self.read_next.send(()).ok();
    }

    /// Tells a person at the terminal what happened at the screens. A pipe is told nothing, since
    /// nobody may be reading it.
    pub fn tell(&self, lines: Vec<String>) {
        if self.is_terminal && !lines.is_empty() {
            self.news.send(lines.join("\n")).ok();
        }
    }
}

/// The line editor has a printer for this, but while one exists it leaves typed-ahead keys unread.
fn print_above_the_cursor(lines: String) {
    let lines = if is_in_colour() {
        lines
    } else {
        strip_str(&lines).to_string()
    };
    let rows = textwrap::wrap(&lines, terminal_width().unwrap_or(WIDTH) - 1);
    let codes = String::from_iter(rows.iter().map(|row| format!("{OPEN_A_ROW}{row}{GO_BACK}")));
    let mut terminal = stdout().lock();
    terminal
        .write_all(codes.as_bytes())
        .and_then(|()| terminal.flush())
        .ok();
}

fn read(input: &mut Input, hub: &Hub) -> Option<String> {
    let session = hub.latest()?.status.session.thaw();
    let line = if input.is_terminal() {
        input.read_as_host(&session)
    } else {
        let closing = Watcher::Flag(hub.is_closing.clone());
        interrupt::watching(closing, || input.read_as_host(&session))
    };
    line.unwrap_or_else(|error| {
        if error.fault() != Fault::Interrupted {
            print_error(&error, hub.language);
        }
        None
    })
}
