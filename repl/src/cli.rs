//! From the command line to an exit status.

use std::ffi::OsString;
use std::io::ErrorKind;

use clap::CommandFactory;
use europoly_core::internal::expert::set_first_use_threads;
use europoly_core::{Error, Fault, Result};

use crate::args::{Args, CliCommand};
use crate::language::print_error;
use crate::{author, help, lab, play, review, serve, terminal, usage};
use europoly_core::internal::narration::Language;

/// Runs the command, taking over Ctrl-C, and returns its exit status.
pub fn run(args: impl IntoIterator<Item = OsString>) -> u8 {
    let words = Vec::from_iter(args);
    let language = usage::language(&words);
    lab::train::announce(language);
    let done = match help::parse(&words) {
        Ok(args) => terminal::catching_ctrl_c(|| dispatch(args)),
        Err(stop) if language != Language::En || usage::is_misplaced_command(&stop) => {
            usage::answer(&stop, &words, language).and_then(terminal::say)
        }
        Err(stop) => match stop.print() {
            Err(error) if !stop.use_stderr() => Err(Error::io("standard output", &error)),
            _ => return stop.exit_code() as u8,
        },
    };
    let Err(error) = done else { return 0 };
    let status = match error.fault() {
        Fault::Io(ErrorKind::BrokenPipe) => return 0,
        Fault::Usage => 2,
        Fault::Interrupted => 130,
        _ => 1,
    };
    print_error(&error, language);
    status
}

fn dispatch(args: Args) -> Result<()> {
    let command = args.command.unwrap_or(CliCommand::Play(args.play));
    set_first_use_threads(command.threads())?;
    match command {
        CliCommand::Play(args) => play::command(&args),
        CliCommand::Serve(args) => serve::command(&args),
        CliCommand::Simulate(args) => lab::commands::simulate(&args),
        CliCommand::Compare(args) => lab::commands::compare(&args),
        CliCommand::Sweep(args) => lab::commands::sweep(&args),
        CliCommand::Tournament(args) => lab::commands::tournament(&args),
        CliCommand::Audit(args) => lab::audit::command(&args),
        CliCommand::Tune(args) => lab::tune::command(&args),
        CliCommand::Review(args) => review::command(&args),
        CliCommand::Train(args) => lab::train::command(&args),
        CliCommand::Check(args) => author::check(&args),
        CliCommand::Test(args) => author::test(&args),
        CliCommand::Rules(args) => author::rules(&args),
        CliCommand::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Args::command(), "europoly", &mut script);
            terminal::say(String::from_utf8_lossy(&script).trim_end())
        }
    }
}
