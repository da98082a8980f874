//! Parses the command line, and lays out its help: the commands grouped as the manual is, and an
//! example of each.

use std::ffi::OsString;

use clap::error::ErrorKind;
use clap::{Command, CommandFactory, Parser};
use europoly_core::internal::narration::Language;
use europoly_core::tr;

use crate::args::Args;
use crate::language::flag_help;
use crate::terminal::{BOLD, styled, wrap};

/// The parts of the manual, each for one kind of user.
#[derive(Clone, Copy, PartialEq)]
enum Door {
    Play,
    Design,
    Research,
    Other,
}

impl Door {
    const ALL: [Self; 4] = [Self::Play, Self::Design, Self::Research, Self::Other];

    fn heading(self, language: Language) -> String {
        match self {
            Self::Play => tr!(language, "flag_door_play"),
            Self::Design => tr!(language, "flag_door_design"),
            Self::Research => tr!(language, "flag_door_research"),
            Self::Other => tr!(language, "flag_door_other"),
        }
    }
}

/// Each command's door, its name, and the arguments of its example.
#[rustfmt::skip]
const COMMANDS: [(Door, &str, &str); 14] = [
    (Door::Play, "play", "--players human,shrewd --names Maria --rule auction"),
    (Door::Play, "serve", "--edition tycoon --players human,human,shrewd --lan"),
    (Door::Play, "review", "game.json --html game.html"),
    (Door::Design, "rules", "jackpot > mine.lua"),
    (Door::Design, "check", "mine.lua"),
    (Door::Design, "test", "scenarios.txt"),
    (Door::Design, "simulate", "--players 4 --rule mine.lua --games 100000"),
    (Door::Design, "compare", "--players 4 --with-rule mine.lua"),
    (Door::Design, "sweep", "--vary start_cash=500..2000:500"),
    (Door::Design, "audit", "--rule insurance"),
    (Door::Design, "tune", "--vary start_cash=500..2000 --want rounds=30 -o short.toml"),
    (Door::Research, "train", "--rule auction -o auction.expert"),
    (Door::Research, "tournament", "--players random,buyer,shrewd --duplicate"),
    (Door::Other, "completions", "bash > europoly.bash"),
];

/// Parses the command line. The help takes time to lay out, so that is done only if it is asked for.
pub fn parse(words: &[OsString]) -> Result<Args, clap::Error> {
    match Args::try_parse_from(words) {
        Err(stop) if stop.kind() == ErrorKind::DisplayHelp => {
            // Parse again, so that clap's answer carries the full help.
            let with_help = command_with_help().try_get_matches_from(words);
            Err(with_help.err().unwrap_or(stop))
        }
        parsed => parsed,
    }
}

/// The command line, with its English help.
fn command_with_help() -> Command {
    let mut command = Args::command().override_help(overview(Language::En) + "\n");
    for (_, name, _) in COMMANDS {
        command = command.mut_subcommand(name, |it| it.after_help(example(name, Language::En)));
    }
    command
}

/// The help of `europoly` itself.
pub fn overview(language: Language) -> String {
    let root = Args::command();
    let doors = Door::ALL.map(|door| commands_behind(door, &root, language));
    let opening = wrap(&tr!(language, "flag_overview"), 0);
    let closing = wrap(&tr!(language, "flag_overview_end"), 0);
    format!("{opening}\n\n{}\n\n{closing}", doors.join("\n\n"))
}

/// A door's heading, and a line about each of its commands.
fn commands_behind(door: Door, root: &Command, language: Language) -> String {
    const NAME_WIDTH: usize = 13;
    const INDENT: usize = 2;
    let mut lines = vec![styled(BOLD, door.heading(language))];
    for (_, name, _) in COMMANDS.iter().filter(|(its_door, ..)| *its_door == door) {
        let about = match flag_help(name, language) {
            Some(translated) => translated.to_string(),
            None => root
                .find_subcommand(name)
                .and_then(Command::get_about)
                .map(ToString::to_string)
                .unwrap_or_default(),
        };
        let line = format!("{:INDENT$}{name:NAME_WIDTH$}{about}", "");
        lines.push(wrap(&line, INDENT + NAME_WIDTH));
    }
    lines.join("\n")
}

/// The help of `play` or `serve`, which alone are translated.
pub fn translated(name: &str, language: Language) -> String {
    let command = Args::command();
    let flags = command
        .find_subcommand(name)
        .into_iter()
        .flat_map(Command::get_arguments)
        .map(|flag| {
            let mut typed = format!("--{}", flag.get_long().unwrap_or_default());
            if flag.get_action().takes_values()
                && let Some(names) = flag.get_value_names()
            {
                typed += &format!(" {}", names[0]);
            }
            let about = flag_help(flag.get_id().as_str(), language).unwrap_or_default();
            let about = wrap(&format!("      {about}"), 6);
            format!("  {}\n{about}", styled(BOLD, typed))
        });
    let flags = Vec::from_iter(flags).join("\n");
    let about = flag_help(name, language).unwrap_or_default();
    let help = tr!(language, "flag_help", about, name, flags);
    format!("{help}\n\n{}", example(name, language))
}

fn example(name: &str, language: Language) -> String {
    let entry = COMMANDS.iter().find(|(_, its_name, _)| *its_name == name);
    let arguments = entry.map_or("", |(.., arguments)| arguments);
    let heading = styled(BOLD, tr!(language, "flag_example"));
    format!("{heading}\n  europoly {name} {arguments}")
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_command_has_a_door_and_an_example() {
        let command = Args::command();
        let declared = BTreeSet::from_iter(command.get_subcommands().map(Command::get_name));
        assert_eq!(BTreeSet::from(COMMANDS.map(|(_, name, _)| name)), declared);
    }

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
