//! The dice and the cards, for the description of a table.

use super::SeatView;
use crate::internal::edition::Card;
use crate::internal::engine::{CardCounts, CardPlace, RuleDeck};
use crate::internal::narration::moves;
use crate::internal::nouns::numbered;
use crate::internal::words::Word;
use crate::tr;

impl SeatView<'_> {
    /// The sides of the two dice, and of those that house rules add.
    pub(super) fn dice_line(&self) -> String {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let edition = &ruleset.edition;
        let mut sentences = vec![tr!(
            language,
            "account_dice",
            big = edition.big,
            small = edition.small
        )];
        for (id, die) in numbered(&ruleset.dice) {
            sentences.push(tr!(
                language,
                "account_own_die",
                die = moves::die_name(ruleset, id, language),
                sides = die.sides
            ));
        }
        sentences.join(" ")
    }

    pub(super) fn cards_heading(&self) -> String {
        if self.game().ruleset().edition.rulings.reshuffle {
            tr!(self.language, "account_cards_reshuffled")
        } else {
            tr!(self.language, "account_cards")
        }
    }

    /// Every card of every deck. The edition's are numbered, so that [`SeatView::pile_lines`] can be
    /// short.
    pub(super) fn card_lines(&self) -> Vec<String> {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let mut lines = Vec::new();
        for deck in &ruleset.edition.decks {
            let name = language.name(&deck.name);
            for (number, &card) in (1..).zip(&deck.slots) {
                let text = self.card_with_effect(&ruleset.edition[card]);
                lines.push(format!("{name} {number}: {text}"));
            }
        }
        for (id, deck) in numbered(&ruleset.decks) {
            lines.push(tr!(
                language,
                "account_own_deck",
                deck = moves::deck_name(ruleset, id, language),
                cards = self.counted(deck, deck.copies)
            ));
        }
        lines
    }

    /// What the table knows of each pile. It leaves out an edition's pile that nobody has drawn from.
    pub(super) fn pile_lines(&self) -> Vec<String> {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let mut lines = Vec::new();
        for (id, deck) in numbered(&ruleset.edition.decks) {
            let pile = self.game().position().pile(id);
            let slots = pile.seen(deck).filter(|&(_, is_seen)| is_seen);
            let numbers: Vec<String> = slots.map(|(slot, _)| (slot + 1).to_string()).collect();
            if numbers.is_empty() {
                continue;
            }
            let unseen = pile.unseen_count();
            let key = if unseen == 0 {
                "account_pile_all_seen"
            } else {
                "account_pile"
            };
            let deck = language.name(&deck.name);
            lines.push(tr!(language, key, deck, unseen, seen = numbers.join(", ")));
        }

        // The sizes of all places, and the discards, are known to everybody.
        let vars = self.game().run().state.view().vars;
        for (id, deck) in numbered(&ruleset.decks) {
            let mut line = tr!(
                language,
                "account_own_pile",
                deck = moves::deck_name(ruleset, id, language),
                unseen = deck.size_of(vars, CardPlace::Pile)
            );
            let cards = self.counted(deck, deck.cards_in(vars, CardPlace::Discards));
            if !cards.is_empty() {
                line += &format!("; {}", tr!(language, "account_discards", cards));
            }
            lines.push(line);
        }
        lines
    }

    /// A card's text. If that does not give the card's number, its effect follows as an edition
    /// writes it.
    fn card_with_effect(&self, card: &Card) -> String {
        let text = self.language.name(&card.name);
        let (effect, number) = card.effect.parts();
        let mut numbers_in_text = text.split(|letter: char| !letter.is_ascii_digit());
        match number {
            None | Some(0) => text.into(),
            Some(number) if numbers_in_text.any(|digits| digits == number.to_string()) => {
                text.into()
            }
            Some(number) => format!("{text} ({} {number})", effect.word()),
        }
    }

    /// Such as "2 × Shield, 1 × Swap".
    fn counted(&self, deck: &RuleDeck, counts: CardCounts) -> String {
        let ruleset = self.game().ruleset();
        let mut parts = Vec::new();
        for (kind, card) in deck.kinds().enumerate() {
            if counts.of(kind) > 0 {
                let name = moves::card_name(ruleset, card, self.language);
                parts.push(format!("{} × {name}", counts.of(kind)));
            }
        }
        parts.join(", ")
    }
}
