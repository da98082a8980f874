//! For those who write rules, bots and editions: `europoly rules`, `check` and `test`.

use std::time::{Duration, Instant};

use europoly_core::internal::agent::Agent;
use europoly_core::internal::edition::{self, Edition, SHIPPED_EDITIONS, Setting};
use europoly_core::internal::game::{Options, Setup};
use europoly_core::internal::lab;
use europoly_core::internal::lua::{
    ANNOTATIONS, CLASSIC_RULES, SHIPPED_BOTS, SHIPPED_RULES, Script, ScriptKind,
};
use europoly_core::internal::nouns::RuleId;
use europoly_core::internal::scenario;
use europoly_core::internal::suggest::Unknown;
use europoly_core::internal::text::printable;
use europoly_core::{Error, Fault, Result};

use crate::args::{CheckArgs, RulesArgs, TestArgs};
use crate::profile;
use crate::terminal::{BOLD, DIM, complain, say, styled, wrap};

/// Unless the games are given, each file is tried in this many, or for this long.
const CHECKED_GAMES: u64 = 300;
const CHECK_TIME: Duration = Duration::from_secs(60);
/// A profile plays as many games again, or for this long.
const PROFILE_TIME: Duration = Duration::from_secs(10);

pub fn rules(args: &RulesArgs) -> Result<()> {
    let editions = edition::shipped();
    let shipped = SHIPPED_RULES
        .iter()
        .chain(CLASSIC_RULES)
        .chain(SHIPPED_BOTS)
        .chain(&editions);
    match &args.name {
        _ if args.annotations => say(ANNOTATIONS.trim_end()),
        Some(name) => match shipped.clone().find(|(known, _)| known == name) {
            Some((_, source)) => say(source.trim_end()),
            None => Err(Error::of(
                Fault::Usage,
                Unknown::new("rule", name, shipped.map(|(name, _)| name)),
            )),
        },
        None => list(),
    }
}

fn entry(name: &str, about: &str) -> Result<()> {
    say(wrap(
        &format!("  {} {about}", styled(BOLD, format!("{name:<11}"))),
        14,
    ))
}

/// Each rule, with its parameters and their descriptions.
fn list_rules(rules: &[(&str, &str)]) -> Result<()> {
    for (name, _) in rules {
        let mut options = Options::new(vec![Agent::BUYER; 4]);
        options.rules.push((*name).into());
        let setup = Setup::new(&options)?;
        let ruleset = &setup.rulebook.ruleset;
        let rule = &ruleset.rules[0];
        entry(name, &rule.about)?;
        for (param, value) in &rule.params {
            let about = ruleset
                .description(RuleId::default(), param)
                .map(|about| format!(" ({})", about.english(&ruleset.edition)));
            let line = format!(
                "{:14}--set rules.{name}.{param}={value}{}",
                "",
                about.unwrap_or_default()
            );
            say(styled(DIM, wrap(&line, 16)))?;
        }
    }
    Ok(())
}

fn list() -> Result<()> {
    say("House rules, for --rule NAME:")?;
    list_rules(SHIPPED_RULES)?;
    say("\nThe rules that are written for --edition classic:")?;
    list_rules(CLASSIC_RULES)?;
    say("\nBots written in Lua, for --players:")?;
    for (name, _) in SHIPPED_BOTS {
        let about = Script::find(ScriptKind::Bot, name)?.outline()?.about;
        entry(name, &about.worded(false, |_| String::new()))?;
    }
    say("\nTo start from one: europoly rules jackpot > mine.lua")
}

pub fn test(args: &TestArgs) -> Result<()> {
    let mut failures = 0;
    for file in &args.files {
        let outcomes = match scenario::run(file) {
            Err(error) if error.fault() == Fault::Interrupted => return Err(error),
            outcomes => outcomes.unwrap_or_else(|error| vec![Err(error)]),
        };
        let mut failed = 0;
        for error in outcomes.iter().filter_map(|outcome| outcome.as_ref().err()) {
            complain("error", error);
            failed += 1;
        }
        say(printable(&format!(
            "{}: {} passed, {failed} failed",
            file.display(),
            outcomes.len() - failed
        )))?;
        failures += failed;
    }
    verdict(failures, "scenario")
}

fn verdict(failures: usize, what: &str) -> Result<()> {
    match failures {
        0 => Ok(()),
        1 => Err(Error::new(Fault::File, format!("1 {what} failed"))),
        _ => Err(Error::new(
            Fault::File,
            format!("{failures} {what}s failed"),
        )),
    }
}

/// What is tried, in whichever editions.
#[derive(Clone, Default)]
struct CheckTarget {
    editions: Vec<String>,
    rules: Vec<String>,
    bot: Option<Agent>,
}

fn is_among(shipped: &[(&str, &str)], file: &str) -> bool {
    shipped
        .iter()
        .any(|(name, _)| name.eq_ignore_ascii_case(file))
}

fn is_edition(file: &str) -> bool {
    file.to_lowercase().ends_with(".toml") || is_among(&edition::shipped(), file)
}

/// Editions are tried first, and then each script in those of them that are sound, and then the
/// rules together.
pub fn check(args: &CheckArgs) -> Result<()> {
    let (editions, scripts): (Vec<_>, Vec<_>) =
        args.files.iter().partition(|file| is_edition(file));
    let mut sound = CheckTarget {
        editions: args.setup.edition.iter().cloned().collect(),
        ..CheckTarget::default()
    };
    let mut failures = 0;
    let mut judge = |label: &str, findings: Result<Vec<String>>| match findings {
        Ok(findings) => {
            say(format!("{}: {}", printable(label), findings.join("\n  ")))?;
            Ok(true)
        }
        Err(error) if error.fault() == Fault::Interrupted => Err(error),
        Err(error) => {
            complain("error", error);
            failures += 1;
            Ok(false)
        }
    };
    for file in &editions {
        if judge(
            file,
            CheckTarget {
                editions: vec![file.to_string()],
                ..CheckTarget::default()
            }
            .run(args),
        )? {
            sound.editions.push(file.to_string());
        }
    }
    if sound.editions.is_empty() && !editions.is_empty() && !scripts.is_empty() {
        say("The scripts are not tried until their edition is sound.")?;
        return verdict(failures, "check");
    }
    if sound.editions.is_empty() {
        sound.editions = SHIPPED_EDITIONS.map(|(name, _)| name.into()).into();
    }
    for file in scripts {
        let trial = CheckTarget::of_script(file, &sound.editions);
        if judge(file, trial.clone().and_then(|trial| trial.run(args)))? {
            sound.rules.extend(trial?.rules);
        }
    }
    if sound.rules.len() > 1 {
        judge("the rules together", sound.run(args))?;
    }
    verdict(failures, "check")
}

impl CheckTarget {
    fn of_script(file: &str, editions: &[String]) -> Result<Self> {
        let script = Script::find(
            if is_among(SHIPPED_BOTS, file) {
                ScriptKind::Bot
            } else {
                ScriptKind::Rule
            },
            file,
        )?;
        Ok(match script.outline()?.kind {
            ScriptKind::Rule => Self {
                editions: editions.into(),
                rules: vec![file.into()],
                bot: None,
            },
            ScriptKind::Bot => Self {
                editions: editions.into(),
                rules: Vec::new(),
                bot: Some(Agent::lua(script)),
            },
        })
    }

    /// In each edition, the table that was asked for or one of every size that the rules are for. A
    /// bot takes the first seat.
    fn setups(&self, args: &CheckArgs) -> Result<Vec<Setup>> {
        let mut given = args.setup.options(Vec::new());
        let mut setups = Vec::new();
        // A parameter of a rule that is tried in its own turn is left for then.
        let elsewhere = args.files.iter().filter(|file| {
            !is_edition(file) && !self.rules.contains(file) && !given.rules.contains(file)
        });
        let elsewhere = Vec::from_iter(elsewhere.map(|file| Script::name_of(file)));
        let is_for_a_rule_elsewhere = |setting: &Setting| {
            setting
                .rule_names()
                .iter()
                .any(|rule| elsewhere.contains(rule))
        };
        given
            .settings
            .retain(|setting| !is_for_a_rule_elsewhere(setting));
        given.rules = given
            .rules
            .into_iter()
            .filter(|rule| !self.rules.contains(rule))
            .chain(self.rules.clone())
            .collect();
        for name in &self.editions {
            let edition = Edition::load(name, &given.settings)?;
            let tables = match &args.setup.players {
                Some(players) => vec![Options::parse_players(
                    players,
                    Agent::RANDOM,
                    Agent::RANDOM,
                )?],
                None => Setup::player_counts(&edition, &given.rules)
                    .into_iter()
                    .map(|count| vec![Agent::RANDOM; count])
                    .collect(),
            };
            for mut players in tables {
                if let Some(bot) = &self.bot {
                    players[0] = bot.clone();
                }
                let mut options = given.with_players(players);
                options.edition = name.clone();
                setups.push(Setup::with_edition(edition.clone(), &options)?);
            }
        }
        Ok(setups)
    }

    /// What its author should know, if nothing failed.
    fn run(&self, args: &CheckArgs) -> Result<Vec<String>> {
        let setups = self.setups(args)?;
        let seed = args.setup.seed.unwrap_or(1);
        let games = args.games.unwrap_or(CHECKED_GAMES);
        let began = Instant::now();
        let mut played = 0;
        let edge = |table: usize| (u128::from(games) * table as u128 / setups.len() as u128) as u64;
        let mut capped = Vec::new();
        let mut never_ran = None::<Vec<String>>;
        for (table, setup) in setups.iter().enumerate() {
            // Each table has its share of the time, and whatever the earlier ones have left.
            let time = CHECK_TIME * (table as u32 + 1) / setups.len() as u32;
            let deadline = args.games.is_none().then(|| began + time);
            let (checkup, played_at_table) =
                lab::check_until(setup, seed, edge(table)..edge(table + 1), deadline)?;
            played += played_at_table;
            capped.extend(checkup.capped.iter().map(|&game| (setup, game)));
            never_ran
                .get_or_insert_with(|| checkup.never_ran.clone())
                .retain(|name| checkup.never_ran.contains(name));
        }
        let mut findings = vec![format!("no errors in {played} random games")];
        if played < games {
            findings.push(format!(
                "it stopped after {} seconds; --games {games} plays them all",
                CHECK_TIME.as_secs()
            ));
        }
        let mut warnings = setups[0].warnings().to_vec();
        // When the rules are tried together, each one's doubts have already been told.
        if self.rules.len() == 1 {
            warnings.extend(
                setups[0]
                    .rulebook
                    .scripts
                    .iter()
                    .flat_map(|script| script.doubts()),
            );
        }
        for warning in warnings {
            findings.push(printable(&format!("warning: {warning}")));
        }
        if let Some(names) = never_ran
            && !names.is_empty()
        {
            findings.push(format!("never ran: {}", names.join(", ")));
        }
        if let Some(&(setup, game)) = capped.first() {
            let replay = printable(&setup.command(seed, game, 0));
            findings.push(format!("{} hit the cap; the first: {replay}", capped.len()));
        }
        if args.profile || args.dump.is_some() {
            findings.extend(self.profile(args, &setups, seed, games)?);
        }
        Ok(findings)
    }

    /// It is of the largest table in the first edition. Unless players are given, every other seat
    /// has a `buyer`, so that the rules' advice is asked too.
    fn profile(
        &self,
        args: &CheckArgs,
        setups: &[Setup],
        seed: u64,
        games: u64,
    ) -> Result<Vec<String>> {
        // The tables of an edition come from the smallest.
        let seats = |setup: &Setup| setup.players().len();
        let last = setups
            .windows(2)
            .take_while(|pair| seats(&pair[0]) < seats(&pair[1]))
            .count();
        let setup = &setups[last];
        let mut players = setup.players().to_vec();
        if args.setup.players.is_none() {
            players
                .iter_mut()
                .skip(1)
                .step_by(2)
                .for_each(|player| *player = Agent::BUYER);
        }
        let names = Vec::from_iter(players.iter().map(Agent::name)).join(",");
        let deadline = args.games.is_none().then(|| Instant::now() + PROFILE_TIME);
        let (functions, played) = lab::profile(
            &setup.with_players(players)?,
            seed,
            games,
            deadline,
            args.dump,
        )?;
        let mut lines = Vec::new();
        if args.profile {
            lines.push(printable(&format!(
                "profile of {played} games of {names} in {}:",
                self.editions[0]
            )));
            lines.extend(profile::table(&functions));
        }
        if args.dump.is_some() {
            lines.extend(profile::dumps(&functions));
        }
        Ok(lines)
    }
}
