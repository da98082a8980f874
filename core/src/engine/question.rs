//! The forms that a house rule's decision can take: a list of options, a range of numbers, or
//! actions.

use super::Question;
use crate::nouns::{ChoiceId, Id, OptionId, Seat, Set};

/// The most numbers of a range that are listed as moves.
pub(crate) const MAX_RUNGS: usize = 16;
pub(crate) const MAX_ACTIONS: usize = 8;
/// The most actions in one turn.
pub(crate) const MAX_USES: u8 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    Listed,
    /// Its options are the rungs, `#1` and on.
    Range(Range),
    /// It is never asked, but may be used so many times a turn.
    Action(u8),
    /// The step at which actions are used. It has no options of its own.
    Act,
}

/// Whole numbers from `min` to `max`, `step` apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Range {
    pub min: i64,
    pub max: i64,
    pub step: i64,
}

impl Range {
    pub fn number(self, option: OptionId) -> i64 {
        self.min + self.step * option.index() as i64
    }

    /// Those of its numbers that lie from `least` to `most`, if there are any.
    pub(crate) fn span(self, least: i64, most: i64) -> Option<OptionSpan> {
        let first = least.clamp(self.min, self.max + 1) - self.min;
        let last = most.clamp(self.min - 1, self.max) - self.min;
        let first = (first + self.step - 1) / self.step;
        let last = last.div_euclid(self.step);
        (first <= last)
            .then(|| OptionSpan(OptionId::at(first as usize), OptionId::at(last as usize)))
    }
}

/// The first and the last option of a range that are on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OptionSpan(pub OptionId, pub OptionId);

impl OptionSpan {
    /// Its numbers, in a choice of this form.
    pub fn within(self, form: Form) -> Option<Range> {
        let Form::Range(range) = form else {
            return None;
        };
        Some(Range {
            min: range.number(self.0),
            max: range.number(self.1),
            ..range
        })
    }

    pub fn rungs(self) -> Set<OptionId> {
        Set::first(MAX_RUNGS.min(self.1.index() - self.0.index() + 1))
    }

    /// The option on a rung. They are evenly spread, with one at each end.
    pub fn on(self, rung: OptionId) -> OptionId {
        let width = self.1.index() - self.0.index();
        let gaps = self.rungs().len().max(2) - 1;
        OptionId::at(self.0.index() + (rung.index() * width + gaps / 2) / gaps)
    }
}

/// A question in full. For a range, its `options` are the rungs of its `span`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ask {
    pub question: Question,
    pub span: Option<OptionSpan>,
}

impl Ask {
    /// The option that stands at one of the question's `options`.
    pub fn option(self, listed: OptionId) -> OptionId {
        self.span.map_or(listed, |span| span.on(listed))
    }

    pub fn options(self) -> impl Iterator<Item = OptionId> + Clone {
        self.question
            .options
            .iter()
            .map(move |listed| self.option(listed))
    }

    /// The one of the question's `options` that stands nearest to an answer.
    pub fn listed_near(self, answer: OptionId) -> OptionId {
        self.question
            .options
            .iter()
            .min_by_key(|&it| self.option(it).index().abs_diff(answer.index()))
            .unwrap_or_default()
    }

    pub fn offers(self, option: OptionId) -> bool {
        self.span.map_or(
            self.question.options.contains(option),
            |OptionSpan(first, last)| (first..=last).contains(&option),
        )
    }

    pub fn of(self, seat: Seat) -> Self {
        Self {
            question: Question {
                seat,
                ..self.question
            },
            ..self
        }
    }
}

/// The answers to a question that is put to everyone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Answers {
    pub given: Set<Seat>,
    pub by_seat: [OptionId; Seat::LIMIT],
}

/// What a position holds of a pending question beyond the [`Question`] itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Terms {
    pub span: Option<OptionSpan>,
    pub sealed: bool,
    /// For each action: its choice, the options that are open, and how often it was used in this
    /// turn.
    pub actions: [ChoiceId; MAX_ACTIONS],
    pub open: [Set<OptionId>; MAX_ACTIONS],
    pub used: [u8; MAX_ACTIONS],
}
