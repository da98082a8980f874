//! What players tend to answer under seal. Such an answer cannot be worked out, since it turns on
//! the others', so the expert replies to those that it met in training.

use crate::engine::{Ask, Ruleset};
use crate::nouns::{Id, OptionId};

/// How much an answer counts beside one that is a batch of games newer.
const FADING: f32 = 0.98;
/// The weight of an answer that was never met.
const UNMET: f32 = 0.05;

/// One answer to one question.
pub(crate) struct Habit(usize);

/// A weight for each choice that can be sealed, each object at stake or none, and each listed
/// option.
#[derive(Clone, Debug)]
pub(crate) struct Habits(pub(super) Vec<f32>);

fn first_of(ruleset: &Ruleset, Ask { question, .. }: Ask) -> usize {
    let choice = ruleset
        .sealable
        .iter()
        .take_while(|&other| other != question.choice)
        .count();
    (choice * (ruleset.edition.objects.len() + 1) + question.object.map_or(0, |id| id.index() + 1))
        * OptionId::LIMIT
}

impl Habit {
    /// A number counts as its nearest rung.
    pub fn of(ruleset: &Ruleset, ask: Ask, answer: OptionId) -> Self {
        Self(first_of(ruleset, ask) + ask.listed_near(answer).index())
    }
}

impl Habits {
    pub fn new(ruleset: &Ruleset) -> Self {
        Self(vec![
            0.0;
            ruleset.sealable.len()
                * (ruleset.edition.objects.len() + 1)
                * OptionId::LIMIT
        ])
    }

    pub fn learn(&mut self, met: &[Habit]) {
        self.0.iter_mut().for_each(|weight| {
            *weight = if *weight > 1e-6 {
                *weight * FADING
            } else {
                0.0
            }
        });
        met.iter().for_each(|habit| self.0[habit.0] += 1.0);
    }

    /// The answer at this quantile, from 0 to 1.
    pub fn answer(&self, ruleset: &Ruleset, ask: Ask, quantile: f32) -> OptionId {
        let weights = &self.0[first_of(ruleset, ask)..];
        let options = ask.question.options.iter();
        let weight = |listed: OptionId| weights[listed.index()] + UNMET;
        let mut left = quantile * options.clone().map(weight).sum::<f32>();
        let reached = options.clone().find(|&listed| {
            left -= weight(listed);
            left < 0.0
        });
        ask.option(reached.or(options.last()).unwrap_or_default())
    }
}
