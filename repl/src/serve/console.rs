//! The host's terminal while a table is served. It is read on a thread of its own, and the game's news
//! is printed above the line that the host is typing.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread;

use europoly_core::Fault;
use europoly_core::internal::interrupt::{self, Watcher};

use super::hub::{Call, Hub};
use crate::language::print_error;
use crate::play::Input;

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
        let mut print = input.printer();
        thread::spawn(move || to_print.iter().for_each(&mut print));
        thread::spawn(move || {
            for () in requests {
                hub.calls.send(Call::Line(read(&mut input, &hub))).ok();
            }
        });
        console
    }

    /// Has one more line read, which comes as a [`Call::Line`].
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
