//! What players tend to answer to sealed questions.
//!
//! A search cannot work out another player's sealed answer, since the best answer depends on
//! everyone else's. So it draws that answer from the frequencies that were seen in training.

use crate::internal::engine::{Ask, Ruleset};
use crate::internal::nouns::{Id, OptionId};

/// Old counts are multiplied by this after each minibatch, so that recent answers weigh more.
const DECAY: f32 = 0.98;
/// A count below this is set to zero, since subnormal numbers are slow.
const NEGLIGIBLE: f32 = 1e-6;
/// Added to every count, so that an answer which was never seen is still possible.
const PRIOR: f32 = 0.05;

/// One answer to one sealed question, as an index into the model's counts.
pub(crate) struct SealedAnswer(usize);

impl SealedAnswer {
    /// A number counts as the nearest of the listed numbers.
    pub fn new(ruleset: &Ruleset, ask: Ask, answer: OptionId) -> Self {
        Self(row_start(ruleset, ask) + ask.listed_near(answer).index())
    }
}

#[derive(Clone, Debug)]
pub(crate) struct OpponentModel {
    /// Each sealable choice has some rows, and each row has a count for each option.
    pub counts: Vec<f32>,
}

/// A choice may be about any one of the objects, or about none.
fn rows_per_choice(ruleset: &Ruleset) -> usize {
    ruleset.edition.objects.len() + 1
}

/// Where the counts for `ask` begin.
fn row_start(ruleset: &Ruleset, ask: Ask) -> usize {
    let question = ask.question;
    let choice = ruleset
        .sealable
        .iter()
        .take_while(|&other| other != question.choice)
        .count();
    let row = question.object.map_or(0, |object| object.index() + 1);
    (choice * rows_per_choice(ruleset) + row) * OptionId::LIMIT
}

impl OpponentModel {
    pub fn new(ruleset: &Ruleset) -> Self {
        let rows = ruleset.sealable.len() * rows_per_choice(ruleset);
        Self {
            counts: vec![0.0; rows * OptionId::LIMIT],
        }
    }

    /// Counts the answers of one minibatch.
    pub fn update(&mut self, answers: &[SealedAnswer]) {
        for count in &mut self.counts {
            *count = if *count > NEGLIGIBLE {
                *count * DECAY
            } else {
                0.0
            };
        }
        for answer in answers {
            self.counts[answer.0] += 1.0;
        }
    }

    /// The answer to `ask` at `quantile` of the distribution, which is from 0 to 1.
    pub fn answer(&self, ruleset: &Ruleset, ask: Ask, quantile: f32) -> OptionId {
        let counts = &self.counts[row_start(ruleset, ask)..];
        let weight = |option: OptionId| counts[option.index()] + PRIOR;
        let options = ask.question.options;
        let mut remaining = quantile * options.iter().map(weight).sum::<f32>();
        let mut chosen = OptionId::default();
        for option in options.iter() {
            chosen = option;
            remaining -= weight(option);
            if remaining < 0.0 {
                break;
            }
        }
        ask.option(chosen)
    }
}
