//! An audit: first games between experts, to count the decisions; then a contest for each policy.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::findings::{Audit, Cost, Finding, NEARLY_ALL, OptionLine, Rung};
use super::kind::Kind;
use super::table::{Policy, Table};
use crate::bots::Expert;
use crate::engine::{HouseRules, Plain};
use crate::game::{Options, Player, Setup};
use crate::lab::Rate;
use crate::lab::stats::{Mean, WHOLE};
use crate::lua::{FromLuaRules, Vm};
use crate::parallel::{WorkerPool, threads_or_cores};
use crate::{Error, Result};

/// Unless the games are given, each part of an audit ends at so many, or when it has had its share
/// of this time.
const USUAL_GAMES: u64 = 20_000;
const USUAL_TIME: Duration = Duration::from_secs(60);
/// Of a kind with more options, those that are most often the expert's are tried.
const TRIED: usize = 4;
const RUNGS: usize = 3;

pub struct Auditor {
    /// With the expert in every seat.
    setup: Setup,
    games: Option<u64>,
    seed: u64,
    threads: usize,
}

/// An audit under way.
struct Sitting<'a, H> {
    tables: Vec<Table<H>>,
    crew: WorkerPool,
    players: u64,
    games: Option<u64>,
    /// How many parts it has at most, and how many are done.
    parts: [usize; 2],
    progress: &'a mut dyn FnMut(f64),
}

impl Auditor {
    /// Of the options' players, only their number counts. With no `expert`, that of the rules may
    /// first be trained.
    pub fn new(
        options: &Options,
        expert: Option<Player>,
        games: Option<u64>,
        seed: u64,
        threads: Option<usize>,
    ) -> Result<Self> {
        let threads = threads_or_cores(threads)?;
        let expert = expert.map_or_else(|| "expert".parse(), Ok)?;
        if games == Some(0) {
            return Err(Error::usage("an audit needs at least one game"));
        }
        let players = vec![expert.as_an_expert()?; options.players.len()];
        Ok(Self {
            setup: Setup::new(&Options {
                players,
                ..options.clone()
            })?,
            games,
            seed,
            threads,
        })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// `progress` is told how much is done, from 0 to 1.
    pub fn run(&self, progress: &mut dyn FnMut(f64)) -> Result<Audit> {
        match self.setup.rulebook.scripts.is_empty() {
            true => self.run_under::<Plain>(self.setup.expert()?, progress),
            false => self.run_under::<Vm>(self.setup.expert()?, progress),
        }
    }

    fn run_under<H: FromLuaRules>(
        &self,
        expert: Arc<Expert>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<Audit> {
        let rulebook = &self.setup.rulebook;
        let players = self.setup.players.len();
        let table = |_| Ok(Table::new(H::open(rulebook)?, expert.clone(), self.seed));
        let tables = (0..self.threads).map(table).collect::<Result<_>>()?;
        let kinds = Kind::all(&rulebook.ruleset);
        let contests = kinds
            .iter()
            .map(|kind| kind.options.len().min(TRIED) + usize::from(kind.choice.is_some()));
        let parts = [1 + contests.sum::<usize>() + RUNGS, 0];
        let mut sitting = Sitting {
            tables,
            crew: WorkerPool::default(),
            players: players as u64,
            games: self.games,
            parts,
            progress,
        };

        let (games, mut findings) = sitting.survey(&kinds)?;
        let mut constant = Vec::new();
        for (kind, finding) in kinds
            .iter()
            .zip(&mut findings)
            .filter(|(_, finding)| finding.per_game > 0.0)
        {
            sitting.price(kind, finding)?;
            let lines = finding
                .options
                .iter()
                .enumerate()
                .filter(|(_, (_, line))| line.offered >= NEARLY_ALL);
            let costs = lines.filter_map(|(option, (_, line))| Some((option, line.cost?.value)));
            constant.extend(
                costs
                    .min_by(|a, b| a.1.total_cmp(&b.1))
                    .map(|(option, _)| (kind, option)),
            );
        }
        let rungs = [
            ("random", Policy::Random),
            ("shrewd", Policy::Shrewd),
            ("constant", Policy::Constant(&constant)),
        ];
        let ladder = rungs
            .into_iter()
            .map(|(name, policy)| Ok((name.into(), sitting.rung(policy)?)));
        Ok(Audit {
            seed: self.seed,
            games,
            expert_games: expert.games(),
            ladder: ladder.collect::<Result<_>>()?,
            constant: constant
                .iter()
                .map(|&(kind, at)| (kind.name.clone(), kind.options[at].0.clone()))
                .collect(),
            choices: kinds
                .iter()
                .zip(findings)
                .map(|(kind, it)| (kind.name.clone(), it.judged(players)))
                .collect(),
        })
    }
}

impl<H: HouseRules> Sitting<'_, H> {
    /// One part: jobs of so many games each, numbered from `first`, until there are enough. Returns
    /// how many.
    fn part<R: Send>(
        &mut self,
        (first, games_each): (u64, u64),
        work: impl Fn(&Table<H>, u64) -> Result<R> + Sync,
        mut absorb: impl FnMut(R),
    ) -> Result<u64> {
        let wanted = self.games.unwrap_or(USUAL_GAMES).div_ceil(games_each);
        let mut done = 0;
        let began = Instant::now();
        let time = self
            .games
            .is_none()
            .then(|| USUAL_TIME / self.parts[0] as u32);
        while done < wanted && time.is_none_or(|time| began.elapsed() < time) {
            let next = wanted.min(done + (done / 4).clamp(self.tables.len() as u64, 1024));
            let size = (next - done).div_ceil(4 * self.tables.len() as u64);
            let blocks = (done..next)
                .step_by(size as usize)
                .map(|at| first + at..first + next.min(at + size));
            let play = |table: &mut Table<H>, block: Range<u64>| {
                block.map(|it| work(table, it)).collect::<Result<Vec<_>>>()
            };
            self.crew
                .map_ordered(&mut self.tables, blocks, play, |results| {
                    results.into_iter().for_each(&mut absorb);
                    Ok(())
                })?;
            done = next;
            let share = time
                .map_or(0.0, |time| began.elapsed().div_duration_f64(time))
                .max(done as f64 / wanted as f64);
            (self.progress)((self.parts[1] as f64 + share.min(1.0)) / self.parts[0] as f64);
        }
        self.parts[1] += 1;
        Ok(done)
    }

    fn survey(&mut self, kinds: &[Kind]) -> Result<(u64, Vec<Finding>)> {
        let blank = |kind: &Kind| {
            let line = |(word, _): &(String, _)| {
                (
                    word.clone(),
                    OptionLine {
                        offered: 0.0,
                        best: 0.0,
                        cost: None,
                    },
                )
            };
            Finding {
                verdict: "",
                per_game: 0.0,
                stake: 0.0,
                options: kind.options.iter().map(line).collect(),
                advice: None,
            }
        };
        let mut all = Vec::from_iter(kinds.iter().map(blank));
        let games = self.part(
            (0, 1),
            |table, game| table.survey(kinds, game),
            |sightings| {
                for sighting in sightings {
                    let finding = &mut all[sighting.kind];
                    finding.per_game = finding.per_game + 1.0;
                    finding.stake = finding.stake + sighting.stake;
                    sighting
                        .offered
                        .iter()
                        .for_each(|&option| finding.options[option].1.offered += 1.0);
                    finding.options[sighting.taken].1.best += 1.0;
                }
            },
        )?;
        for finding in &mut all {
            let count = finding.per_game.max(1.0);
            finding.per_game = finding.per_game / games as f64;
            finding.stake = finding.stake / count;
            finding
                .options
                .iter_mut()
                .for_each(|(_, it)| (it.offered, it.best) = (it.offered / count, it.best / count));
        }
        Ok((games, all))
    }

    fn price(&mut self, kind: &Kind, finding: &mut Finding) -> Result<()> {
        let mut lines =
            Vec::from_iter(finding.options.iter_mut().map(|(_, line)| line).enumerate());
        lines.sort_by(|(_, a), (_, b)| b.best.total_cmp(&a.best));
        for (option, line) in lines
            .into_iter()
            .filter(|(_, line)| line.offered > 0.0)
            .take(TRIED)
        {
            line.cost = Some(self.cost(Policy::Always(kind, option))?);
        }
        finding.advice = kind
            .choice
            .map(|_| self.cost(Policy::Advised(kind)))
            .transpose()?;
        Ok(())
    }

    /// The mean over deals of `measure`, and its interval. That is never narrower than a difference
    /// could be which none of the deals has shown.
    fn contest(
        &mut self,
        [one, others]: [Policy; 2],
        first: u64,
        measure: fn([f64; 2]) -> f64,
    ) -> Result<Cost> {
        let mut mean = Mean::default();
        let players = self.players;
        let add = |deal| mean.add((measure(deal) * WHOLE).round() as i64, 1);
        let deals = self.part(
            (first, players),
            |table, game| table.deal(one, others, game),
            add,
        )?;
        let value = mean.value() / WHOLE;
        let unseen = 3.0 / (deals * players) as f64;
        let reach = (mean.interval()[1] / WHOLE - value).max(unseen);
        Ok(Cost {
            value,
            interval: [(value - reach).max(-1.0), (value + reach).min(1.0)],
            games: deals * players,
        })
    }

    fn cost(&mut self, policy: Policy) -> Result<Cost> {
        self.contest([policy, Policy::Expert], 0, |[won, equal]| equal - won)
    }

    /// On other games than those by which the constant policy was chosen.
    fn rung(&mut self, policy: Policy) -> Result<Rung> {
        let Cost {
            value,
            interval,
            games,
        } = self.contest([Policy::Expert, policy], 1 << 62, |[won, _]| won)?;
        Ok(Rung {
            rate: Rate {
                win_rate: value,
                interval: interval.map(|end| end.clamp(0.0, 1.0)),
            },
            games,
        })
    }
}
