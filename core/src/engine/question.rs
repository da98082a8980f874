//! The forms that a house rule's decision can take: a list of options, a range of numbers, or
//! actions.

use super::{CardCounts, Draft, Question};
use crate::internal::nouns::{ChoiceId, Id, OptionId, Seat, Set};

/// The most numbers of a range that are listed as moves. Those numbers are its rungs.
pub(crate) const MAX_RUNGS: usize = 16;
pub(crate) const MAX_ACTIONS: usize = 16;
/// The most uses of actions in one turn.
pub(crate) const MAX_USES: u8 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Form {
    Listed,
    /// Its options are the rungs, `#1` and on.
    Range(Range),
    /// It is never asked. A player may use it this many times a turn.
    Action(u8),
    /// The entry that reserves the name `act`. Observations and experts' files list it as a choice.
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

    /// How many numbers it has.
    pub(crate) fn count(self) -> usize {
        ((self.max - self.min) / self.step) as usize + 1
    }

    pub(crate) fn whole(self) -> OptionSpan {
        OptionSpan {
            first: OptionId::at(0),
            last: OptionId::at(self.count() - 1),
        }
    }

    /// Its numbers from `least` to `most`, if there are any.
    pub(crate) fn span(self, least: i64, most: i64) -> Option<OptionSpan> {
        let least_offset = least.clamp(self.min, self.max + 1) - self.min;
        let most_offset = most.clamp(self.min - 1, self.max) - self.min;
        let first = (least_offset + self.step - 1) / self.step;
        let last = most_offset.div_euclid(self.step);
        if first > last {
            return None;
        }
        Some(OptionSpan {
            first: OptionId::at(first as usize),
            last: OptionId::at(last as usize),
        })
    }
}

/// The part of a range that is on offer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct OptionSpan {
    pub first: OptionId,
    pub last: OptionId,
}

impl OptionSpan {
    /// Its numbers, in a choice of this form.
    pub fn within(self, form: Form) -> Option<Range> {
        let Form::Range(range) = form else {
            return None;
        };
        Some(Range {
            min: range.number(self.first),
            max: range.number(self.last),
            ..range
        })
    }

    pub fn rungs(self) -> Set<OptionId> {
        Set::first(MAX_RUNGS.min(self.last.index() - self.first.index() + 1))
    }

    /// The option on a rung. The rungs are evenly spread, with one at each end.
    pub fn on(self, rung: OptionId) -> OptionId {
        let width = self.last.index() - self.first.index();
        let gaps = self.rungs().len().max(2) - 1;
        OptionId::at(self.first.index() + (rung.index() * width + gaps / 2) / gaps)
    }
}

/// A question in full. For a range, the question's `options` are the rungs of `span`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Ask {
    pub question: Question,
    pub span: Option<OptionSpan>,
}

impl Ask {
    /// The real option for one of the question's `options`.
    pub fn option(self, listed: OptionId) -> OptionId {
        self.span.map_or(listed, |span| span.on(listed))
    }

    pub fn options(self) -> impl Iterator<Item = OptionId> + Clone {
        self.question
            .options
            .iter()
            .map(move |listed| self.option(listed))
    }

    /// Which of the question's `options` is nearest to `answer`.
    pub fn listed_near(self, answer: OptionId) -> OptionId {
        let distance = |&listed: &OptionId| self.option(listed).index().abs_diff(answer.index());
        self.question
            .options
            .iter()
            .min_by_key(distance)
            .unwrap_or_default()
    }

    pub fn offers(self, option: OptionId) -> bool {
        match self.span {
            Some(span) => (span.first..=span.last).contains(&option),
            None => self.question.options.contains(option),
        }
    }

    /// The open options, given those that the choice's `when` has `allowed`. If it has allowed none,
    /// the first option is open.
    pub fn open_options(self, allowed: Set<OptionId>) -> Set<OptionId> {
        if allowed.is_empty() {
            self.question.options.iter().take(1).collect()
        } else {
            allowed
        }
    }

    /// The same question, put to `seat`.
    pub fn of(mut self, seat: Seat) -> Self {
        self.question.seat = seat;
        self
    }
}

/// The answers to a question that is put to everyone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Answers {
    pub given: Set<Seat>,
    pub by_seat: [OptionId; Seat::LIMIT],
}

/// What a position holds of a house rule's pending decision, beyond the step itself.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Terms {
    pub span: Option<OptionSpan>,
    pub sealed: bool,
    /// The ruleset's actions, in order. The next two fields follow that order.
    pub actions: [ChoiceId; MAX_ACTIONS],
    /// The options of each action that may be used now.
    pub open: [Set<OptionId>; MAX_ACTIONS],
    /// How often each action has been used in this turn.
    pub used: [u8; MAX_ACTIONS],
    /// The action whose argument is being asked.
    pub draft: Option<Draft>,
    /// Whether a house rule asked for that action, rather than the player beginning it.
    pub was_asked: bool,
    /// The options of the pending choice that are open, where only its player may know that.
    pub private_options: Option<Set<OptionId>>,
    /// The cards that the pending draw to a hand may give.
    pub pile: CardCounts,
}

impl Terms {
    /// Forgets the action whose argument was being asked. Returns whether a house rule asked for it.
    pub fn end_draft(&mut self) -> bool {
        self.draft = None;
        self.span = None;
        std::mem::take(&mut self.was_asked)
    }
}
