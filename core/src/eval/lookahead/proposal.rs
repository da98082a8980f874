//! Proposals: one player names terms, and another may accept or refuse them.
//!
//! No rule declares a proposal. The search knows one by what the answers to a question do: one
//! answer moves cash, objects or cards between the two players, and another leaves everything as it was.

use super::root::decider;
use super::{BestMove, Lookahead, Subtree};
use crate::Result;
use crate::internal::engine::{
    CardPlace, HouseRules, Move, Position, RuleDeck, Ruleset, State, StateView, Step,
};
use crate::internal::eval::{Evaluator, Prediction};
use crate::internal::heuristics::action_advice;
use crate::internal::nouns::{ChoiceId, Euro, Id, ObjectId, Seat, Set};

/// A player accepts what raises their chance by this many of the search's margins. It must be above
/// the network's noise, since the other player has picked the terms.
const MARGINS_TO_ACCEPT: f32 = 2.5;
/// The replier never asks for a greater gain than this. Between two players they always ask for this
/// much, since there the proposer gains only what the replier loses.
const MOST_TO_ACCEPT: f32 = 0.005;
/// A player proposes what gains both sides this many times what the replier needs.
const PROPOSING_FACTOR: f32 = 1.6;

/// The question that asks a player to accept or refuse.
#[derive(Clone, Copy)]
pub(super) struct Proposal {
    choice: ChoiceId,
    pub proposer: Seat,
    pub replier: Seat,
    refusal: Move,
    acceptance: Move,
    /// Each seat's chance after a refusal.
    pub status_quo: Prediction,
    /// The least gain for which the replier accepts.
    pub gain_to_accept: f32,
    assets: Assets,
}

impl Proposal {
    /// What `seat` gains if the proposal is accepted.
    pub fn gain(&self, accepted: &Subtree, seat: Seat) -> f32 {
        accepted.values[seat.index()] - self.status_quo[seat.index()]
    }

    /// The least gain of both sides for which it is proposed.
    pub fn gain_to_propose(&self) -> f32 {
        PROPOSING_FACTOR * self.gain_to_accept
    }

    /// The result of a refusal, without the moves that lead to it.
    pub fn refused(&self) -> Subtree {
        Subtree {
            is_refused: true,
            ..Subtree::without_variation(self.status_quo)
        }
    }
}

/// What one determinization has found out about proposals, so that it need not ask again.
#[derive(Default)]
pub(super) struct Proposals {
    known: Vec<Proposal>,
    other_choices: Set<ChoiceId>,
    /// Of the terms so far that suit both sides, the most that the lesser gain has been.
    pub best_gain: f32,
    /// Set once a proposal has shown that no terms can suit both sides.
    pub are_futile: bool,
    /// Whether the terms that are being searched may be proposed as a speculation.
    pub may_speculate: bool,
}

impl Proposals {
    pub fn any(&self) -> bool {
        !self.known.is_empty()
    }
}

/// Each player's cash, objects, and number of cards.
type Assets = [(Euro, Set<ObjectId>, usize); Seat::LIMIT];

fn assets(ruleset: &Ruleset, view: StateView) -> Assets {
    std::array::from_fn(|index| {
        let seat = Seat::at(index);
        let hand_size = |deck: &RuleDeck| deck.size_of(view.vars, CardPlace::Hand(seat));
        let cards = ruleset.decks.iter().map(hand_size).sum();
        (
            view.position.cash(seat),
            view.position.holdings(seat),
            cards,
        )
    })
}

/// What an answer to a question does.
enum AnswerEffect {
    /// Nothing changes, and the matter is closed.
    Refuses,
    /// Something moves between the player who answers and this one.
    TradesWith(Seat),
    /// Nothing changes yet, and the same player goes on to name other terms.
    Counters,
    Other,
}

fn effect_of_answer(
    ruleset: &Ruleset,
    before: &Assets,
    after: StateView,
    replier: Seat,
) -> AnswerEffect {
    let now = assets(ruleset, after);
    let seats = (0..Seat::LIMIT).map(Seat::at);
    let mut changed: Set<Seat> = seats
        .filter(|seat| now[seat.index()] != before[seat.index()])
        .collect();
    if changed.is_empty() {
        return match after.position.step().question() {
            None => AnswerEffect::Refuses,
            Some(question) if question.seat == replier => AnswerEffect::Counters,
            Some(_) => AnswerEffect::Other,
        };
    }
    let concerns_replier = changed.contains(replier);
    changed.remove(replier);
    match changed.single() {
        Some(other) if concerns_replier => AnswerEffect::TradesWith(other),
        _ => AnswerEffect::Other,
    }
}

/// Whether two players can both gain enough. They can gain only what the others would win.
pub(super) fn leaves_room(values: Prediction, first: Seat, second: Seat) -> bool {
    1.0 - values[first.index()] - values[second.index()] > 2.0 * PROPOSING_FACTOR * MOST_TO_ACCEPT
}

impl<H: HouseRules, E: Evaluator<H::Storage>> Lookahead<'_, H, E> {
    /// The pending question, if it is the reply to a proposal by the player who moved last.
    pub(super) fn proposal_by_last_decider(
        &mut self,
        state: &State<H::Storage>,
    ) -> Result<Option<Proposal>> {
        let last_decider = self.current.last_decider;
        if last_decider.is_none() || last_decider == state.position.step().decider() {
            return Ok(None);
        }
        let proposal = self.pending_proposal(state)?;
        self.current.last_decider = last_decider;
        Ok(proposal.filter(|proposal| Some(proposal.proposer) == last_decider))
    }

    fn pending_proposal(&mut self, state: &State<H::Storage>) -> Result<Option<Proposal>> {
        let position = &state.position;
        let Step::Choice(question) = *position.step() else {
            return Ok(None);
        };
        let proposals = &self.current.proposals;
        if proposals.other_choices.contains(question.choice)
            || position.is_sealed(self.house.ruleset())
            || position.legal_decisions().count() > self.limits.max_moves
        {
            return Ok(None);
        }
        let assets = assets(self.house.ruleset(), state.view());
        let is_this = |known: &&Proposal| {
            known.choice == question.choice
                && known.replier == question.seat
                && known.assets == assets
                && position.is_legal(self.house.ruleset(), known.acceptance)
        };
        if let Some(&known) = proposals.known.iter().find(is_this) {
            return Ok(Some(known));
        }
        let proposal = self.try_answers(state, question.choice)?;
        match proposal {
            Some(proposal) => self.note_proposal(proposal, position),
            None => self.current.proposals.other_choices.insert(question.choice),
        }
        Ok(proposal)
    }

    /// Finds out whether the pending question is a proposal, by playing each answer.
    fn try_answers(
        &mut self,
        state: &State<H::Storage>,
        choice: ChoiceId,
    ) -> Result<Option<Proposal>> {
        let replier = decider(state);
        let assets = assets(self.house.ruleset(), state.view());
        let mut refusal = None;
        let mut trade = None;
        for play in state.position.legal_decisions() {
            let after = self.after(state, play)?;
            let effect = effect_of_answer(self.house.ruleset(), &assets, after.view(), replier);
            self.spare_states.push(after);
            match effect {
                AnswerEffect::Refuses if refusal.is_none() => refusal = Some(play),
                AnswerEffect::TradesWith(other) if trade.is_none() => trade = Some((play, other)),
                AnswerEffect::Counters => {}
                _ => return Ok(None),
            }
        }
        let Some(refusal) = refusal else {
            return Ok(None);
        };
        let Some((acceptance, proposer)) = trade else {
            return Ok(None);
        };
        Ok(Some(Proposal {
            choice,
            proposer,
            replier,
            refusal,
            acceptance,
            status_quo: self.child(state, refusal)?.values,
            gain_to_accept: match state.position.still_in().len() {
                2 => MOST_TO_ACCEPT,
                _ => MOST_TO_ACCEPT.min(MARGINS_TO_ACCEPT * self.margin),
            },
            assets,
        }))
    }

    fn note_proposal(&mut self, proposal: Proposal, position: &Position) {
        let is_zero_sum = position.still_in().len() == 2
            && !leaves_room(proposal.status_quo, proposal.proposer, proposal.replier);
        self.current.proposals.are_futile = is_zero_sum || self.actions.expects_refusals;
        self.current.proposals.known.push(proposal);
    }

    /// Whether `subtree` is a refused proposal, and others like it are not worth a try.
    pub(super) fn is_futile_proposal(&self, subtree: &Subtree) -> bool {
        subtree.is_refused && self.current.proposals.are_futile
    }

    /// The subtree after the pending proposal is accepted.
    pub(super) fn accepted(
        &mut self,
        state: &State<H::Storage>,
        proposal: Proposal,
    ) -> Result<Subtree> {
        let after = self.after(state, proposal.acceptance)?;
        let subtree = self.wide_child(after)?;
        Ok(self.preceded_by(proposal.acceptance, subtree))
    }

    /// The reply by the replier's own value. A counter-proposal is not foreseen.
    pub(super) fn reply_to(&mut self, proposal: Proposal, accepted: Subtree) -> Subtree {
        let gain = proposal.gain(&accepted, proposal.replier);
        if gain > proposal.gain_to_accept && !self.actions.expects_refusals {
            return accepted;
        }
        self.preceded_by(proposal.refusal, proposal.refused())
    }

    pub(super) fn reply_node(
        &mut self,
        state: &State<H::Storage>,
        proposal: Proposal,
    ) -> Result<Subtree> {
        let accepted = self.accepted(state, proposal)?;
        self.reply_or_speculation(state, proposal, accepted)
    }

    pub(super) fn reply_or_speculation(
        &mut self,
        state: &State<H::Storage>,
        proposal: Proposal,
        accepted: Subtree,
    ) -> Result<Subtree> {
        let reply = self.reply_to(proposal, accepted);
        if !reply.is_refused {
            return Ok(reply);
        }
        Ok(self
            .speculation(state, proposal, &accepted)?
            .unwrap_or(reply))
    }

    /// The value of the pending proposal as a speculation: its replier should refuse, but the rule
    /// advises them to accept. The value counts a small part of the gain, so that terms which suit
    /// both sides always rank higher.
    pub(super) fn speculation(
        &self,
        state: &State<H::Storage>,
        proposal: Proposal,
        accepted: &Subtree,
    ) -> Result<Option<Subtree>> {
        let gain = proposal.gain(accepted, proposal.proposer);
        let least_gain = proposal.gain_to_propose();
        if !self.current.proposals.may_speculate
            || gain <= least_gain
            || self.default_policy.decide(self.house, state.view())? != proposal.acceptance
        {
            return Ok(None);
        }
        let share = least_gain / (gain + 2.0 * least_gain);
        let value =
            |seat| proposal.status_quo[seat] + share * proposal.gain(accepted, Seat::at(seat));
        Ok(Some(Subtree::without_variation(std::array::from_fn(value))))
    }

    /// Whether a proposal that begins with `first_move` may be a speculation. The rule must
    /// advise that move. With no move, the player is in the middle of a proposal already.
    pub(super) fn may_speculate(
        &self,
        root: &State<H::Storage>,
        first_move: Option<Move>,
    ) -> Result<bool> {
        let step = root.position.step();
        let is_allowed = self
            .limits
            .planning
            .is_some_and(|planning| planning.speculates)
            && !self.actions.expects_refusals
            && root.position.still_in().len() > 2
            && step.is_from_house_rule();
        Ok(match (step, first_move) {
            _ if !is_allowed => false,
            (Step::Argument(_), _) | (_, None) => true,
            (Step::Act(_), Some(Move::Answer(action, _))) => {
                action_advice(self.house, action, root.view())? == first_move
            }
            (Step::Act(_), _) => false,
            (_, Some(play)) => self.default_policy.decide(self.house, root.view())? == play,
        })
    }

    /// The move of a real decision, if that is the reply to a proposal. Accepting must clearly beat
    /// refusing, and a counter-proposal must clearly beat both.
    pub(super) fn best_reply(
        &mut self,
        state: &State<H::Storage>,
        seed: u64,
    ) -> Result<Option<BestMove>> {
        if state.position.legal_decisions().count() > self.limits.max_moves {
            return Ok(None);
        }
        let replier = decider(state);
        let root = self.root_for_decider(state, seed, 0)?;
        let proposal = self.pending_proposal(&root)?;
        self.spare_states.push(root);
        let Some(Proposal {
            refusal,
            acceptance,
            gain_to_accept,
            ..
        }) = proposal
        else {
            return Ok(None);
        };

        let all_moves = state.position.legal_decisions();
        let counters = all_moves.filter(|&play| play != refusal && play != acceptance);
        let (mut best, _) = self.try_move(state, refusal, seed)?;
        for play in std::iter::once(acceptance).chain(counters) {
            let (tried, subtree) = self.try_move(state, play, seed)?;
            if subtree.score(replier) > best.values[replier.index()] + gain_to_accept {
                best = tried;
            }
        }
        Ok(Some(best))
    }
}
