//! Training an expert, and then testing it on fresh games.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::{Batch, Rate, Tally, simulate};
use crate::bots::Expert;
use crate::game::{Options, Player, Setup};
use crate::output::Output;
use crate::training::{Cache, Training, train};
use crate::{Error, Fault, Result};

const TEST_GAMES: u64 = 20_000;
/// Where games are slow, the test against each bot ends after this share of the training's time, or
/// this long.
const TEST_SHARE: f64 = 0.1;
const LEAST_TEST: Duration = Duration::from_secs(1);

/// An expert in training. Whatever fails or is stopped, it holds what has been learnt.
pub struct Course {
    /// With the opponent, if there is one, in every seat.
    setup: Setup,
    against: Option<Player>,
    training: Training,
    expert: Expert,
    took: Duration,
}

/// The object that `train --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trained {
    pub games: u64,
    pub seconds: f64,
    pub seed: u64,
    pub players: usize,
    pub file: Option<PathBuf>,
    pub results: Vec<Grade>,
}

/// How it does with one bot in all the other seats.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Grade {
    pub against: String,
    pub games: u64,
    #[serde(flatten)]
    pub rate: Rate,
}

impl Course {
    /// Of the options' players, only their number counts.
    pub fn new(options: &Options, training: Training, against: Option<Player>) -> Result<Self> {
        if against
            .as_ref()
            .is_some_and(|player| player.as_policy().is_some())
        {
            return Err(Error::usage(
                "an expert trains against a bot or another expert, and not against a policy",
            ));
        }
        let players = vec![against.clone().unwrap_or(Player::Buyer); options.players.len()];
        let setup = Setup::new(&Options {
            players,
            ..options.clone()
        })?;
        setup.players[0].need_bot(&setup.rulebook)?;
        let expert = Expert::new(&setup.rulebook, training.seed, against.is_some());
        Ok(Self {
            against,
            setup,
            training,
            expert,
            took: Duration::ZERO,
        })
    }

    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    pub fn expert(&self) -> &Expert {
        &self.expert
    }

    /// Trains it, and writes what it has learnt to any `output`, even after Ctrl-C. `progress` is
    /// told how much is done, from 0 to 1.
    pub fn train_into(
        &mut self,
        output: Option<Output>,
        progress: &mut dyn FnMut(f64),
    ) -> Result<()> {
        let rulebook = &self.setup.rulebook;
        let began = Instant::now();
        let against = || {
            self.against
                .as_ref()
                .map(|player| player.need_bot(rulebook))
                .transpose()
        };
        let trained = train(
            &mut self.expert,
            rulebook,
            &self.training,
            &against,
            progress,
        );
        self.took = began.elapsed();
        if trained.is_ok() && self.expert.games() == 0 {
            return Err(Error::usage(
                "no game ended in that time, so nothing was learnt; give it more seconds",
            ));
        }
        output
            .filter(|_| self.has_learnt(&trained))
            .map_or(Ok(()), |output| self.expert.finish(output))
            .and(trained)
    }

    /// Whether a training that ended so has left anything to keep.
    pub fn has_learnt(&self, trained: &Result<()>) -> bool {
        trained
            .as_ref()
            .err()
            .is_none_or(|error| error.fault() == Fault::Interrupted && self.expert.games() > 0)
    }

    /// Where `expert` is kept for this setup.
    pub fn cache_file(&self) -> Result<PathBuf> {
        Cache::open(&self.setup.rulebook).map(|cache| cache.file().into())
    }

    /// Makes it the one that `expert` stands for in this setup, and returns true, unless that has
    /// learnt from more games.
    pub fn cache(&self) -> Result<bool> {
        let cache = Cache::open(&self.setup.rulebook)?;
        let is_best = cache
            .find_trained()
            .is_none_or(|kept| kept.games() <= self.expert.games());
        if is_best {
            cache.keep(&self.expert).map(|()| true)
        } else {
            Ok(false)
        }
    }

    /// Plays it against `buyer`, `shrewd` and any opponent that it had, with the seats rotated.
    pub fn test(&self, file: Option<&Path>) -> Result<Trained> {
        let own = self
            .against
            .clone()
            .filter(|player| !matches!(player, Player::Buyer | Player::Shrewd));
        let results = [Player::Buyer, Player::Shrewd]
            .into_iter()
            .chain(own)
            .map(|bot| self.grade(bot));
        Ok(Trained {
            games: self.expert.games(),
            seconds: self.took.as_secs_f64(),
            seed: self.training.seed,
            players: self.setup.players.len(),
            file: file.map(PathBuf::from),
            results: results.collect::<Result<_>>()?,
        })
    }

    fn grade(&self, bot: Player) -> Result<Grade> {
        let mut players = vec![bot.clone(); self.setup.players.len()];
        players[0] = Player::expert(Arc::new(self.expert.clone()), None);
        let setup = self.setup.with_players(players)?;
        let mut tally = Tally::default();
        let began = Instant::now();
        let time = self.took.mul_f64(TEST_SHARE).max(LEAST_TEST);
        // Each batch doubles the games so far, and so the time.
        while tally.games == 0 || tally.games < TEST_GAMES && began.elapsed() < time.mul_f64(0.7) {
            let batch = Batch::new(
                self.training.seed,
                tally
                    .games
                    .clamp(24, TEST_GAMES)
                    .min(TEST_GAMES - tally.games),
            );
            let batch = Batch {
                first_game: tally.games,
                threads: self.training.threads,
                rotate: true,
                ..batch
            };
            tally.merge(simulate(&setup, &batch, &mut |_| Ok(()))?);
        }
        Ok(Grade {
            against: bot.name(),
            games: tally.games,
            rate: Rate::of_twelfths(tally.wins[0].iter().sum(), tally.games),
        })
    }
}
