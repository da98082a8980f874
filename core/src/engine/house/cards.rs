//! Cards in players' hands: drawing from a house rule's own deck, handing on, and discarding.
//!
//! The edition's cards that players keep are handed on and discarded here too.

use crate::Result;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{CardPlace, Event, HouseRules, Listener, Step, Storage};
use crate::internal::nouns::{CardId, Id, RuleDeckId, Seat};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    /// Even a card that is certain takes a step, since its being certain may be a secret. If all
    /// the cards are in hands, nothing is drawn.
    pub fn draw_to_hand(&mut self, seat: Seat, id: RuleDeckId) -> Result<Next> {
        let deck = &self.ruleset[id];
        if deck.size_of(self.storage.vars(), CardPlace::Pile) == 0 {
            if deck.size_of(self.storage.vars(), CardPlace::Discards) == 0 {
                return Ok(Next::Agenda);
            }
            deck.shuffle_discards_in(self.storage.vars_mut());
            self.emit(Event::Shuffled(id));
        }
        self.position.terms.pile = deck.cards_in(self.storage.vars(), CardPlace::Pile);
        self.wait_for(Step::HandCard(seat, id))
    }

    pub fn take_to_hand(&mut self, seat: Seat, deck: RuleDeckId, card: CardId) -> Result<Next> {
        self.position.terms.pile = Default::default();
        self.move_rule_card(card, CardPlace::Pile, CardPlace::Hand(seat));
        self.emit(Event::DrewToHand {
            seat,
            deck,
            card: Some(card),
        });
        Ok(Next::Agenda)
    }

    /// A card that the player does not hold is not discarded.
    pub fn discard(&mut self, seat: Seat, card: CardId) {
        let edition = &self.ruleset.edition;
        let was_held = if self.ruleset.rule_card(card).is_some() {
            self.move_rule_card(card, CardPlace::Hand(seat), CardPlace::Discards)
        } else {
            let deck = edition[card].deck;
            self.position.piles[deck.index()].put_back(
                &edition[deck],
                card,
                seat,
                edition.rulings.reshuffle,
            )
        };
        if was_held {
            self.emit(Event::Discarded { seat, card });
        }
    }

    /// A bankrupt player's cards go back into play.
    #[cold]
    pub fn discard_all(&mut self, seat: Seat) {
        let ruleset = self.ruleset;
        let before = *self.position;
        for card in before.kept_cards(&ruleset.edition, seat) {
            self.discard(seat, card);
        }
        for deck in &ruleset.decks {
            for kind in deck
                .cards_in(self.storage.vars(), CardPlace::Hand(seat))
                .cards()
            {
                self.discard(seat, deck.card(kind));
            }
        }
    }

    pub fn give(&mut self, from: Seat, card: CardId, to: Seat) -> Result<Next> {
        if from == to || !self.position.is_in(to) {
            return Ok(Next::Agenda);
        }
        let edition = &self.ruleset.edition;
        let is_hidden = self.ruleset.rule_card(card).is_some();
        let was_held = if is_hidden {
            self.move_rule_card(card, CardPlace::Hand(from), CardPlace::Hand(to))
        } else {
            let deck = edition[card].deck;
            self.position.piles[deck.index()].pass_on(&edition[deck], card, from, to)
        };
        if was_held {
            self.emit(Event::Gave {
                from,
                to,
                card: Some(card),
                is_hidden,
            });
        }
        Ok(Next::Agenda)
    }

    /// Returns whether `from` had the card.
    fn move_rule_card(&mut self, card: CardId, from: CardPlace, to: CardPlace) -> bool {
        let Some((deck, kind)) = self.ruleset.rule_card(card) else {
            return false;
        };
        self.ruleset[deck].move_card(self.storage.vars_mut(), kind, from, to)
    }
}
