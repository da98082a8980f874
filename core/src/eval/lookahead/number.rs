//! Choosing a number from a range.
//!
//! A number that another player may refuse is a price. It is set so that both sides gain equally
//! (the egalitarian solution of bargaining), which the secant method finds in a few tries. Any other
//! number is the best rung, refined by a pattern search.

use super::proposal::{Proposal, leaves_room};
use super::root::decider;
use super::{Lookahead, Subtree};
use crate::Result;
use crate::internal::engine::{
    ArgumentKind, Ask, Completion, Draft, Form, HouseRules, MAX_RUNGS, Move, NoEvents, OptionSpan,
    State,
};
use crate::internal::eval::Evaluator;
use crate::internal::nouns::{ChoiceId, Id, OptionId};

/// The most prices that are tried for one proposal.
const MAX_PRICES: usize = 7;
/// The second price lies this fraction of the open range from the first.
const FIRST_STRIDE: usize = 12;
/// Two gains count as equal if they differ by less than this share of the proposer's.
const TOLERANCE: f32 = 0.15;

/// A number, and the state after it.
type NamedNumber<S> = (OptionId, Box<State<S>>);

/// Where a number goes.
#[derive(Clone, Copy)]
pub(super) enum NumberSlot {
    /// It answers this question, which is pending.
    Answer(Ask),
    /// It is the one argument that this draft lacks, and has this entry among the choices.
    LastArgument(Draft, ChoiceId),
}

/// What a search of some terms found.
#[derive(Clone, Copy)]
pub(super) struct TermsFound {
    pub subtree: Subtree,
    /// How well the terms might do as a part of larger ones. For a proposal, it is the mean gain of
    /// the two sides, even if one of them refuses.
    pub promise: f32,
}

/// A price, and what each side gains if it is accepted.
#[derive(Clone, Copy)]
struct PriceTrial {
    number: OptionId,
    accepted: Subtree,
    own_gain: f32,
    their_gain: f32,
    proposal: Proposal,
}

impl PriceTrial {
    fn new(number: OptionId, proposal: Proposal, accepted: Subtree) -> Self {
        Self {
            number,
            accepted,
            own_gain: proposal.gain(&accepted, proposal.proposer),
            their_gain: proposal.gain(&accepted, proposal.replier),
            proposal,
        }
    }

    /// The price hardly changes this, since it only moves chances between the two sides.
    fn mean_gain(&self) -> f32 {
        f32::midpoint(self.own_gain, self.their_gain)
    }

    fn lesser_gain(&self) -> f32 {
        self.own_gain.min(self.their_gain)
    }

    /// It is 0 at the price to name. There the proposer gains as much as the replier, and enough.
    fn imbalance(&self) -> f32 {
        self.own_gain - self.their_gain.max(self.proposal.gain_to_propose())
    }

    /// Any price that is safe for the proposer ranks above all that are not.
    fn rank(&self) -> f32 {
        if self.own_gain > self.proposal.gain_to_accept {
            self.lesser_gain()
        } else {
            self.own_gain - 2.0
        }
    }
}

/// The next price to try. It lies between the nearest two with imbalances of opposite signs (false
/// position), or else on the line through the last two (secant).
fn next_price(trials: &[PriceTrial], span: OptionSpan) -> Option<OptionId> {
    let first = span.first.index();
    let last = span.last.index();
    let nearest = |is_above: bool| {
        let side = trials
            .iter()
            .filter(|trial| (trial.imbalance() > 0.0) == is_above);
        side.min_by(|a, b| a.imbalance().abs().total_cmp(&b.imbalance().abs()))
    };
    let index = match (nearest(false), nearest(true), trials) {
        (Some(a), Some(b), _) | (_, _, [.., a, b]) => {
            let run = b.number.index() as f32 - a.number.index() as f32;
            let rise = b.imbalance() - a.imbalance();
            if rise == 0.0 {
                return None;
            }
            (b.number.index() as f32 - b.imbalance() * run / rise).round() as usize
        }
        _ => {
            let only = trials.first()?.number.index();
            let stride = ((last - first) / FIRST_STRIDE).max(1);
            if only + stride <= last {
                only + stride
            } else {
                only.saturating_sub(stride)
            }
        }
    };
    let number = OptionId::at(index.clamp(first, last));
    let is_new = trials.iter().all(|trial| trial.number != number);
    is_new.then_some(number)
}

impl NumberSlot {
    fn choice(self) -> ChoiceId {
        match self {
            Self::Answer(ask) => ask.question.choice,
            Self::LastArgument(_, choice) => choice,
        }
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    pub(super) fn number_node(
        &mut self,
        state: &State<H::Storage>,
        ask: Ask,
    ) -> Result<Option<Subtree>> {
        let found = self.search_number(state, NumberSlot::Answer(ask), self.is_at_root())?;
        Ok(found.map(|found| found.subtree))
    }

    /// The variation begins with the number. A proposal that cannot be the best is given up as
    /// refused, with no variation, unless `must_name` asks for a number in any case.
    pub(super) fn search_number(
        &mut self,
        state: &State<H::Storage>,
        slot: NumberSlot,
        must_name: bool,
    ) -> Result<Option<TermsFound>> {
        let Some((opening, after)) = self.opening_number(state, slot)? else {
            return Ok(None);
        };
        let Some(proposal) = self.proposal_by_last_decider(&after)? else {
            let subtree = self.wide_child(after)?;
            return self.maximise(state, slot, opening, subtree).map(Some);
        };
        let has_room = leaves_room(proposal.status_quo, proposal.proposer, proposal.replier);
        let found = if must_name || (has_room && !self.current.proposals.are_futile) {
            let first = PriceTrial::new(opening, proposal, self.accepted(&after, proposal)?);
            let speculation = self.speculation(&after, proposal, &first.accepted)?;
            self.bargain(state, slot, first, speculation, must_name)?
        } else {
            TermsFound {
                subtree: proposal.refused(),
                promise: f32::MIN,
            }
        };
        self.spare_states.push(after);
        Ok(Some(found))
    }

    /// The open number that is nearest to the rule's advice or else to 0, and the state after it.
    fn opening_number(
        &mut self,
        state: &State<H::Storage>,
        slot: NumberSlot,
    ) -> Result<Option<NamedNumber<H::Storage>>> {
        let Form::Range(range) = self.house.ruleset().form(slot.choice()) else {
            return Ok(None);
        };
        let advice = match slot {
            NumberSlot::Answer(ask) => self.house.advice(ask, state.view())?,
            NumberSlot::LastArgument(draft, _) => self
                .house
                .argument_advice(decider(state), draft, state.view())?
                .and_then(|plan| plan.next_option(draft, ArgumentKind::Number)),
        };
        let least_positive = range.span(0, i64::MAX).unwrap_or(range.whole()).first;
        let wanted = advice.unwrap_or(least_positive);
        if let Some(after) = self.name_number(state, slot, wanted)? {
            return Ok(Some((wanted, after)));
        }
        let Some(span) = self.open_span(state, slot)? else {
            return Ok(None);
        };
        // A rule may forbid single numbers, such as 0, but the ends of the span are open.
        for number in [wanted.clamp(span.first, span.last), span.first] {
            if let Some(after) = self.name_number(state, slot, number)? {
                return Ok(Some((number, after)));
            }
        }
        Ok(None)
    }

    fn open_span(&self, state: &State<H::Storage>, slot: NumberSlot) -> Result<Option<OptionSpan>> {
        Ok(match slot {
            NumberSlot::Answer(ask) => ask.span,
            NumberSlot::LastArgument(draft, _) => {
                self.question_after(state, draft)?.and_then(|ask| ask.span)
            }
        })
    }

    /// The question that the engine would ask for the next argument of `draft`.
    pub(super) fn question_after(
        &self,
        state: &State<H::Storage>,
        draft: Draft,
    ) -> Result<Option<Ask>> {
        let seat = decider(state);
        let allows = |draft: &Draft| self.house.allows(seat, draft, state.view());
        Completion::new(self.house.ruleset(), &state.position, seat, allows).question(draft)
    }

    /// The state after `number`, unless the rule forbids it.
    fn name_number(
        &mut self,
        state: &State<H::Storage>,
        slot: NumberSlot,
        number: OptionId,
    ) -> Result<Option<Box<State<H::Storage>>>> {
        match slot {
            NumberSlot::Answer(ask) if ask.offers(number) => self
                .after(state, Move::Answer(slot.choice(), number))
                .map(Some),
            NumberSlot::Answer(_) => Ok(None),
            NumberSlot::LastArgument(draft, _) => {
                let draft = draft.after(ArgumentKind::Number, number);
                if !self.house.allows(decider(state), &draft, state.view())? {
                    return Ok(None);
                }
                self.after_draft(state, draft).map(Some)
            }
        }
    }

    /// The state after the pending action is used with the arguments of `draft`.
    pub(super) fn after_draft(
        &mut self,
        state: &State<H::Storage>,
        draft: Draft,
    ) -> Result<Box<State<H::Storage>>> {
        let mut child = self.copy(state);
        self.nodes += 1;
        self.current.last_decider = Some(decider(state));
        child.complete_action(self.house, draft, &mut NoEvents)?;
        Ok(child)
    }

    /// Looks for the price at which both sides gain equally. It gives up as soon as the mean gain
    /// shows that no price can beat the best terms so far (branch and bound). `speculation` is what the
    /// first price is worth if none suits both.
    fn bargain(
        &mut self,
        state: &State<H::Storage>,
        slot: NumberSlot,
        first: PriceTrial,
        speculation: Option<Subtree>,
        must_name: bool,
    ) -> Result<TermsFound> {
        let proposal = first.proposal;
        let bound = self
            .current
            .proposals
            .best_gain
            .max(proposal.gain_to_propose());
        let mut trials = vec![first];
        let mut span = None;
        let mut latest = first;
        while trials.len() < MAX_PRICES
            && (must_name || latest.mean_gain() > bound)
            && latest.imbalance().abs() > TOLERANCE * latest.own_gain
        {
            if span.is_none() {
                span = self.open_span(state, slot)?;
            }
            let Some(number) = span.and_then(|span| next_price(&trials, span)) else {
                break;
            };
            let Some(after) = self.name_number(state, slot, number)? else {
                break;
            };
            let Some(proposal) = self.proposal_by_last_decider(&after)? else {
                break;
            };
            latest = PriceTrial::new(number, proposal, self.accepted(&after, proposal)?);
            self.spare_states.push(after);
            trials.push(latest);
        }

        let mut best = trials.iter().fold(first, |best, &trial| {
            if trial.rank() > best.rank() {
                trial
            } else {
                best
            }
        });
        let suits_both = best.lesser_gain() > proposal.gain_to_propose();
        if suits_both {
            let best_gain = &mut self.current.proposals.best_gain;
            *best_gain = best_gain.max(best.lesser_gain());
        }
        // The first price is the rule's advice. If it suits both too, there is no need to give more.
        if first.lesser_gain() > proposal.gain_to_propose() && first.own_gain > best.own_gain {
            best = first;
        }
        let naming = |trial: PriceTrial| Move::Answer(slot.choice(), trial.number);
        let subtree = match speculation {
            Some(subtree) if !suits_both => self.preceded_by(naming(first), subtree),
            _ if suits_both || must_name => {
                let reply = self.reply_to(proposal, best.accepted);
                self.preceded_by(naming(best), reply)
            }
            _ => proposal.refused(),
        };
        Ok(TermsFound {
            subtree,
            promise: latest.mean_gain(),
        })
    }

    /// Tries the rungs, and then steps of half the size to either side of the best, again and again.
    /// `subtree` is what follows `opening`, which the others must beat by the margin.
    fn maximise(
        &mut self,
        state: &State<H::Storage>,
        slot: NumberSlot,
        opening: OptionId,
        subtree: Subtree,
    ) -> Result<TermsFound> {
        let seat = decider(state);
        let mut best = (opening, subtree);
        let mut to_beat = subtree.score(seat) + self.margin;
        if let Some(span) = self.open_span(state, slot)? {
            let mut numbers: Vec<OptionId> =
                span.rungs().iter().map(|rung| span.on(rung)).collect();
            let mut stride = (span.last.index() - span.first.index()).div_ceil(MAX_RUNGS - 1);
            loop {
                for number in numbers
                    .drain(..)
                    .filter(|number| (span.first..=span.last).contains(number))
                {
                    let Some(after) = self.name_number(state, slot, number)? else {
                        continue;
                    };
                    let subtree = self.wide_child(after)?;
                    if subtree.score(seat) > to_beat {
                        best = (number, subtree);
                        to_beat = subtree.score(seat);
                    }
                }
                if stride <= 1 || self.is_exhausted() {
                    break;
                }
                stride = stride.div_ceil(2);
                let centre = best.0.index();
                numbers.extend([centre.saturating_sub(stride), centre + stride].map(OptionId::at));
            }
        }
        let (number, subtree) = best;
        Ok(TermsFound {
            subtree: self.preceded_by(Move::Answer(slot.choice(), number), subtree),
            promise: subtree.score(seat),
        })
    }
}
