//! The search. In each stage it tries points around its centre, fits a model to them, and moves to
//! the point that the model likes best, within a reach that shrinks. The best centre is then
//! confirmed on games that it has not met.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use serde::Serialize;
use serde_json::Value as Json;

use super::dial::Dial;
use super::model::{Model, Point, Trial};
use super::wish::{Figures, Measure, Wish, figures};
use super::write::edition_text;
use crate::chance::Stream;
use crate::edition::Setting;
use crate::game::{Options, Setup, Variant};
use crate::lab::{Axis, Batch};
use crate::output::Output;
use crate::training::check_seconds;
use crate::{Error, Result, interrupt};

const STAGES: usize = 8;
/// Shares of the time: for the original, for a stage's centre and its trials, and for the
/// confirmation.
const FIRST_LOOK: f64 = 0.03;
const CENTRE: f64 = 0.03;
const TRIALS: f64 = 0.075;
const CONFIRMATION: f64 = 0.12;
const FIRST_REACH: f64 = 0.35;
const SHRINKING: f64 = 0.7;
/// What the distance from the original costs, beside the wishes' shortfalls.
const PULL_HOME: f64 = 0.1;
/// The points at which a stage asks its model.
const GUESSES: usize = 20_000;
const FEWEST_GAMES: u64 = 12;

/// The object that `tune --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Tuned {
    /// Whether every wish is.
    pub met: bool,
    pub wishes: Vec<Granted>,
    pub changes: Vec<Change>,
    /// The fresh games that confirmed it, from the first of this seed.
    pub games: u64,
    pub seed: u64,
    pub file: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Granted {
    pub wish: String,
    pub before: f64,
    pub value: f64,
    pub met: bool,
    #[serde(skip)]
    pub is_a_share: bool,
}

#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Change {
    pub key: String,
    pub from: Json,
    pub to: Json,
}

pub struct Tuner {
    options: Options,
    original: Setup,
    dials: Vec<Dial>,
    wishes: Vec<Wish>,
    time: Duration,
    batch: Batch,
    output: Option<(PathBuf, Output)>,
    /// Games a second, in the last batch.
    pace: f64,
    stream: Stream,
}

impl Tuner {
    pub const USUAL_SECONDS: f64 = 20.0;

    /// Checks everything, and plays no game. Of `batch`, only the seed and the threads count.
    pub fn new(
        options: &Options,
        axes: &[Axis],
        wishes: &[Wish],
        seconds: f64,
        batch: Batch,
        out: Option<&Path>,
    ) -> Result<Self> {
        let time = Duration::from_secs_f64(check_seconds(seconds)?);
        if axes.is_empty() || wishes.is_empty() {
            return Err(Error::usage("tuning needs something to vary, and a wish"));
        } else if options
            .players
            .iter()
            .any(|player| player.name() == "expert" && player.spelling() == "expert")
        {
            return Err(Error::usage(
                "`expert` would be trained for every trial; train one into a file, and seat that",
            ));
        } else if out == Some(Path::new("-")) {
            return Err(Error::usage("give -o a file"));
        }
        let original = Setup::new(options)?;
        let detail = wishes.iter().any(|it| it.measure == Measure::LeadChanges);
        let tuner = Self {
            dials: Dial::all(&original, axes)?,
            output: out
                .map(|path| Output::create(path).map(|output| (path.into(), output)))
                .transpose()?,
            options: options.clone(),
            original,
            wishes: wishes.into(),
            time,
            batch: Batch {
                detail,
                threads: batch.threads,
                ..Batch::new(batch.seed, 1)
            },
            pace: 0.0,
            stream: Stream::new(batch.seed),
        };
        tuner
            .output
            .iter()
            .try_for_each(|(_, output)| output.spare(tuner.original.files()))?;
        for dial in &tuner.dials {
            // Of a long range, the first values and the last will do.
            let is_wanted = |&(at, _): &(usize, _)| {
                dial.scale.is_none() || at < 20 || at + 1 == dial.values.len()
            };
            for (_, value) in dial.values.iter().enumerate().filter(is_wanted) {
                tuner.with(vec![Setting {
                    key: dial.key.clone(),
                    value: value.clone(),
                }])?;
            }
        }
        Ok(tuner)
    }

    pub fn original(&self) -> &Setup {
        &self.original
    }

    fn with(&self, settings: Vec<Setting>) -> Result<Setup> {
        Setup::new(&self.options.varied(Variant {
            settings,
            ..Variant::default()
        }))
    }

    fn changes(&self, point: &[usize]) -> Vec<Change> {
        let change = |(dial, &at): (&Dial, &usize)| Change {
            key: dial.key.clone(),
            from: dial.original.clone(),
            to: dial.values[at].clone(),
        };
        self.dials
            .iter()
            .zip(point)
            .map(change)
            .filter(|change| change.from != change.to)
            .collect()
    }

    fn at(&self, point: &[usize]) -> Result<Setup> {
        self.with(
            self.changes(point)
                .into_iter()
                .map(|Change { key, to, .. }| Setting { key, value: to })
                .collect(),
        )
    }

    /// Plays games from this number on, for about this share of the time.
    fn play(&mut self, setup: &Setup, first_game: u64, share: f64) -> Result<(Figures, u64)> {
        let games = ((self.pace * share * self.time.as_secs_f64()) as u64).max(FEWEST_GAMES);
        let began = Instant::now();
        let report = Batch {
            first_game,
            games,
            ..self.batch
        }
        .report(setup)?;
        self.pace = games as f64 / began.elapsed().as_secs_f64().max(1e-6);
        Ok((figures(&report), games))
    }

    /// Games of the search lie far beyond those of the confirmation. A short batch first finds the
    /// pace, if need be.
    fn measure(&mut self, setup: &Setup, share: f64) -> Result<(Figures, u64)> {
        let first_game = (1 + self.stream.below(1 << 22) as u64) << 40;
        if share >= CENTRE {
            self.play(setup, first_game, 0.0)?;
            self.play(setup, first_game, share / 20.0)?;
        }
        self.play(setup, first_game, share)
    }

    fn trial(&mut self, point: Point, share: f64) -> Result<Trial> {
        self.measure(&self.at(&point)?, share)
            .map(|(figures, games)| Trial {
                point,
                figures,
                games,
            })
    }

    fn cost(&self, point: &[usize], figures: &Figures) -> f64 {
        let shortfalls = self
            .wishes
            .iter()
            .map(|wish| wish.shortfall(wish.value(figures, self.options.players.len())));
        let distance: f64 = self
            .dials
            .iter()
            .zip(point)
            .map(|(dial, &at)| dial.distance_from_home(at))
            .sum();
        // A wish that is far out of reach must not buy large changes with small gains.
        shortfalls
            .map(|it| {
                if it < 1.0 {
                    it * it
                } else {
                    1.0 + 2.0 * it.ln()
                }
            })
            .sum::<f64>()
            + PULL_HOME * distance
    }

    /// Anneals on the model.
    fn best_of(
        &self,
        model: &Model,
        centre: &[usize],
        near: &[Vec<usize>],
        stream: &mut Stream,
    ) -> Result<Point> {
        let mut now = (centre.to_vec(), self.cost(centre, &model.predict(centre)));
        let mut best = now.clone();
        for guess in 0..GUESSES {
            let mut point = now.0.clone();
            for _ in 0..=stream.below(3) {
                let dial = stream.below(near.len());
                point[dial] = near[dial][stream.below(near[dial].len())];
            }
            let cost = self.cost(&point, &model.predict(&point));
            let heat = 0.3 * PULL_HOME * (1.0 - guess as f64 / GUESSES as f64);
            if cost < now.1 - heat * stream.fraction().ln() {
                now = (point, cost);
            }
            if now.1 < best.1 {
                best = now.clone();
            }
        }
        interrupt::poll().map(|()| best.0)
    }

    fn search(&mut self, progress: &mut dyn FnMut()) -> Result<Point> {
        let mut centre = Point::from_iter(self.dials.iter().map(|dial| dial.home));
        let mut trials = Vec::new();
        let mut centres = Vec::new();
        let mut reach = FIRST_REACH;
        for stage in 0..=STAGES {
            centres.push(trials.len());
            trials.push(self.trial(centre.clone(), CENTRE)?);
            if stage == STAGES {
                break;
            }
            let near = Vec::from_iter(
                self.dials
                    .iter()
                    .zip(&centre)
                    .map(|(dial, &at)| dial.around(at, reach)),
            );
            let began = Instant::now();
            let count = 12 + 6 * self.dials.len();
            while began.elapsed() < self.time.mul_f64(TRIALS) {
                let point = near
                    .iter()
                    .map(|near| near[self.stream.below(near.len())])
                    .collect();
                trials.push(self.trial(point, TRIALS / count as f64)?);
                progress();
            }
            let model = Model::fit(&self.dials, &centre, &trials, reach);
            let mut stream = Stream::new(stage as u64);
            centre = self.best_of(&model, &centre, &near, &mut stream)?;
            reach = reach * SHRINKING;
        }
        let cost = |at: usize| self.cost(&trials[at].point, &trials[at].figures);
        Ok(centres
            .into_iter()
            .min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
            .map_or(centre, |at| trials[at].point.clone()))
    }

    /// Searches, confirms, and writes the edition. `progress` is told how much is done, from 0 to
    /// 1.
    pub fn run(mut self, progress: &mut dyn FnMut(f64)) -> Result<Tuned> {
        let began = Instant::now();
        let time = self.time;
        let (before, _) = self.measure(&self.original.clone(), FIRST_LOOK)?;
        let point =
            self.search(&mut || progress(began.elapsed().div_duration_f64(time).min(1.0)))?;
        let setup = self.at(&point)?;
        let changes = self.changes(&point);
        self.play(&setup, 0, CONFIRMATION / 20.0)?;
        let (after, games) = self.play(&setup, 0, CONFIRMATION)?;
        let grant = |wish: &Wish| {
            let [before, value] =
                [before, after].map(|figures| wish.value(&figures, self.options.players.len()));
            Granted {
                wish: wish.text.clone(),
                before,
                value,
                met: wish.is_met(value),
                is_a_share: wish.measure.is_a_share(),
            }
        };
        let wishes = Vec::from_iter(self.wishes.iter().map(grant));
        let file = self.output.as_ref().map(|it| it.0.clone());
        if let Some((path, output)) = self.output {
            let told = wishes
                .iter()
                .map(|it| format!("{}{}", it.wish, if it.met { "" } else { " (not met)" }));
            output.finish_with(&edition_text(
                &setup,
                &self.options.edition,
                &Vec::from_iter(told).join(", "),
                &path,
            )?)?;
        }
        Ok(Tuned {
            met: wishes.iter().all(|wish| wish.met),
            wishes,
            changes,
            games,
            seed: self.batch.seed,
            file,
        })
    }
}
