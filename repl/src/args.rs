//! The command line.

use std::num::IntErrorKind;
use std::path::PathBuf;

use clap::{Parser, Subcommand};
use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::edition::Setting;
use europoly_core::internal::game::{Options, fresh_seed};
use europoly_core::internal::lab::{Axis, Batch, Experiment, Objective, VarianceReduction};
use europoly_core::internal::lua::Stage;
use europoly_core::internal::playout::Seating;
use europoly_core::internal::words::Word;

use europoly_core::internal::narration::Language;

use crate::language::language_parser;

/// Play the board game, write house rules for it in Lua, and train agents in it.
#[derive(Parser)]
#[command(
    name = "europoly",
    bin_name = "europoly",
    version,
    args_conflicts_with_subcommands = true
)]
pub struct Args {
    #[command(subcommand)]
    pub command: Option<CliCommand>,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(Subcommand)]
pub enum CliCommand {
    /// Play in the terminal
    Play(PlayArgs),
    /// Play in the browser, with a phone for each player
    ///
    /// One screen shows the board. The terminal stays a prompt, for the host's commands. With no
    /// terminal, it serves until Ctrl-C.
    Serve(ServeArgs),
    /// Play many games between bots, and report on them
    Simulate(WithVariance<LabArgs>),
    /// Measure what a rule or a setting changes, on the same dice
    Compare(WithVariance<CompareArgs>),
    /// Simulate each value of one or two settings
    Sweep(SweepArgs),
    /// Play every bot or agent against every other, and rate them
    Tournament(WithVariance<BatchArgs>),
    /// Find out whether a rule's decisions matter
    Audit(AuditArgs),
    /// Search for prices and settings that meet your goals
    Tune(TuneArgs),
    /// Show the luck and the mistakes in a saved game
    Review(ReviewArgs),
    /// Train an expert, a bot that learns any rules by self-play
    Train(TrainArgs),
    /// Look for errors in rules, bots or editions, in random games
    ///
    /// Unless the setup says otherwise, they are tried in standard and investor, at tables of every
    /// size, with seed 1.
    Check(CheckArgs),
    /// Run a rule's tests: moves, and what must come of them
    Test(TestArgs),
    /// List the shipped house rules and bots, or print one
    Rules(RulesArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

impl CliCommand {
    /// Its `--threads`, which also hold for any training that it needs first.
    pub fn threads(&self) -> Option<usize> {
        match self {
            Self::Play(args) => args.threads,
            Self::Serve(args) => args.play.threads,
            Self::Simulate(args) => args.rest.games.threads,
            Self::Compare(args) => args.rest.lab.games.threads,
            Self::Sweep(args) => args.lab.games.threads,
            Self::Tournament(args) => args.rest.threads,
            Self::Audit(args) => args.threads,
            Self::Tune(args) => args.threads,
            Self::Review(args) => args.threads,
            Self::Train(args) => args.threads,
            Self::Check(_) | Self::Test(_) | Self::Rules(_) | Self::Completions { .. } => None,
        }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Setup")]
pub struct SetupArgs {
    /// A count, or who sits in each seat: human, random, buyer, shrewd, search[:N], expert[:N],
    /// cautious, greedy, a .lua file, FILE.expert[:N], or a policy as FILE.py:NAME
    #[arg(long, value_name = "WHO,WHO|N")]
    pub players: Option<String>,
    /// What the players are called, from the first seat
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    names: Vec<String>,
    /// The board and its values: standard, investor, tycoon, trio, classic, bargain, tiny or a .toml file
    /// [default: standard]
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub edition: Option<String>,
    /// A house rule; repeat it for more, in the order in which they apply
    #[arg(long, value_name = "NAME_OR_FILE")]
    rule: Vec<String>,
    /// An edition key by its dotted path, or rules.RULE.PARAM; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<Setting>,
    /// The agreed duration: after this many rounds the highest worth wins
    #[arg(long, value_name = "N")]
    rounds: Option<u32>,
    /// Repeats the same dice; without it a fresh seed is drawn and reported
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
}

impl SetupArgs {
    pub fn options(&self, players: Vec<Agent>) -> Options {
        let mut options = Options::new(players);
        if let Some(edition) = &self.edition {
            options.edition = edition.clone();
        }
        options.rules = self.rule.clone();
        options.settings = self.set.clone();
        options.rounds = self.rounds;
        options.names = self.names.clone();
        options
    }

    /// In a batch, a count seats `buyer`s.
    pub fn for_batch(&self) -> Result<Options> {
        let players = self.players.as_deref().unwrap_or("2");
        self.options(Options::parse_players(players, Agent::BUYER, Agent::BUYER)?)
            .for_batch()
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(fresh_seed)
    }
}

/// What a saved game has settled.
const SETTLED: [&str; 9] = [
    "names", "edition", "rule", "set", "rounds", "seed", "game", "manual", "minutes",
];

#[derive(clap::Args)]
pub struct PlayArgs {
    /// Type in the dice and cards of a real board
    #[arg(long)]
    pub manual: bool,
    /// The agreed duration on the clock; the round under way is then finished
    #[arg(long, value_name = "M")]
    pub minutes: Option<f64>,
    /// The language of the table [default: the locale's]
    #[arg(long, value_parser = language_parser())]
    pub lang: Option<Language>,
    /// Go on with a saved game
    #[arg(long, value_name = "FILE", conflicts_with_all = SETTLED)]
    pub load: Option<PathBuf>,
    /// Go on with your last unfinished game; `serve` goes on with its last table
    #[arg(long, conflicts_with_all = SETTLED, conflicts_with = "load")]
    pub resume: bool,
    /// Which game of the seed to play, as a batch numbers them
    #[arg(long, value_name = "I", default_value_t = 0)]
    pub game: u64,
    /// How many threads train `expert`, if it is new to these rules [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

#[derive(clap::Args)]
pub struct ServeArgs {
    /// Let phones on your network in; it is plain HTTP, for a network that you trust
    #[arg(long)]
    pub lan: bool,
    /// The IP address of this machine to listen on [default: 127.0.0.1]
    #[arg(long, value_name = "ADDRESS", conflicts_with = "lan")]
    pub host: Option<String>,
    /// The port; 0 takes any that is free [default: 8642 if it is free]
    #[arg(long, value_name = "N")]
    pub port: Option<u16>,
    /// Let the players ask for hints
    #[arg(long)]
    pub hints: bool,
    /// Print the links as one line of JSON, and open no browser
    #[arg(long)]
    pub json: bool,
    /// Do not open the table in a browser
    #[arg(long)]
    pub no_browser: bool,
    #[command(flatten)]
    pub play: PlayArgs,
}

#[derive(clap::Args)]
pub struct BatchArgs {
    /// How many games; in a sweep for each setup, and in a tournament for each pair
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = at_least_one)]
    games: u64,
    /// The number of the first game, to share a run between machines
    #[arg(long, value_name = "I", default_value_t = 0)]
    first_game: u64,
    /// How many threads, which does not change the result [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    /// Print one JSON object instead of tables
    #[arg(long)]
    pub json: bool,
    #[command(flatten)]
    pub setup: SetupArgs,
}

impl BatchArgs {
    pub fn batch(&self) -> Batch {
        Batch::new(self.setup.seed(), self.games)
            .starting_at(self.first_game)
            .on_threads(self.threads)
    }
}

#[derive(clap::Args)]
pub struct LabArgs {
    /// Move the players one seat on for each game
    #[arg(long)]
    rotate: bool,
    /// Also follow the lead, the money, the objects, the cards and the rules, which is slower
    #[arg(long)]
    detail: bool,
    /// Write a row for each game (simulate), difference (compare) or setup (sweep); - is standard
    /// output
    #[arg(long, value_name = "FILE")]
    pub csv: Option<PathBuf>,
    /// Write one self-contained page with plots; for simulate and compare it implies --detail
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub games: BatchArgs,
}

impl LabArgs {
    pub fn experiment(&self) -> Experiment {
        let seating = if self.rotate {
            Seating::Rotating
        } else {
            Seating::FIXED
        };
        Experiment::new(self.games.batch())
            .with_seating(seating)
            .with_detail(self.detail)
    }
}

#[derive(clap::Args)]
pub struct WithVariance<Rest: clap::Args> {
    /// Play each deal from every seat, for less noise
    #[arg(long)]
    duplicate: bool,
    /// Correct the win rates for the luck of the dice and cards, for less noise; it is much slower
    #[arg(long)]
    luck: bool,
    #[command(flatten)]
    pub rest: Rest,
}

impl<Rest: clap::Args> WithVariance<Rest> {
    pub fn variance(&self) -> VarianceReduction {
        VarianceReduction::new(self.duplicate, self.luck)
    }
}

#[derive(clap::Args)]
pub struct CompareArgs {
    /// A house rule that the variant adds; repeatable
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub with_rule: Vec<String>,
    /// A setting that the variant adds; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub with_set: Vec<Setting>,
    /// The variant's edition
    #[arg(long, value_name = "NAME_OR_FILE")]
    pub with_edition: Option<String>,
    /// The variant's players
    #[arg(long, value_name = "WHO,WHO|N")]
    pub with_players: Option<String>,
    /// The variant's agreed duration
    #[arg(long, value_name = "N")]
    pub with_rounds: Option<u32>,
    /// Also measure how much skill matters, in N games of search among buyers
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1000",
        value_parser = at_least_one)]
    pub skill: Option<u64>,
    #[command(flatten)]
    pub lab: LabArgs,
}

#[derive(clap::Args)]
pub struct SweepArgs {
    /// A setting and its values; give it once or twice
    #[arg(long, value_name = "KEY=V1,V2,...|LOW..HIGH[:STEP]", required = true)]
    pub vary: Vec<Axis>,
    #[command(flatten)]
    pub lab: LabArgs,
}

#[derive(clap::Args)]
pub struct AuditArgs {
    /// How many games for each option [default: 20000, or fewer to finish in a minute]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub games: Option<u64>,
    /// The expert's file [default: the `expert` of this setup]
    #[arg(long, value_name = "FILE")]
    pub expert: Option<String>,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    /// Print one JSON object instead of tables
    #[arg(long)]
    pub json: bool,
    /// Write one self-contained page
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

#[derive(clap::Args)]
pub struct TuneArgs {
    /// A setting that may change, and its values; repeatable. With a *, each key gets a value of
    /// its own
    #[arg(long, value_name = "KEY=V1,V2,...|LOW..HIGH[:STEP]", required = true)]
    pub vary: Vec<Axis>,
    /// A wish on rounds, capped, seat_gap, place_gap or lead_changes, such as rounds=45 or
    /// 'capped<1%'; repeatable
    #[arg(long, value_name = "WISH", required = true)]
    pub want: Vec<Objective>,
    /// How long to search, on the clock [default: 20]
    #[arg(
        long,
        value_name = "S",
        conflicts_with = "games",
        allow_negative_numbers = true
    )]
    pub seconds: Option<f64>,
    /// About how many games to play in all; with a seed, the result is then the same anywhere
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub games: Option<u64>,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    /// Print one JSON object instead of tables
    #[arg(long)]
    pub json: bool,
    /// The edition to write
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

#[derive(clap::Args)]
pub struct ReviewArgs {
    /// The saved game
    pub save: PathBuf,
    /// The expert's file [default: one at the game's table, or else the `expert` of its rules]
    #[arg(long, value_name = "FILE")]
    pub expert: Option<String>,
    /// How many threads train `expert`, if it is new to these rules [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    /// Print one JSON object instead of text
    #[arg(long)]
    pub json: bool,
    /// Write one self-contained page that replays the game
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// The language of the text and the page [default: the locale's]
    #[arg(long, value_parser = language_parser())]
    pub lang: Option<Language>,
}

#[derive(clap::Args)]
pub struct TrainArgs {
    /// How long to train, on the clock [default: until it has had a minute of processor time]
    #[arg(
        long,
        value_name = "S",
        conflicts_with = "games",
        allow_negative_numbers = true
    )]
    pub seconds: Option<f64>,
    /// How many games to train on; with a seed, the file is then the same on any number of threads
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub games: Option<u64>,
    /// An expert's file to go on from, or `expert` for the one of this setup
    #[arg(long, value_name = "FILE")]
    pub from: Option<String>,
    /// A bot, an expert or a policy for the other seats, in place of itself
    #[arg(long, value_name = "BOT")]
    pub against: Option<String>,
    /// How many threads [default: one for each core]
    #[arg(long, value_name = "T")]
    pub threads: Option<usize>,
    /// Print one JSON object instead of a table
    #[arg(long)]
    pub json: bool,
    /// Where to write it [default: it becomes the `expert` of this setup]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

#[derive(clap::Args)]
pub struct CheckArgs {
    /// Rules and bots (.lua), editions (.toml), or shipped ones by name
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<String>,
    /// How many games for each file [default: 300, or as many as a minute allows]
    #[arg(long, value_name = "N", value_parser = at_least_one)]
    pub games: Option<u64>,
    /// List each function's calls and share of the time, and why any was not compiled
    #[arg(long)]
    pub profile: bool,
    /// Print each function at a stage of the compiler: bytecode, specialised, optimised or native
    #[arg(long, value_name = "STAGE", value_parser = stage)]
    pub dump: Option<Stage>,
    #[command(flatten)]
    pub setup: SetupArgs,
}

fn stage(word: &str) -> Result<Stage, String> {
    Stage::find("stage", word).map_err(|unknown| unknown.to_string())
}

#[derive(clap::Args)]
pub struct TestArgs {
    /// Files of scenarios
    #[arg(value_name = "FILE", required = true)]
    pub files: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct RulesArgs {
    /// The shipped rule, bot or edition whose source to print
    pub name: Option<String>,
    /// Print the API's annotations for the Lua language server
    #[arg(long, conflicts_with = "name")]
    pub annotations: bool,
}

fn at_least_one(text: &str) -> Result<u64, String> {
    match text.parse::<u64>() {
        Ok(count @ 1..) => Ok(count),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            Err(format!("it is past the limit of {}", u64::MAX))
        }
        _ => Err("it must be a whole number of at least 1".into()),
    }
}
