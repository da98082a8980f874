//! Answers a command line that asks for help or is wrong, in the table's language. The English
//! errors are clap's own.

use std::error::Error as _;
use std::ffi::OsString;

use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};
use europoly_core::{Error, Result};

use crate::args::Args;
use crate::help;
use crate::language::{explain, language_of_locale};
use europoly_core::internal::narration::Language;
use europoly_core::tr;

/// The language of a command line that may not parse. Only the table has any but English.
pub fn language(args: &[OsString]) -> Language {
    let words = Vec::from_iter(
        args.iter()
            .skip(1)
            .filter_map(|arg| arg.to_str())
            .flat_map(|arg| arg.split('=')),
    );
    let command = words
        .iter()
        .find(|&&word| word != "help")
        .filter(|&&word| word != "play" && word != "serve");
    let asked = words
        .windows(2)
        .rfind(|pair| pair[0] == "--lang")
        .and_then(|pair| pair[1].parse().ok());
    if command.is_some_and(|command| Args::command().find_subcommand(command).is_some()) {
        return Language::En;
    }
    asked.unwrap_or_else(language_of_locale)
}

/// Of `--seed 1 play`, clap says that the two cannot be used together.
pub fn is_misplaced_command(stop: &clap::Error) -> bool {
    stop.kind() == ErrorKind::ArgumentConflict && stop.get(ContextKind::InvalidSubcommand).is_some()
}

/// The help that was asked for, or else why the command line was refused.
pub fn answer(stop: &clap::Error, args: &[OsString], language: Language) -> Result<String> {
    let about = |kind| stop.get(kind).map(ToString::to_string).unwrap_or_default();
    let flag = about(ContextKind::InvalidArg);
    let value = about(ContextKind::InvalidValue);
    let command = about(ContextKind::InvalidSubcommand);
    let other = about(ContextKind::PriorArg);
    let why = match (
        stop.kind(),
        stop.source()
            .and_then(|cause| cause.downcast_ref::<Error>()),
    ) {
        (ErrorKind::DisplayHelp, _) => {
            let is_named = |name: &&str| args.iter().any(|arg| arg == name);
            return Ok(match ["serve", "play"].into_iter().find(is_named) {
                Some(name) => help::translated(name, language),
                None => help::overview(language),
            });
        }
        (ErrorKind::DisplayVersion, _) => return Ok(stop.to_string().trim_end().into()),
        (_, Some(cause)) => explain(cause, language),
        (ErrorKind::InvalidValue, _) if value.is_empty() => tr!(language, "flag_needs_value", flag),
        (ErrorKind::InvalidValue | ErrorKind::ValueValidation | ErrorKind::TooManyValues, _) => {
            tr!(language, "flag_wrong_value", flag, value)
        }
        (ErrorKind::ArgumentConflict, _) if Args::command().find_subcommand(&command).is_some() => {
            tr!(language, "flag_command_first", command)
        }
        (ErrorKind::ArgumentConflict, _) if flag == other => tr!(language, "flag_twice", flag),
        (ErrorKind::ArgumentConflict, _) if command.is_empty() => {
            tr!(language, "flag_conflict", flag, other)
        }
        _ => tr!(language, "flag_unknown", flag = flag + &command),
    };
    let meant = about(ContextKind::SuggestedArg) + &about(ContextKind::SuggestedSubcommand);
    let help = if meant.is_empty() {
        tr!(language, "flag_see_help")
    } else {
        tr!(language, "perhaps", meant)
    };
    Err(Error::usage(format!("{why}; {help}")))
}
