//! Standard output and error: lines, columns, progress and Ctrl-C.

use std::fmt::Display;
use std::io::Write;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};

use anstyle::{AnsiColor, Style};
use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::internal::lab::Progress;
use europoly_core::internal::text::printable;
use europoly_core::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde_json::Value as Json;
use textwrap::core::display_width;

pub const WIDTH: usize = 80;
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

static CTRL_C: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catching_ctrl_c<T>(work: impl FnOnce() -> T) -> T {
    // It fails only if the handler is already ours.
    ctrlc::set_handler(|| CTRL_C.store(true, Ordering::Relaxed)).ok();
    interrupt::watching(Watcher::Ask(|| CTRL_C.swap(false, Ordering::Relaxed)), work)
}

/// From now on, SIGTERM acts as Ctrl-C does. It is what `timeout` and job schedulers send.
pub fn stop_on_sigterm() {
    // It fails only for a signal that cannot be caught.
    signal_hook::flag::register(signal_hook::consts::SIGTERM, CTRL_C.clone()).ok();
}

/// Styles are stripped on the way out unless a terminal wants them.
pub fn styled(style: Style, text: impl Display) -> String {
    format!("{style}{text}{style:#}")
}

pub fn say(text: impl Display) -> Result<()> {
    writeln!(anstream::stdout(), "{text}").map_err(|error| Error::io("standard output", &error))
}

/// Prints the JSON if it was asked for, and else the text. A file that is sent to `-` has standard
/// output to itself, but for that JSON.
pub fn conclude(
    files: &[&Option<PathBuf>],
    json: Option<Json>,
    text: impl FnOnce() -> Result<String>,
) -> Result<()> {
    if let Some(json) = json {
        return say(json);
    }
    let stdout_is_taken = files
        .iter()
        .copied()
        .flatten()
        .any(|file| file.as_os_str() == "-");
    if stdout_is_taken {
        return writeln!(anstream::stderr(), "{}", text()?)
            .map_err(|error| Error::io("standard error", &error));
    }
    say(text()?)
}

/// A warning or an error as a line. A message may quote anything that a user wrote, so it is cleaned
/// here.
pub fn complaint(label: &str, message: impl Display) -> String {
    let label = styled(AnsiColor::Red.on_default().bold(), format!("{label}:"));
    format!("{label} {}", printable(&message.to_string()))
}

pub fn complain(label: &str, message: impl Display) {
    writeln!(anstream::stderr(), "{}", complaint(label, message)).ok();
}

/// The columns that text may take: those of the terminal, up to [`WIDTH`].
pub fn width() -> usize {
    terminal_width().map_or(WIDTH, |columns| columns.min(WIDTH))
}

/// All the columns of the terminal, if the output goes to one.
pub fn terminal_width() -> Option<usize> {
    let (columns, _) = terminal_size::terminal_size_of(std::io::stdout())?;
    Some(usize::from(columns.0).max(20))
}

/// Folds prose at the terminal's width; the lines after the first are indented.
pub fn wrap(text: &str, indent: usize) -> String {
    let indent = " ".repeat(indent);
    let whole_words = textwrap::Options::new(width() - 1)
        .break_words(false)
        .word_splitter(textwrap::WordSplitter::NoHyphenation);
    textwrap::fill(text, whole_words.subsequent_indent(&indent))
}

/// Lines up `rows`; `align` has an `l` or an `r` for each column.
pub fn columns(align: &str, rows: &[Vec<String>]) -> String {
    let width = |column| {
        rows.iter()
            .filter_map(|row| row.get(column))
            .map(|cell: &String| display_width(cell))
            .max()
    };
    let widths: Vec<usize> = (0..align.len())
        .map(|column| width(column).unwrap_or(0))
        .collect();
    let line = |row: &Vec<String>| {
        let cells = row
            .iter()
            .zip(&widths)
            .zip(align.chars())
            .map(|((cell, width), side)| {
                let gap = " ".repeat(width - display_width(cell));
                if side == 'l' {
                    format!("{cell}{gap}")
                } else {
                    format!("{gap}{cell}")
                }
            });
        cells.collect::<Vec<_>>().join("  ").trim_end().to_owned()
    };
    rows.iter().map(line).collect::<Vec<_>>().join("\n")
}

/// Shows a bar on standard error while `work` goes on, if that is a terminal.
pub fn with_progress<T>(games: u64, work: impl FnOnce(Progress) -> T) -> T {
    let style =
        ProgressStyle::with_template("{wide_bar} {human_pos}/{human_len} games, {eta} left");
    let bar =
        ProgressBar::new(games).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let result = work(&mut |games| bar.inc(games));
    bar.finish_and_clear();
    result
}

/// The same for work that is told as a share, from 0 to 1. The bar goes when this is dropped.
pub fn share_done() -> impl FnMut(f64) {
    const WHOLE: u64 = 1000;
    let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta}");
    let bar =
        ProgressBar::new(WHOLE).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
    let bar = bar.with_finish(ProgressFinish::AndClear);
    move |done| bar.set_position((done * WHOLE as f64) as u64)
}
