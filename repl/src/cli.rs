//! From the command line to an exit status.

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::{CommandFactory, Parser};
use europoly_core::{Fault, Result};

use crate::args::{Args, Command};
use crate::{author, lab, play, terminal};

/// Runs the command, taking over Ctrl-C, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let args = match Args::try_parse_from(args) {
        Ok(args) => args,
        Err(usage) => {
            usage.print().ok();
            return usage.exit_code() as u8;
        }
    };
    let Err(error) = terminal::catching_ctrl_c(|| dispatch(args)) else { return 0 };
    let status = match error.fault() {
        Fault::Io(ErrorKind::BrokenPipe) => return 0,
        Fault::Usage => 2,
        Fault::Interrupted => 130,
        _ => 1,
    };
    terminal::complain("error", &error);
    status
}

fn dispatch(args: Args) -> Result<()> {
    match args.command.unwrap_or(Command::Play(args.play)) {
        Command::Play(args) => play::command(&args),
        Command::Simulate(args) => lab::commands::simulate(&args),
        Command::Compare(args) => lab::commands::compare(&args),
        Command::Sweep(args) => lab::commands::sweep(&args),
        Command::Tournament(args) => lab::commands::tournament(&args),
        Command::Check(args) => author::check(&args),
        Command::Rules(args) => author::rules(&args),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "europoly", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end())
        }
    }
}
