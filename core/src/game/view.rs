//! A game as one seat may see it, with the prices and fees that the house rules make.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use serde_json::{Map, Value as Json};

use super::Game;
use crate::Result;
use crate::internal::engine::{
    Caption, CardPlace, Move, Position, Quotes, RuleStorage, Scope, State, Step, Storage, Text,
};
use crate::internal::lua::Hooks;
use crate::internal::nouns::{CardId, Euro, Id, ObjectId, Seat, Set, Square};

/// A game with all that the viewer cannot know taken out, so that nothing shown depends on it.
pub struct GameView<'a> {
    /// The whole game, for its rules and its public position. Its seed and history are not for
    /// showing.
    pub game: &'a Game,
    /// With `None`, it shows what the whole table knows.
    pub viewer: Option<Seat>,
    pub(super) state: State<RuleStorage>,
}

/// An object's terms.
#[non_exhaustive]
pub struct Deed {
    pub price: Euro,
    pub fee: Euro,
    /// What the house rules say about it.
    pub labels: Vec<Text>,
}

impl Game {
    pub fn view(&self, viewer: Option<Seat>) -> GameView<'_> {
        let mut state = self.run.state.as_seen_by(self.ruleset(), viewer, |_| None);
        if state.position != *self.position()
            && let Ok(vm) = self.rulebook.vm()
            && let Ok(hooks) = vm.hooks()
        {
            self.show_public_options(&mut state, hooks);
        }
        GameView {
            game: self,
            viewer,
            state,
        }
    }

    /// Gives `seen` back what can be told of the open moves without any hidden secret.
    fn show_public_options(&self, seen: &mut State<RuleStorage>, hooks: &Hooks) {
        let ruleset = self.ruleset();
        if let Step::Act(mover) = *self.position().step() {
            seen.show_actions(self.position(), |action, option, view| {
                hooks.is_seen_to_be_open(action, mover, option, view)
            });
        }
        // These cannot fail, since their functions do not.
        seen.narrow_answers(ruleset, |ask, view| Ok(hooks.possible_answers(ask, view)))
            .ok();
        seen.narrow_argument(ruleset, |seat, &draft, view| {
            Ok(hooks.may_allow(seat, draft, view))
        })
        .ok();
    }

    /// Whether a player now knows something that another does not.
    pub fn has_something_hidden(&self) -> bool {
        self.run.state.has_something_hidden(self.ruleset())
    }

    /// The players who have answered the pending sealed question, if there is one.
    pub(crate) fn sealed_answers_given(&self) -> Option<Set<Seat>> {
        let (_, answers) = self.run.state.sealed_question()?;
        Some(answers.given)
    }

    /// Whether a person sits in `seat`.
    pub fn is_human(&self, seat: Seat) -> bool {
        let agent = self.setup().players().get(seat.index());
        agent.is_some_and(|agent| agent.is_human())
    }

    /// The seats in which people sit.
    pub fn human_seats(&self) -> impl Iterator<Item = Seat> {
        self.ruleset().seats().filter(|&seat| self.is_human(seat))
    }

    /// Those who may have a screen: the whole table, as `None`, and then each person.
    pub fn viewers(&self) -> impl Iterator<Item = Option<Seat>> {
        [None].into_iter().chain(self.human_seats().map(Some))
    }

    /// The seat of the one person at the table, if there is exactly one.
    pub fn only_human(&self) -> Option<Seat> {
        let mut seats = self.human_seats();
        match (seats.next(), seats.next()) {
            (Some(seat), None) => Some(seat),
            _ => None,
        }
    }

    /// The score of S13, as the house rules count it. It may depend on secrets.
    pub fn worth(&self, seat: Seat) -> Result<Euro> {
        self.run.state.view().worth(&*self.rulebook.vm()?, seat)
    }

    /// The house rules' variables for one holder: a seat's or an object's index, or 0 for the game.
    pub fn vars(&self, scope: Scope, holder: usize) -> Map<String, Json> {
        self.ruleset()
            .variables_json(self.run.state.view().vars, scope, holder)
    }

    /// A hash of the state. Games with the same hash have the same future, apart from the dice.
    pub fn state_hash(&self) -> u64 {
        hash(&self.run.state)
    }
}

fn hash(state: &State<RuleStorage>) -> u64 {
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    hasher.hash_one((
        state.position,
        state.view().vars,
        format!("{:?}", state.storage.tasks()),
    ))
}

impl GameView<'_> {
    pub fn worth(&self, seat: Seat) -> Result<Euro> {
        let vm = self.game.rulebook.vm()?;
        if self.game.ruleset().hides() {
            // With the secrets taken out, the rule is asked about a game that cannot arise.
            Quotes::new(&*vm, self.state.view()).worth(seat)
        } else {
            self.state.view().worth(&*vm, seat)
        }
    }

    /// The position, with no more of the pending step than the viewer may know.
    pub fn position(&self) -> &Position {
        &self.state.position
    }

    /// The legal moves of the pending step, as far as the viewer may know them.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.state.position.legal_moves(self.game.ruleset())
    }

    /// The player who is to move, or at the end the first who is still in. A board shows the sums
    /// in force for that player.
    fn reference_seat(&self) -> Seat {
        let position = &self.state.position;
        let first_still_in = position.still_in().iter().next();
        position
            .step()
            .seat()
            .or(first_still_in)
            .unwrap_or_default()
    }

    /// [`GameView::deed_for`] the player who is to move.
    pub fn deed(&self, object: ObjectId) -> Result<Deed> {
        self.deed_for(self.reference_seat(), object)
    }

    /// [`GameView::deed`] of every object.
    pub fn deeds(&self) -> Result<Vec<Deed>> {
        let objects = self.game.ruleset().edition.objects();
        objects.map(|(id, _)| self.deed(id)).collect()
    }

    /// [`GameView::toll_for`] the player who is to move.
    pub fn toll(&self, square: Square, printed: Euro) -> Result<Euro> {
        self.toll_for(self.reference_seat(), square, printed)
    }

    /// The price and the fee that `seat` would pay. If the object is theirs or free, the fee is the
    /// most that another player would pay them.
    pub fn deed_for(&self, seat: Seat, object: ObjectId) -> Result<Deed> {
        let vm = self.game.rulebook.vm()?;
        let quotes = Quotes::new(&*vm, self.state.view());
        let mut payers = self.state.position.still_in();
        // With one player left, the fees are still those that the others would pay.
        if payers.len() == 1 {
            payers = Set::first(self.game.ruleset().players);
        }
        payers.insert(seat);
        Ok(Deed {
            price: quotes.price(seat, object)?,
            fee: quotes.fee_shown_to(seat, object, payers)?,
            labels: vm
                .hooks()?
                .captions(Caption::Label(object), self.state.view())?,
        })
    }

    /// What `seat` would pay on a square whose printed toll is `printed`.
    pub fn toll_for(&self, seat: Seat, square: Square, printed: Euro) -> Result<Euro> {
        Quotes::new(&*self.game.rulebook.vm()?, self.state.view()).toll(seat, square, printed)
    }

    /// The fee that `object` would have at its next level.
    pub fn next_fee(&self, object: ObjectId) -> Result<Euro> {
        let mut state = self.state.clone();
        state
            .position
            .raise_level(&self.game.ruleset().edition[object]);
        Ok(Self { state, ..*self }.deed(object)?.fee)
    }

    /// What the house rules say about a player.
    pub fn statuses(&self, seat: Seat) -> Result<Vec<Text>> {
        self.game
            .rulebook
            .vm()?
            .hooks()?
            .captions(Caption::Status(seat), self.state.view())
    }

    /// The words in which a house rule puts the pending question, if it has any.
    pub fn prompt(&self) -> Result<Option<Text>> {
        self.game.rulebook.vm()?.hooks()?.prompt(self.state.view())
    }

    /// The name of each secret, with the number that `holder` has if the viewer may know it.
    pub fn secrets(&self, holder: Seat) -> impl Iterator<Item = (&str, Option<u8>)> {
        let ruleset = self.game.ruleset();
        ruleset.secrets.iter().map(move |&secret| {
            let number = self.state.view().secret(secret, holder, self.viewer);
            (&*ruleset[secret.die].name, number)
        })
    }

    /// The cards of house rules' decks that `holder` has, if the viewer may know them.
    pub fn hand(&self, holder: Seat) -> Option<Vec<CardId>> {
        let mut cards = Vec::new();
        for deck in &self.game.ruleset().decks {
            let hand = self.state.view().hand(deck, holder, self.viewer)?;
            cards.extend(hand.cards().map(|kind| deck.card(kind)));
        }
        Some(cards)
    }

    pub fn hand_size(&self, holder: Seat) -> usize {
        let decks = self.game.ruleset().decks.iter();
        decks
            .map(|deck| deck.size_of(self.state.view().vars, CardPlace::Hand(holder)))
            .sum()
    }

    /// [`Game::state_hash`] of what the viewer knows.
    pub fn state_hash(&self) -> u64 {
        hash(&self.state)
    }
}
