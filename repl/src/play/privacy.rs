//! Keeping one player's words from the others who share the screen.

use std::io::{self, IsTerminal, stderr, stdin};

use anstream::adapter::strip_str;
use anstream::{AutoStream, ColorChoice};
use console::Term;
use europoly_core::internal::narration::Language;
use europoly_core::{Error, Result, tr};
use textwrap::core::display_width;

use crate::terminal::{say, wrap};

/// The terminals that take no escape codes. The line editor leaves their echo on.
const PLAIN_TERMINALS: [&str; 3] = ["dumb", "cons25", "emacs"];
/// What is shown on the alternate screen never reaches the scrollback.
const ENTER_ALTERNATE_SCREEN: &str = "\x1b[?1049h";
const LEAVE_ALTERNATE_SCREEN: &str = "\x1b[?1049l";
/// More lines than a screen has.
const SCROLL_LINES: usize = 200;

pub fn is_plain_terminal() -> bool {
    let name = std::env::var("TERM").unwrap_or_default();
    PLAIN_TERMINALS
        .iter()
        .any(|plain| plain.eq_ignore_ascii_case(&name))
}

/// Turns the terminal's echo off until the result is dropped. If it cannot, it says so.
pub fn hide_typing(language: Language) -> Result<Option<impl Sized>> {
    let hidden = turn_echo_off();
    if hidden.is_none() {
        say(wrap(&tr!(language, "cannot_hide"), 2))?;
    }
    Ok(hidden)
}

#[cfg(unix)]
fn turn_echo_off() -> Option<impl Sized> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
    let before = tcgetattr(stdin()).ok()?;
    // If the echo is off already, the terminal shows typing by itself, as Emacs does.
    if !before.local_modes.contains(LocalModes::ECHO) {
        return None;
    }
    let mut hidden = before.clone();
    hidden.local_modes.remove(LocalModes::ECHO);
    hidden.local_modes.insert(LocalModes::ECHONL);
    tcsetattr(stdin(), OptionalActions::Now, &hidden).ok()?;
    Some(scopeguard::guard(before, |before| {
        tcsetattr(stdin(), OptionalActions::Now, &before).ok();
    }))
}

#[cfg(not(unix))]
fn turn_echo_off() -> Option<impl Sized> {
    None::<()>
}

/// Shows `text` until a key is pressed. If the output is piped, it goes to the terminal alone, by way
/// of standard error. With no terminal, it is just printed.
pub fn show_until_key(text: &str, language: Language) -> Result<()> {
    let terminal = [Term::stdout(), Term::stderr()]
        .into_iter()
        .find(Term::is_term);
    match terminal {
        Some(terminal) if stdin().is_terminal() => {
            show_on(&terminal, text, language).map_err(|error| Error::io("the terminal", &error))
        }
        _ => say(text),
    }
}

fn show_on(terminal: &Term, text: &str, language: Language) -> io::Result<()> {
    let text = match AutoStream::choice(&stderr()) {
        ColorChoice::Never => strip_str(text).to_string(),
        _ => text.to_owned(),
    };
    if is_plain_terminal() {
        terminal.write_line(&format!("{text}\n{}", tr!(language, "secret_press_enter")))?;
        terminal.read_key_raw().ok();
        return terminal.write_line(&"\n".repeat(SCROLL_LINES));
    }

    let text = format!("{text}\n{}", tr!(language, "secret_press_a_key"));
    let (_, columns) = terminal.size();
    let rows = |line| display_width(line).div_ceil(columns.max(1).into()).max(1);
    terminal.write_str(ENTER_ALTERNATE_SCREEN)?;
    terminal.write_line(&text)?;
    terminal.read_key_raw().ok();
    // The lines are erased too, for a terminal that has no alternate screen.
    terminal.clear_last_lines(text.lines().map(rows).sum())?;
    terminal.write_str(LEAVE_ALTERNATE_SCREEN)
}
