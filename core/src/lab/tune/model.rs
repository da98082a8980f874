//! A linear model of the figures near one point, fitted to noisy batches.
//!
//! A batch that is short enough to be played thousands of times tells little by itself. A fit to
//! all of them lets each game inform every dial's slope at once, which an optimiser that only ranks
//! its trials cannot do.

use super::dial::Dial;
use super::wish::Figures;

const SWEEPS: usize = 60;

/// A place on each dial.
pub(super) type Point = Vec<usize>;

pub(super) struct Trial {
    pub point: Point,
    pub figures: Figures,
    pub games: u64,
}

/// A dial's number, or whether it is at one of its words.
#[derive(Clone, Copy)]
enum Term {
    Constant,
    Slope(usize),
    Word(usize, usize),
}

pub(super) struct Model<'a> {
    dials: &'a [Dial],
    centre: &'a [usize],
    terms: Vec<(Term, Figures)>,
}

impl<'a> Model<'a> {
    /// Least squares by one term at a time. A trial counts less the further it lies beyond `reach`.
    pub fn fit(dials: &'a [Dial], centre: &'a [usize], trials: &[Trial], reach: f64) -> Self {
        let terms_of = |(at, dial): (usize, &Dial)| match dial.scale {
            Some(_) => vec![Term::Slope(at)],
            None => (0..dial.values.len())
                .filter(|&it| it != centre[at])
                .map(|it| Term::Word(at, it))
                .collect(),
        };
        let terms = [Term::Constant]
            .into_iter()
            .chain(dials.iter().enumerate().flat_map(terms_of));
        let mut model = Self {
            dials,
            centre,
            terms: terms.map(|term| (term, Figures::default())).collect(),
        };
        let weight = |trial: &Trial| {
            let apart = dials
                .iter()
                .zip(centre)
                .zip(&trial.point)
                .map(|((dial, &a), &b)| {
                    let unit = reach.max(1.0 / dial.values.len() as f64);
                    (dial.between(a, b) / unit).powi(2)
                });
            trial.games as f64 * (-apart.sum::<f64>() / dials.len() as f64).exp()
        };
        let weights = Vec::from_iter(trials.iter().map(weight));
        let mut errors = Vec::from_iter(trials.iter().map(|trial| trial.figures));
        for at in (0..SWEEPS)
            .flat_map(|_| 0..model.terms.len())
            .collect::<Vec<_>>()
        {
            let inputs = Vec::from_iter(
                trials
                    .iter()
                    .map(|trial| model.input(model.terms[at].0, &trial.point)),
            );
            let spread = inputs
                .iter()
                .zip(&weights)
                .map(|(x, weight)| weight * x * x)
                .sum::<f64>()
                + 1e-9;
            for (figure, slope) in model.terms[at].1.iter_mut().enumerate() {
                let pulls = errors
                    .iter()
                    .zip(&inputs)
                    .zip(&weights)
                    .map(|((error, x), weight)| weight * x * error[figure]);
                let change = pulls.sum::<f64>() / spread;
                errors
                    .iter_mut()
                    .zip(&inputs)
                    .for_each(|(error, x)| error[figure] -= change * x);
                *slope += change;
            }
        }
        model
    }

    fn input(&self, term: Term, point: &[usize]) -> f64 {
        match term {
            Term::Constant => 1.0,
            Term::Slope(at) => self.dials[at]
                .scale
                .as_ref()
                .map_or(0.0, |it| it[point[at]] - it[self.centre[at]]),
            Term::Word(at, word) => f64::from(point[at] == word),
        }
    }

    pub fn predict(&self, point: &[usize]) -> Figures {
        self.terms
            .iter()
            .fold(Figures::default(), |sum, (term, slopes)| {
                let input = self.input(*term, point);
                std::array::from_fn(|figure| sum[figure] + input * slopes[figure])
            })
    }
}
