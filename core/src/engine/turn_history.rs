//! The positions that a player has had at hand in this turn, so that a bot need not go in circles.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHasher;

use super::{CardPlace, Move, Position, Ruleset, StateView, Step};
use crate::internal::nouns::{ChoiceId, Euro, Id, Seat};

/// A digest of a position as one player knows it, with that player's cash kept apart.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PositionDigest {
    /// A hash of the board, and of the other players' cash.
    board: u64,
    /// A hash of the house rules' variables, secrets and cards.
    variables: u64,
    cash: Euro,
}

impl PositionDigest {
    pub fn new(ruleset: &Ruleset, view: StateView, seat: Seat) -> Self {
        Self {
            board: hash_board(view.position, seat),
            variables: hash_variables(ruleset, view, seat),
            cash: view.position.cash(seat),
        }
    }

    /// Whether this is the position `earlier` again, with no more cash.
    pub fn repeats(&self, earlier: &Self) -> bool {
        self.board == earlier.board
            && self.variables == earlier.variables
            && self.cash <= earlier.cash
    }

    /// Whether the two differ in nothing but the house rules' variables.
    pub fn has_board_of(&self, other: &Self) -> bool {
        self.board == other.board && self.cash == other.cash
    }
}

fn hash_board(position: &Position, seat: Seat) -> u64 {
    let mut others_cash = position.accounts;
    others_cash[seat.index()] = Euro::ZERO;
    let mut hasher = FxHasher::default();
    // The last account is the bank's, which takes whatever the player has paid.
    others_cash[..Seat::LIMIT].hash(&mut hasher);
    position.players.hash(&mut hasher);
    position.levels.hash(&mut hasher);
    position.piles.hash(&mut hasher);
    position.still_in.hash(&mut hasher);
    hasher.finish()
}

fn hash_variables(ruleset: &Ruleset, view: StateView, seat: Seat) -> u64 {
    let mut hasher = FxHasher::default();
    if !ruleset.has_private_knowledge() {
        view.vars.hash(&mut hasher);
        return hasher.finish();
    }
    for variable in &ruleset.variables {
        view.vars[variable.slot..][..ruleset.holders(variable.scope)].hash(&mut hasher);
    }
    for holder in ruleset.seats() {
        for &secret in &ruleset.secrets {
            view.secret(secret, holder, Some(seat)).hash(&mut hasher);
            view.secret(secret, holder, None).hash(&mut hasher);
        }
        for deck in &ruleset.decks {
            let hand = CardPlace::Hand(holder);
            deck.size_of(view.vars, hand).hash(&mut hasher);
            deck.known_in(view.vars, hand, Some(seat)).hash(&mut hasher);
        }
    }
    hasher.finish()
}

/// Each action that was used in this turn, with the position that it was used in.
#[derive(Clone, Debug, Default)]
pub(crate) struct TurnHistory(Vec<(ChoiceId, PositionDigest)>);

impl TurnHistory {
    /// Takes note of a move that is about to be played.
    #[inline]
    pub fn note(&mut self, ruleset: &Ruleset, view: StateView, play: Move) {
        let Step::Act(seat) = *view.position.step() else {
            return;
        };
        if play == Move::Pass || !view.position.has_used_an_action() {
            self.0.clear();
        }
        if let Move::Answer(action, _) = play {
            self.0
                .push((action, PositionDigest::new(ruleset, view, seat)));
        }
    }

    /// The uses that led to `position`, in which a player may act.
    pub fn uses(&self, position: &Position) -> &[(ChoiceId, PositionDigest)] {
        // If the last turn ended with no action open, its uses are still here.
        if position.has_used_an_action() {
            &self.0
        } else {
            &[]
        }
    }
}

impl Position {
    fn has_used_an_action(&self) -> bool {
        self.terms.used != [0; _]
    }
}
