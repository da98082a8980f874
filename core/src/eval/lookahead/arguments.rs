//! Searching the arguments of an action.
//!
//! There are too many sets of objects to try them all. So the search first tries drafts that hold
//! one *parcel*, which is all that a set may take of one group. It then joins the most promising of
//! those in pairs, which finds exchanges. A number that is the last argument is searched by `number`.

use super::number::{NumberSlot, TermsFound};
use super::root::decider;
use super::{Lookahead, Subtree};
use crate::Result;
use crate::internal::engine::{
    ArgumentKind, ArgumentPlan, ArgumentSpec, Draft, HouseRules, Move, Ruleset, State,
    closing_option,
};
use crate::internal::eval::Evaluator;
use crate::internal::nouns::{ObjectId, OptionId, Set};

/// Listing the drafts stops after this many calls of the rule's `when`.
const MAX_CALLS: usize = 2048;
/// How often the best drafts are joined or varied.
const REFINEMENTS: usize = 2;
/// The pairs to join are taken from this many drafts.
const MAX_PARENTS: usize = 12;
const MAX_JOINS: usize = 8;

/// A draft that is complete, or lacks only a last number, with what it led to.
#[derive(Clone, Copy)]
struct DraftTrial {
    draft: Draft,
    found: TermsFound,
}

/// The last argument of `draft`, if that is a number and all the others are chosen.
fn last_number(ruleset: &Ruleset, draft: Draft) -> Option<&ArgumentSpec> {
    match &ruleset.arguments(draft.action)[usize::from(draft.chosen)..] {
        [last] if last.kind == ArgumentKind::Number => Some(last),
        _ => None,
    }
}

/// Whether a draft has all the arguments that are chosen here.
fn is_ready(ruleset: &Ruleset, draft: Draft) -> bool {
    draft.next_argument(ruleset).is_none() || last_number(ruleset, draft).is_some()
}

fn is_set(spec: &ArgumentSpec) -> bool {
    matches!(spec.kind, ArgumentKind::Objects { .. })
}

/// The settled arguments of `draft`, as something to walk towards.
fn as_plan(draft: Draft) -> ArgumentPlan {
    let is_settled = |index: usize| index < usize::from(draft.chosen);
    ArgumentPlan(std::array::from_fn(|index| {
        is_settled(index).then_some(draft.values[index])
    }))
}

/// The moves from `start` that follow `plan` until the draft is ready, each with the draft before it.
fn walk(
    ruleset: &Ruleset,
    start: Draft,
    plan: ArgumentPlan,
) -> impl Iterator<Item = (Draft, &ArgumentSpec, OptionId)> {
    let mut draft = start;
    std::iter::from_fn(move || {
        let before = draft;
        let spec = before
            .next_argument(ruleset)
            .filter(|_| !is_ready(ruleset, before))?;
        let option = plan.next_option(before, spec.kind)?;
        draft = before.after(spec.kind, option);
        Some((before, spec, option))
    })
}

/// The draft with the objects of both, if they agree on all that is not a set.
fn joined(ruleset: &Ruleset, first: Draft, second: Draft) -> Option<Draft> {
    let mut both = first;
    for (index, spec) in ruleset.arguments(first.action).iter().enumerate() {
        if !is_set(spec) && first.values[index] != second.values[index] {
            return None;
        }
        both.values[index] |= second.values[index];
    }
    Some(both)
}

/// Splits `objects` by their groups, or into single objects.
fn parcels(ruleset: &Ruleset, mut objects: Set<ObjectId>, by_group: bool) -> Vec<Set<ObjectId>> {
    let edition = &ruleset.edition;
    let mut parcels = Vec::new();
    while let Some(first) = objects.iter().next() {
        let group = edition.group(first).filter(|_| by_group);
        let belongs = |&other: &ObjectId| {
            other == first || (group.is_some() && edition.group(other) == group)
        };
        let parcel: Set<ObjectId> = objects.iter().filter(belongs).collect();
        objects = Set::of_bits(objects.bits() & !parcel.bits());
        parcels.push(parcel);
    }
    parcels
}

/// Lists the drafts that are tried first.
struct DraftLister<'a, 'b, H: HouseRules, E> {
    search: &'a Lookahead<'b, H, E>,
    state: &'a State<H::Storage>,
    /// Whether a parcel is a part of a group, or a single object.
    by_group: bool,
    drafts: Vec<Draft>,
    /// How often the rule has been asked.
    calls: usize,
}

impl<H: HouseRules, E: Evaluator<H::Storage>> DraftLister<'_, '_, H, E> {
    /// Lists the ready drafts that go on from `draft`. Once `has_parcel`, a set takes no more
    /// objects than it must.
    fn list(&mut self, draft: Draft, has_parcel: bool) -> Result<()> {
        let ruleset = self.search.house.ruleset();
        let Some(spec) = draft
            .next_argument(ruleset)
            .filter(|_| !is_ready(ruleset, draft))
        else {
            if !self.drafts.contains(&draft) {
                self.drafts.push(draft);
            }
            return Ok(());
        };
        if spec.kind == ArgumentKind::Number {
            let ask = self.search.question_after(self.state, draft)?;
            for number in ask.into_iter().flat_map(|ask| ask.options()) {
                self.list_if_allowed(draft.after(spec.kind, number), has_parcel)?;
            }
            return Ok(());
        }
        let permitted = draft.permitted(ruleset, spec, decider(self.state), &self.state.position);
        let ArgumentKind::Objects { most, .. } = spec.kind else {
            for option in permitted.iter() {
                self.list_if_allowed(draft.after(spec.kind, option), has_parcel)?;
            }
            return Ok(());
        };

        let may_close = permitted.contains(closing_option());
        if !has_parcel || !may_close {
            // The first option closes the set, and the objects follow it.
            let addable = Set::of_bits(permitted.bits() >> 1);
            for parcel in parcels(ruleset, addable, self.by_group) {
                let mut larger = draft;
                larger.values[usize::from(draft.chosen)] |= parcel.bits() as u32;
                if larger.open_set().len() <= most {
                    self.list_if_allowed(larger, true)?;
                }
            }
        }
        if may_close {
            self.list_if_allowed(draft.after(spec.kind, closing_option()), has_parcel)?;
        }
        Ok(())
    }

    fn list_if_allowed(&mut self, draft: Draft, has_parcel: bool) -> Result<()> {
        self.calls += 1;
        if self.calls < MAX_CALLS
            && self
                .search
                .house
                .allows(decider(self.state), &draft, self.state.view())?
        {
            self.list(draft, has_parcel)?;
        }
        Ok(())
    }
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    /// The subtree of the best arguments that go on from `start`, the pending draft.
    pub(super) fn arguments_node(
        &mut self,
        state: &State<H::Storage>,
        start: Draft,
    ) -> Result<Option<Subtree>> {
        let seat = decider(state);
        let must_name = self.is_at_root();
        let mut trials = Vec::new();
        let advised = self.advised_draft(state, start)?;
        self.try_drafts(state, advised.as_slice(), &mut trials)?;
        if !self.actions.is_left_to_advice(start.action) && !self.has_met_futility(&trials) {
            let may_speculate = std::mem::take(&mut self.current.proposals.may_speculate);
            self.try_own_drafts(state, start, &mut trials)?;
            self.current.proposals.may_speculate = may_speculate;
        }

        let score = |trial: &DraftTrial| trial.found.subtree.score(seat);
        let better = |best: DraftTrial, trial: DraftTrial| {
            if score(&trial) > score(&best) {
                trial
            } else {
                best
            }
        };
        let Some(mut best) = trials.iter().copied().reduce(better) else {
            return Ok(None);
        };
        if best.found.subtree.is_refused && must_name {
            sort_by_promise(&mut trials);
            best = trials[0];
            best.found = self
                .try_draft(state, best.draft, true)?
                .unwrap_or(best.found);
        }
        let path = walk(self.house.ruleset(), start, as_plan(best.draft));
        let moves: Vec<Move> = path
            .map(|(_, spec, option)| Move::Answer(spec.choice, option))
            .collect();
        Ok(Some(self.preceded_by_all(&moves, best.found.subtree)))
    }

    fn try_own_drafts(
        &mut self,
        state: &State<H::Storage>,
        start: Draft,
        trials: &mut Vec<DraftTrial>,
    ) -> Result<()> {
        let max_drafts = self
            .limits
            .planning
            .map_or(1, |planning| planning.max_drafts);
        let mut lister = DraftLister {
            search: self,
            state,
            by_group: true,
            drafts: Vec::new(),
            calls: 0,
        };
        lister.list(start, false)?;
        let stride = lister.drafts.len().div_ceil(max_drafts).max(1);
        let is_sample = stride > 1 || lister.calls >= MAX_CALLS;
        // Where the parcels are few, there is time to split them too.
        if lister.drafts.len() < max_drafts / 4 {
            lister.by_group = false;
            lister.list(start, false)?;
        }
        let drafts: Vec<Draft> = lister.drafts.into_iter().step_by(stride).collect();
        self.try_drafts(state, &drafts, trials)?;

        for _ in 0..REFINEMENTS {
            sort_by_promise(trials);
            let mut wanted = self.joins(trials);
            if is_sample && let Some(best) = trials.first() {
                wanted.extend(self.variants(start, best.draft));
            }
            let mut drafts = Vec::new();
            for draft in wanted {
                drafts.extend(self.follow(state, start, as_plan(draft))?);
            }
            self.try_drafts(state, &drafts, trials)?;
        }
        Ok(())
    }

    /// The most promising new drafts that two of `trials` make together. `trials` are sorted.
    fn joins(&self, trials: &[DraftTrial]) -> Vec<Draft> {
        let parents = &trials[..trials.len().min(MAX_PARENTS)];
        let mut joins: Vec<(Draft, f32)> = Vec::new();
        for (index, first) in parents.iter().enumerate() {
            for second in &parents[..index] {
                if let Some(draft) = joined(self.house.ruleset(), first.draft, second.draft)
                    && trials.iter().all(|trial| trial.draft != draft)
                {
                    joins.push((draft, first.found.promise + second.found.promise));
                }
            }
        }
        joins.sort_by(|a, b| b.1.total_cmp(&a.1));
        joins
            .iter()
            .take(MAX_JOINS)
            .map(|&(draft, _)| draft)
            .collect()
    }

    /// The drafts that differ from `draft` in one argument which is a word, a player or an object
    /// (coordinate ascent).
    fn variants(&self, start: Draft, draft: Draft) -> Vec<Draft> {
        let ruleset = self.house.ruleset();
        let mut variants = Vec::new();
        for index in usize::from(start.chosen)..usize::from(draft.chosen) {
            let spec = &ruleset.arguments(draft.action)[index];
            if is_set(spec) || spec.kind == ArgumentKind::Number {
                continue;
            }
            for option in 0..ruleset[spec.choice].options.len() {
                let mut variant = draft;
                variant.values[index] = option as u32;
                variants.push(variant);
            }
        }
        variants
    }

    fn advised_draft(&self, state: &State<H::Storage>, start: Draft) -> Result<Option<Draft>> {
        if is_ready(self.house.ruleset(), start) {
            return Ok(Some(start));
        }
        match self
            .house
            .argument_advice(decider(state), start.settled(), state.view())?
        {
            Some(plan) => self.follow(state, start, plan),
            None => Ok(None),
        }
    }

    /// The ready draft that `plan` leads to from `start`, if the rule allows every move on the way.
    fn follow(
        &self,
        state: &State<H::Storage>,
        start: Draft,
        plan: ArgumentPlan,
    ) -> Result<Option<Draft>> {
        let ruleset = self.house.ruleset();
        let seat = decider(state);
        let mut draft = start;
        for (before, spec, option) in walk(ruleset, start, plan) {
            draft = before.after(spec.kind, option);
            if !before.permits(ruleset, spec, option, seat, &state.position)
                || !self.house.allows(seat, &draft, state.view())?
            {
                return Ok(None);
            }
        }
        Ok(is_ready(ruleset, draft).then_some(draft))
    }

    fn has_met_futility(&self, trials: &[DraftTrial]) -> bool {
        trials
            .last()
            .is_some_and(|trial| self.is_futile_proposal(&trial.found.subtree))
    }

    /// Adds to `trials` those of `drafts` that are new.
    fn try_drafts(
        &mut self,
        state: &State<H::Storage>,
        drafts: &[Draft],
        trials: &mut Vec<DraftTrial>,
    ) -> Result<()> {
        for &draft in drafts {
            if self.has_met_futility(trials) || (self.is_exhausted() && !trials.is_empty()) {
                break;
            }
            if trials.iter().all(|trial| trial.draft != draft)
                && let Some(found) = self.try_draft(state, draft, false)?
            {
                trials.push(DraftTrial { draft, found });
            }
        }
        Ok(())
    }

    fn try_draft(
        &mut self,
        state: &State<H::Storage>,
        draft: Draft,
        must_name: bool,
    ) -> Result<Option<TermsFound>> {
        if let Some(spec) = last_number(self.house.ruleset(), draft) {
            let slot = NumberSlot::LastArgument(draft, spec.choice);
            return self.search_number(state, slot, must_name);
        }
        let after = self.after_draft(state, draft)?;
        let Some(proposal) = self.proposal_by_last_decider(&after)? else {
            let subtree = self.wide_child(after)?;
            let promise = subtree.score(decider(state));
            return Ok(Some(TermsFound { subtree, promise }));
        };
        let accepted = self.accepted(&after, proposal)?;
        let subtree = self.reply_or_speculation(&after, proposal, accepted)?;
        self.spare_states.push(after);
        let gains =
            [proposal.proposer, proposal.replier].map(|seat| proposal.gain(&accepted, seat));
        Ok(Some(TermsFound {
            subtree,
            promise: f32::midpoint(gains[0], gains[1]),
        }))
    }
}

/// The most promising comes first.
fn sort_by_promise(trials: &mut [DraftTrial]) {
    trials.sort_by(|a, b| b.found.promise.total_cmp(&a.found.promise));
}
