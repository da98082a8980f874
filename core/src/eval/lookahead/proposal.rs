//! Proposals: one player names terms, and another may accept or refuse them.
//!
//! No rule declares a proposal. The search knows one by what the answers to a question do: one
//! answer moves cash or objects between the two players, and another leaves everything as it was.

use super::root::decider;
use super::{BestMove, Lookahead, Subtree};
use crate::Result;
use crate::internal::engine::{HouseRules, Move, Position, State, Step};
use crate::internal::eval::{Evaluator, Prediction};
use crate::internal::nouns::{ChoiceId, Euro, Id, ObjectId, Seat, Set};

/// A player accepts what raises their chance by more than this. It must be above the network's
/// noise, since the other player has picked the terms.
pub(super) const GAIN_TO_ACCEPT: f32 = 0.005;
/// A player proposes what raises both sides' chances by more than this.
pub(super) const GAIN_TO_PROPOSE: f32 = 0.008;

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
    assets: Assets,
}

impl Proposal {
    /// What `seat` gains if the proposal is accepted.
    pub fn gain(&self, accepted: &Subtree, seat: Seat) -> f32 {
        accepted.values[seat.index()] - self.status_quo[seat.index()]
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
}

impl Proposals {
    pub fn any(&self) -> bool {
        !self.known.is_empty()
    }
}

/// Each player's cash and objects.
type Assets = [(Euro, Set<ObjectId>); Seat::LIMIT];

fn assets(position: &Position) -> Assets {
    std::array::from_fn(|index| {
        let seat = Seat::at(index);
        (position.cash(seat), position.holdings(seat))
    })
}

/// What an answer to a question does.
enum AnswerEffect {
    /// Nothing changes, and the matter is closed.
    Refuses,
    /// Cash or objects move between the player who answers and this one.
    TradesWith(Seat),
    /// Nothing changes yet, and the same player goes on to name other terms.
    Counters,
    Other,
}

fn effect_of_answer(before: &Assets, after: &Position, replier: Seat) -> AnswerEffect {
    let now = assets(after);
    let seats = (0..Seat::LIMIT).map(Seat::at);
    let mut changed: Set<Seat> = seats
        .filter(|seat| now[seat.index()] != before[seat.index()])
        .collect();
    if changed.is_empty() {
        return match after.step().question() {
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
    1.0 - values[first.index()] - values[second.index()] > 2.0 * GAIN_TO_PROPOSE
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
        let assets = assets(position);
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
        let assets = assets(&state.position);
        let mut refusal = None;
        let mut trade = None;
        for play in state.position.legal_decisions() {
            let after = self.after(state, play)?;
            let effect = effect_of_answer(&assets, &after.position, replier);
            self.spare_states.push(after);
            match effect {
                AnswerEffect::Refuses if refusal.is_none() => refusal = Some(play),
                AnswerEffect::TradesWith(other) if trade.is_none() => trade = Some((play, other)),
                AnswerEffect::Counters => {}
                _ => return Ok(None),
            }
        }
        let (Some(refusal), Some((acceptance, proposer))) = (refusal, trade) else {
            return Ok(None);
        };
        Ok(Some(Proposal {
            choice,
            proposer,
            replier,
            refusal,
            acceptance,
            status_quo: self.child(state, refusal)?.values,
            assets,
        }))
    }

    fn note_proposal(&mut self, proposal: Proposal, position: &Position) {
        let bargains = self
            .limits
            .planning
            .is_some_and(|planning| planning.bargains);
        let is_zero_sum = position.still_in().len() == 2
            && !leaves_room(proposal.status_quo, proposal.proposer, proposal.replier);
        self.current.proposals.are_futile =
            is_zero_sum || !bargains || self.actions.postpones_bargains;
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
        if proposal.gain(&accepted, proposal.replier) > GAIN_TO_ACCEPT {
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
        Ok(self.reply_to(proposal, accepted))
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
            if subtree.score(replier) > best.values[replier.index()] + GAIN_TO_ACCEPT {
                best = tried;
            }
        }
        Ok(Some(best))
    }
}
