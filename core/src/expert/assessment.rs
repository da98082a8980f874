//! The verdict at the end of a training: how far to trust the expert, and whether to train on.
//!
//! The expert plays fresh deals from every seat, against `shrewd` and against its own earlier self.
//! Each match is bounded by work and not by the clock, so the verdict is the same on any machine.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};
use serde_json::{Value as Json, json};

use super::model::Model;
use super::move_picker::MovePicker;
use super::training::{TRAINING_SHARE, TrainingRecord, note_training};
use super::{Expert, ExpertBot, Training};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, NoEvents};
use crate::internal::eval::final_chances;
use crate::internal::heuristics::Shrewd;
use crate::internal::interrupt;
use crate::internal::lua::{FromLuaRules, LuaRules};
use crate::internal::nouns::{Id, Seat};
use crate::internal::parallel::{WorkerPool, blocks, threads_or_cores};
use crate::internal::playout::{NoObserver, play_out};
use crate::internal::statistics::{FixedPointMean, Rate};

/// Each match takes this share of the training's turns and search nodes, within these bounds.
const WORK_SHARE: f64 = 0.125;
const MIN_WORK: u64 = 100_000;
/// If the match against `shrewd` has not told who is better by then, it gets this many times the work.
const OVERTIME: u64 = 3;
const MAX_GAMES: u64 = 20_000;
/// A match is played in batches, and each adds this fraction to the deals so far.
const BATCH_GROWTH: u64 = 4;
const MAX_BLOCK_DEALS: u64 = 16;
/// A gain of less than this from the second half of the games is not worth as much time again.
const WORTHWHILE_GAIN: f64 = 0.015;
/// After a short training on top of a long one, the earliest self at hand has had most of the games.
/// One with more than this share of them cannot show that there is no more to gain.
const MAX_EARLIER_SHARE: f64 = 0.6;
/// Nor can fewer games than this show it, since learning has hardly begun by then.
const MIN_GAMES_TO_LEVEL_OFF: u64 = 5_000;

/// An expert's result with one kind of player in all the other seats.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MatchResult {
    pub games: u64,
    pub win_rate: f64,
    pub interval: [f64; 2],
    /// What each of equal players would win: an equal share of the games that had a winner.
    pub par: f64,
}

impl MatchResult {
    pub fn rate(&self) -> Rate {
        Rate {
            win_rate: self.win_rate,
            interval: self.interval,
        }
    }

    fn is_undecided(&self) -> bool {
        (self.interval[0]..=self.interval[1]).contains(&self.par)
    }

    fn is_above_par(&self) -> bool {
        self.interval[0] > self.par
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Assessment {
    pub shrewd: MatchResult,
    /// Against its own self of about half the games.
    pub half: MatchResult,
    /// The games that this earlier self had learnt from.
    pub half_games: u64,
    /// The games that the expert has learnt from.
    pub games: u64,
}

impl Assessment {
    /// Whether the expert has not been shown to play better than `shrewd`.
    pub fn is_poor(&self) -> bool {
        !self.shrewd.is_above_par()
    }

    /// Whether its last games are shown to have gained it next to nothing.
    fn has_levelled_off(&self) -> bool {
        self.games >= MIN_GAMES_TO_LEVEL_OFF
            && self.half_games as f64 <= MAX_EARLIER_SHARE * self.games as f64
            && self.half.interval[1] < self.half.par + WORTHWHILE_GAIN
    }

    pub fn should_train_on(&self) -> bool {
        self.is_poor() || !self.has_levelled_off()
    }

    pub fn in_words(&self) -> String {
        let trust = if !self.is_poor() {
            "It plays better than `shrewd`."
        } else if self.shrewd.interval[1] < self.shrewd.par {
            "It plays worse than `shrewd`, so do not trust its hints, reviews or audits."
        } else {
            "It is not shown to play better than `shrewd`, so put little trust in its hints, reviews and audits."
        };
        let outlook = match (self.has_levelled_off(), self.half.is_above_par()) {
            (true, _) if self.is_poor() => {
                "The second half of its games gained it little. Train on for much longer, with `--from`; if that does not help, these rules may leave little to learn."
            }
            (true, _) => {
                "The second half of its games gained it little, so there is no need to train on."
            }
            (false, true) => {
                "It beats its earlier self, so it was still gaining. Train on, with `--from`."
            }
            (false, false) => {
                "The test cannot tell whether it was still gaining. Train on, with `--from`, to find out."
            }
        };
        format!("{trust} {outlook}")
    }

    /// With what follows from its figures.
    pub fn to_json(&self) -> Json {
        let mut json = json!(self);
        json["poor"] = self.is_poor().into();
        json["train_on"] = self.should_train_on().into();
        json["text"] = self.in_words().into();
        json
    }
}

/// How a report gives a verdict.
pub(crate) fn serialize_verdict<S: Serializer>(
    verdict: &Option<Assessment>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    verdict
        .as_ref()
        .map(Assessment::to_json)
        .serialize(serializer)
}

/// What one game of a match gives.
#[derive(Clone, Copy, Default)]
struct MatchGame {
    /// The expert's share of the win.
    share: f64,
    has_winner: bool,
    work: u64,
}

impl MatchGame {
    fn new<S>(run: &Run<S>, seat: Seat, nodes: u64) -> Self {
        Self {
            share: final_chances(run.position())[seat.index()],
            has_winner: !run.position().winners().is_empty(),
            work: run.turns + nodes + 1,
        }
    }
}

/// One thread's house rules and players.
struct MatchWorker<H> {
    house: H,
    bot: ExpertBot,
}

impl<H: HouseRules> MatchWorker<H> {
    /// The expert plays as it will at a table.
    fn against_shrewd(&self, mut run: Run<H::Storage>, seat: Seat) -> Result<MatchGame> {
        let house = &self.house;
        let shrewd = Shrewd::new(&house.ruleset().edition);
        let mut search = self.bot.evaluator(house);
        let decide = |run: &Run<H::Storage>, decider| {
            interrupt::poll()?;
            let guess = house.hides().then(|| run.state_for_mover(house));
            let state = guess.as_ref().unwrap_or(&run.state);
            if decider == seat {
                self.bot.decide_by(&mut search, house, run, state)
            } else {
                shrewd.decide(house, state.view())
            }
        };
        play_out(house, &mut run, decide, &mut NoObserver)?;
        Ok(MatchGame::new(&run, seat, search.nodes()))
    }

    /// Both play as in training, which leaves time for many more games.
    fn against_model(
        &self,
        other: &Model,
        mut run: Run<H::Storage>,
        seat: Seat,
    ) -> Result<MatchGame> {
        let house = &self.house;
        let encoder = self.bot.encoder();
        let mut pickers: [_; Seat::LIMIT] = std::array::from_fn(|index| {
            let model = if index == seat.index() {
                &self.bot.expert().model
            } else {
                other
            };
            MovePicker::new(house, model, encoder)
        });
        let decide = |run: &Run<H::Storage>, decider: Seat| {
            interrupt::poll()?;
            for (index, picker) in pickers.iter_mut().enumerate() {
                if index != decider.index() {
                    picker.drop_plan();
                }
            }
            pickers[decider.index()].decide(house, run)
        };
        play_out(house, &mut run, decide, &mut NoObserver)?;
        Ok(MatchGame::new(
            &run,
            seat,
            pickers.iter().map(MovePicker::nodes).sum(),
        ))
    }
}

/// The two matches under way.
struct Assessor<'a, H> {
    workers: Vec<MatchWorker<H>>,
    pool: WorkerPool,
    seed: u64,
    work_per_match: u64,
    matches_done: u32,
    on_progress: &'a mut dyn FnMut(f64),
}

impl<H: HouseRules> Assessor<'_, H> {
    /// Plays each deal with the expert in every seat, until the match has had its work. If it is
    /// then undecided, it gets `overtime` times that work in all.
    fn play_match(
        &mut self,
        overtime: u64,
        play_game: impl Fn(&MatchWorker<H>, Run<H::Storage>, Seat) -> Result<MatchGame> + Sync,
    ) -> Result<MatchResult> {
        let players = self.workers[0].house.ruleset().players;
        let max_deals = MAX_GAMES / players as u64;
        let seed = self.seed;
        let play_deals = |worker: &mut MatchWorker<H>, deals: std::ops::Range<u64>| {
            let mut games = Vec::new();
            for deal in deals {
                interrupt::poll()?;
                for seat in worker.house.ruleset().seats() {
                    games.push(play_game(
                        worker,
                        Run::new(&worker.house, seed, deal, &mut NoEvents)?,
                        seat,
                    )?);
                }
            }
            Ok(games)
        };

        let mut games: Vec<MatchGame> = Vec::new();
        let mut deals = 0;
        let mut allowed_work = self.work_per_match;
        let mut work = 0;
        while work < allowed_work && deals < max_deals {
            let batch = (deals / BATCH_GROWTH).max(1).min(max_deals - deals);
            let jobs = blocks(
                deals..deals + batch,
                batch.div_ceil(MAX_BLOCK_DEALS).min(MAX_BLOCK_DEALS),
            );
            self.pool
                .map_ordered(&mut self.workers, jobs, play_deals, |played| {
                    games.extend(played);
                    Ok(())
                })?;
            deals += batch;
            work = games.iter().map(|game| game.work).sum();
            if work >= allowed_work && match_result(&games, players).is_undecided() {
                allowed_work = overtime * self.work_per_match;
            }
            let share_of_work = work as f64 / self.work_per_match as f64;
            let share_done = share_of_work.max(deals as f64 / max_deals as f64).min(1.0);
            let of_both = f64::midpoint(self.matches_done.into(), share_done);
            (self.on_progress)(TRAINING_SHARE + (1.0 - TRAINING_SHARE) * of_both);
        }
        self.matches_done += 1;
        Ok(match_result(&games, players))
    }
}

/// `games` are whole deals, one after another.
fn match_result(games: &[MatchGame], players: usize) -> MatchResult {
    let mut mean = FixedPointMean::default();
    for deal in games.chunks(players) {
        mean.add(deal.iter().map(|game| game.share).sum::<f64>() / players as f64);
    }
    let count = games.len() as u64;
    let won = games.iter().filter(|game| game.has_winner).count();
    MatchResult {
        games: count,
        win_rate: mean.value(),
        interval: mean
            .interval_over_games(count)
            .map(|end| end.clamp(0.0, 1.0)),
        par: won as f64 / count as f64 / players as f64,
    }
}

/// Tests an expert whose training has just ended, and gives it the verdict. `on_progress` is told
/// the share of training and test together that is done.
pub(crate) fn assess<H: FromLuaRules>(
    expert: &mut Expert,
    record: TrainingRecord,
    rules: &LuaRules,
    training: &Training,
    on_progress: &mut dyn FnMut(f64),
) -> Result<()> {
    let shared = Arc::new(expert.clone());
    let new_worker = |_| {
        Ok(MatchWorker {
            house: H::open(rules)?,
            bot: ExpertBot::new(shared.clone(), &rules.ruleset),
        })
    };
    let threads = threads_or_cores(training.threads)?.min(MAX_BLOCK_DEALS as usize);
    let mut assessor = Assessor {
        workers: (0..threads).map(new_worker).collect::<Result<_>>()?,
        pool: WorkerPool::default(),
        seed: training.seed,
        work_per_match: ((record.work as f64 * WORK_SHARE) as u64).max(MIN_WORK),
        matches_done: 0,
        on_progress,
    };
    let earlier_self = &record.earlier_self;
    let shrewd = assessor.play_match(OVERTIME, MatchWorker::against_shrewd);
    let shrewd = shrewd.map_err(note_training)?;
    let half = assessor.play_match(1, |worker, run, seat| {
        worker.against_model(earlier_self, run, seat)
    });
    expert.assessment = Some(Assessment {
        shrewd,
        half: half.map_err(note_training)?,
        half_games: earlier_self.games,
        games: expert.games(),
    });
    Ok(())
}
