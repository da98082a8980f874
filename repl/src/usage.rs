//! The command line's help and refusals, in the table's language. The English ones are clap's own.

use std::error::Error as _;
use std::ffi::OsString;

use clap::CommandFactory;
use clap::error::{ContextKind, ErrorKind};
use europoly_core::{Error, Result};

use crate::args::Args;
use crate::language::{explain, flag_help, language_of_locale};
use crate::terminal::{BOLD, styled, wrap};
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
            return Ok(help(args.iter().any(|arg| arg == "serve"), language));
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

fn help(is_for_serve: bool, language: Language) -> String {
    let command = Args::command();
    let serve = command.find_subcommand("serve").filter(|_| is_for_serve);
    let entry = |typed: &str, id: &str| {
        let about = flag_help(id, language).unwrap_or_default();
        format!(
            "  {}\n{}",
            styled(BOLD, typed),
            wrap(&format!("      {about}"), 6)
        )
    };
    let flags = serve.unwrap_or(&command).get_arguments().map(|flag| {
        let mut typed = format!("--{}", flag.get_long().unwrap_or_default());
        if flag.get_action().takes_values()
            && let Some(names) = flag.get_value_names()
        {
            typed += &format!(" {}", names[0]);
        }
        entry(&typed, flag.get_id().as_str())
    });
    let commands = command
        .get_subcommands()
        .map(|command| entry(command.get_name(), command.get_name()));
    let flags = Vec::from_iter(flags).join("\n");
    let commands = Vec::from_iter(commands).join("\n");
    tr!(language, "flag_help", flags, commands)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_option_of_the_table_and_every_command_has_bulgarian_help() {
        let command = Args::command();
        let serve = command.find_subcommand("serve").unwrap();
        let flags = serve.get_arguments().map(|flag| flag.get_id().as_str());
        for id in flags.chain(command.get_subcommands().map(|it| it.get_name())) {
            assert!(flag_help(id, Language::Bg).is_some(), "{id}");
        }
    }
}
