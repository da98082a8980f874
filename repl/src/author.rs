//! For those who write rules, bots and editions: `europoly rules` and `europoly check`.

use europoly_core::edition::{Edition, SHIPPED_EDITIONS};
use europoly_core::game::{Options, Player, Setup};
use europoly_core::lua::{ANNOTATIONS, Kind, SHIPPED_BOTS, SHIPPED_RULES, Script};
use europoly_core::suggest::Unknown;
use europoly_core::text::printable;
use europoly_core::{Error, Fault, Result, lab};

use crate::args::{CheckArgs, RulesArgs};
use crate::terminal::{BOLD, DIM, complain, say, styled, wrap};

pub fn rules(args: &RulesArgs) -> Result<()> {
    let shipped = SHIPPED_RULES.iter().chain(SHIPPED_BOTS).chain(&SHIPPED_EDITIONS);
    match &args.name {
        _ if args.annotations => say(ANNOTATIONS.trim_end()),
        Some(name) => match shipped.clone().find(|(known, _)| known == name) {
            Some((_, source)) => say(source.trim_end()),
            None => Err(Error::of(Fault::Usage, Unknown::new("rule", name, shipped.map(|(name, _)| name)))),
        },
        None => list(),
    }
}

fn list() -> Result<()> {
    let entry = |name: &str, about: &str| say(wrap(&format!("  {} {about}", styled(BOLD, format!("{name:<11}"))), 14));
    say("House rules, for --rule NAME:")?;
    for (name, _) in SHIPPED_RULES {
        let setup = Setup::new(&Options { rules: vec![(*name).into()], ..Options::new(vec![Player::Buyer; 2]) })?;
        let rule = &setup.rulebook.ruleset.rules[0];
        entry(name, &rule.about)?;
        for (param, value) in &rule.params {
            say(styled(DIM, format!("{:14}--set rules.{name}.{param}={value}", "")))?;
        }
    }
    say("\nBots written in Lua, for --players:")?;
    for (name, _) in SHIPPED_BOTS {
        entry(name, &Script::find(Kind::Bot, name)?.describe()?.1)?;
    }
    say("\nTo start from one: europoly rules jackpot > mine.lua")
}

/// What is tried, in whichever editions and at tables of every size.
#[derive(Default)]
struct Trial {
    editions: Vec<String>,
    rules: Vec<String>,
    bot: Option<Player>,
}

pub fn check(args: &CheckArgs) -> Result<()> {
    let editions =
        args.edition.clone().map_or_else(|| SHIPPED_EDITIONS.map(|(name, _)| name.into()).into(), |one| vec![one]);
    let (mut sound_rules, mut failures) = (Vec::new(), 0);
    let mut judge = |label: &str, findings: Result<Vec<String>>| match findings {
        Ok(findings) => say(format!("{}: {}", printable(label), findings.join("\n  "))).map(|()| true),
        Err(error) if error.fault() == Fault::Interrupted => Err(error),
        Err(error) => {
            complain("error", error);
            failures += 1;
            Ok(false)
        }
    };
    for file in &args.files {
        let trial = Trial::of(file, &editions);
        if judge(file, trial.as_ref().map_err(Error::clone).and_then(|trial| trial.run(args)))? {
            sound_rules.extend(trial?.rules);
        }
    }
    if sound_rules.len() > 1 {
        judge("the rules together", Trial { editions, rules: sound_rules, bot: None }.run(args))?;
    }
    match failures {
        0 => Ok(()),
        1 => Err(Error::new(Fault::File, "1 check failed")),
        _ => Err(Error::new(Fault::File, format!("{failures} checks failed"))),
    }
}

impl Trial {
    fn of(file: &str, editions: &[String]) -> Result<Self> {
        let among = |shipped: &[(&str, &str)]| shipped.iter().any(|(name, _)| *name == file);
        if file.to_lowercase().ends_with(".toml") || among(&SHIPPED_EDITIONS) {
            return Ok(Self { editions: vec![file.into()], ..Self::default() });
        }
        let script = Script::find(if among(SHIPPED_BOTS) { Kind::Bot } else { Kind::Rule }, file)?;
        Ok(match script.describe()?.0 {
            Kind::Rule => Self { editions: editions.into(), rules: vec![file.into()], bot: None },
            Kind::Bot => Self { editions: editions.into(), rules: Vec::new(), bot: Some(Player::Script(script)) },
        })
    }

    fn setups(&self) -> Result<Vec<Setup>> {
        let mut setups = Vec::new();
        for edition in &self.editions {
            for count in 2..=Edition::load(edition, &[])?.colours.len() {
                let mut players = vec![Player::Random; count];
                players[0] = self.bot.clone().unwrap_or(Player::Random);
                let (edition, rules) = (edition.clone(), self.rules.clone());
                setups.push(Setup::new(&Options { edition, rules, ..Options::new(players) })?);
            }
        }
        Ok(setups)
    }

    /// What its author should know, if nothing failed.
    fn run(&self, args: &CheckArgs) -> Result<Vec<String>> {
        let setups = self.setups()?;
        let edge = |table: usize| (u128::from(args.games) * table as u128 / setups.len() as u128) as u64;
        let (mut capped, mut never_ran) = (Vec::new(), None::<Vec<String>>);
        for (table, setup) in setups.iter().enumerate() {
            let checkup = lab::check(setup, args.seed, edge(table)..edge(table + 1))?;
            capped.extend(checkup.capped.iter().map(|&game| (setup, game)));
            never_ran.get_or_insert_with(|| checkup.never_ran.clone()).retain(|name| checkup.never_ran.contains(name));
        }
        let mut findings = vec![format!("no errors in {} random games", args.games)];
        findings.extend(
            never_ran.filter(|names| !names.is_empty()).map(|names| format!("never ran: {}", names.join(", "))),
        );
        findings.extend(capped.first().map(|(setup, game)| {
            format!("{} hit the cap; the first: {}", capped.len(), printable(&setup.command(args.seed, *game, 0)))
        }));
        Ok(findings)
    }
}
