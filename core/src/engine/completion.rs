//! Which options of an action's next argument are open.
//!
//! An option is open if the rule's `when` allows it, and if a depth-first search can then complete
//! the action. So a player is not led into an action that cannot be finished.

use arrayvec::ArrayVec;

use super::draft::{ArgumentKind, ArgumentSpec, Draft, closing_option};
use super::question::OptionSpan;
use super::{Ask, Form, MAX_RUNGS, Position, Question, Range, Ruleset};
use crate::Result;
use crate::internal::nouns::{Id, OptionId, Seat, Set};

/// After this many calls of `when`, the search takes it that the action can be completed.
const MAX_CALLS: u32 = 4_000;

pub(crate) struct Completion<'a, F> {
    ruleset: &'a Ruleset,
    position: &'a Position,
    /// Who uses the action.
    seat: Seat,
    /// The rule's `when`.
    allows: F,
    calls: u32,
}

/// Every index below `count`: both ends, then the middle, then the quarters, and so on. A stretch of
/// numbers that are allowed is soon met in this order.
fn coarse_to_fine(count: usize) -> impl Iterator<Item = usize> {
    let last = count - 1;
    let strides = std::iter::successors(Some(count.next_power_of_two() / 2), |stride| {
        Some(stride / 2)
    });
    let between = strides
        .take_while(|&stride| stride > 0)
        .flat_map(move |stride| (stride..last).step_by(2 * stride));
    [0, last].into_iter().take(count).chain(between)
}

impl<'a, F: FnMut(&Draft) -> Result<bool>> Completion<'a, F> {
    pub fn new(ruleset: &'a Ruleset, position: &'a Position, seat: Seat, allows: F) -> Self {
        Self {
            ruleset,
            position,
            seat,
            allows,
            calls: 0,
        }
    }

    /// Whether `draft` is allowed, and can be completed.
    pub fn is_viable(&mut self, draft: Draft) -> Result<bool> {
        self.search(&draft, 0)
    }

    /// An open set is tried only with the objects from the index `first_object` on, so that each
    /// set comes up once.
    fn search(&mut self, draft: &Draft, first_object: usize) -> Result<bool> {
        self.calls += 1;
        if !(self.allows)(draft)? {
            return Ok(false);
        }
        let Some(spec) = draft.next_argument(self.ruleset) else {
            return Ok(true);
        };
        if let Form::Range(range) = self.ruleset.form(spec.choice) {
            // A range that runs both ways is likeliest to be open at 0.
            let zero = range.span(0, 0).map(|span| span.first);
            let numbers = zero
                .into_iter()
                .chain(coarse_to_fine(range.count()).map(OptionId::at));
            return self.search_among(draft, spec, numbers);
        }
        let is_in_order =
            |option: &OptionId| *option == closing_option() || option.index() > first_object;
        let options = draft.permitted(self.ruleset, spec, self.seat, self.position);
        self.search_among(draft, spec, options.iter().filter(is_in_order))
    }

    /// Whether any of `options` for the argument `spec` leads to a complete action.
    #[inline(always)]
    fn search_among(
        &mut self,
        draft: &Draft,
        spec: &ArgumentSpec,
        options: impl Iterator<Item = OptionId>,
    ) -> Result<bool> {
        for option in options {
            let mut next = *draft;
            next.choose(spec.kind, option);
            // The option that adds an object is that object's index plus 1.
            let first_object = if next.chosen == draft.chosen {
                option.index()
            } else {
                0
            };
            if self.calls >= MAX_CALLS || self.search(&next, first_object)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The question for the next argument of `draft`, unless it has no open option.
    pub fn question(&mut self, draft: Draft) -> Result<Option<Ask>> {
        let Some(spec) = draft.next_argument(self.ruleset) else {
            return Ok(None);
        };
        let mut options = Set::EMPTY;
        let mut span = None;
        if let Form::Range(range) = self.ruleset.form(spec.choice) {
            span = self.open_span(draft, range)?;
            for rung in span.map_or(Set::EMPTY, OptionSpan::rungs).iter() {
                let number = span.map_or(rung, |span| span.on(rung));
                if self.is_open_number(draft, number.index())? {
                    options.insert(rung);
                }
            }
        } else {
            for option in draft
                .permitted(self.ruleset, spec, self.seat, self.position)
                .iter()
            {
                if self.is_viable(draft.after(spec.kind, option))? {
                    options.insert(option);
                }
            }
        }
        let question = Question {
            seat: self.seat,
            choice: spec.choice,
            options,
            object: None,
            amount: None,
        };
        Ok((!options.is_empty()).then_some(Ask { question, span }))
    }

    fn is_open_number(&mut self, draft: Draft, index: usize) -> Result<bool> {
        self.is_viable(draft.after(ArgumentKind::Number, OptionId::at(index)))
    }

    /// The least and the greatest open number. They are looked for among the rungs of the whole
    /// range, and then by bisection between two rungs.
    fn open_span(&mut self, draft: Draft, range: Range) -> Result<Option<OptionSpan>> {
        let whole = range.whole();
        let rungs: ArrayVec<usize, MAX_RUNGS> = whole
            .rungs()
            .iter()
            .map(|rung| whole.on(rung).index())
            .collect();
        let mut open = ArrayVec::<usize, MAX_RUNGS>::new();
        for &index in &rungs {
            if self.is_open_number(draft, index)? {
                open.push(index);
            }
        }
        let mut others = coarse_to_fine(range.count());
        while open.is_empty()
            && let Some(index) = others.next()
        {
            if self.is_open_number(draft, index)? {
                open.push(index);
            }
        }
        let Some(&lowest) = open.first() else {
            return Ok(None);
        };
        let highest = open[open.len() - 1];
        let closed_below = rungs.iter().copied().rfind(|&rung| rung < lowest);
        let closed_above = rungs.iter().copied().find(|&rung| rung > highest);
        Ok(Some(OptionSpan {
            first: self.bisect(draft, lowest, closed_below.unwrap_or(lowest))?,
            last: self.bisect(draft, highest, closed_above.unwrap_or(highest))?,
        }))
    }

    /// The last open number on the way from `open` to `closed`.
    fn bisect(&mut self, draft: Draft, mut open: usize, mut closed: usize) -> Result<OptionId> {
        while open.abs_diff(closed) > 1 {
            let middle = open.midpoint(closed);
            if self.is_open_number(draft, middle)? {
                open = middle;
            } else {
                closed = middle;
            }
        }
        Ok(OptionId::at(open))
    }
}

#[cfg(test)]
mod tests {
    use super::coarse_to_fine;

    #[test]
    fn coarse_to_fine_visits_every_index_once() {
        for count in 1..70 {
            let mut indices = Vec::from_iter(coarse_to_fine(count));
            indices.sort();
            assert_eq!(indices, Vec::from_iter(0..count));
        }
    }
}
