//! Carrying a state over to other house rules, in which the same things have other numbers.

use super::agenda::Task;
use super::rule_deck::DECK_SLOTS;
use super::{
    Answers, Ask, CardCounts, CardPlace, Cause, Choice, Effect, Form, MAX_ACTIONS, Question,
    Reaction, RuleDeck, Ruleset, Secret,
};
use crate::internal::nouns::{
    CardId, ChoiceId, DieId, Id, OptionId, RuleDeckId, RuleId, Seat, find, numbered,
};

/// Finds by name, in a new ruleset, what an old one had numbered. `None` means that it is gone.
pub(super) struct Renumbering<'a> {
    pub old: &'a Ruleset,
    pub new: &'a Ruleset,
}

impl Renumbering<'_> {
    /// A variable that is new gets its first value. A secret that is new is left undealt.
    pub fn copy_vars(&self, old_vars: &[i64], new_vars: &mut [i64]) {
        let Self { old, new } = *self;
        for variable in &new.variables {
            let values = &mut new_vars[variable.slot..][..new.holders(variable.scope)];
            let mut same_scope = old.variables_of(variable.scope);
            match same_scope
                .find(|known| known.name == variable.name && known.kind == variable.kind)
            {
                Some(known) => values.copy_from_slice(&old_vars[known.slot..][..values.len()]),
                None => values.fill(variable.first),
            }
        }
        for secret in &new.secrets {
            let die = &new[secret.die];
            let is_same = |known: &&Secret| {
                old[known.die].name == die.name && old[known.die].sides == die.sides
            };
            if let Some(known) = old.secrets.iter().find(is_same) {
                new_vars[secret.slot..][..new.players]
                    .copy_from_slice(&old_vars[known.slot..][..new.players]);
            }
        }
        for deck in &new.decks {
            self.copy_deck(deck, old_vars, new_vars);
        }
    }

    /// If a deck's cards have changed, the hands keep those that it still has, and the rest are
    /// shuffled into the pile.
    fn copy_deck(&self, deck: &RuleDeck, old_vars: &[i64], new_vars: &mut [i64]) {
        let Some(known) = self.old.decks.iter().find(|known| known.name == deck.name) else {
            return deck.lay_out(new_vars, Default::default());
        };
        if known.cards == deck.cards && known.copies == deck.copies {
            return new_vars[deck.slot..][..DECK_SLOTS]
                .copy_from_slice(&old_vars[known.slot..][..DECK_SLOTS]);
        }
        let hand = |index| {
            let old_hand = known.cards_in(old_vars, CardPlace::Hand(Seat::at(index)));
            let mut hand = CardCounts::default();
            for (kind, id) in deck.cards.iter().enumerate() {
                if let Some(old_kind) = known.cards.iter().position(|old_id| old_id == id) {
                    hand.set(kind, old_hand.of(old_kind));
                }
            }
            hand
        };
        deck.lay_out(new_vars, std::array::from_fn(hand));
    }

    /// How often each action has been used in this turn.
    pub fn action_uses(&self, old_uses: [u8; MAX_ACTIONS]) -> [u8; MAX_ACTIONS] {
        let mut uses = [0; MAX_ACTIONS];
        for (count, (action, _)) in uses.iter_mut().zip(self.new.actions()) {
            let name = &self.new[action].name;
            if let Some(index) = self
                .old
                .actions()
                .position(|(known, _)| self.old[known].name == *name)
            {
                *count = old_uses[index];
            }
        }
        uses
    }

    pub fn task(&self, mut task: Task) -> Option<Task> {
        match &mut task {
            Task::React(reaction, rules, _) => {
                let defining = self.new.defining(reaction.hook());
                let kept = rules.iter().filter_map(|rule| self.rule(rule));
                *rules = kept.filter(|&rule| defining.contains(rule)).collect();
                if let Reaction::OnPay(_, _, cause, _) | Reaction::OnShort(_, _, cause, _) =
                    reaction
                {
                    self.cause(cause);
                }
            }
            Task::Apply(rule, effect) => {
                if let Some(old) = *rule {
                    *rule = Some(self.rule(old)?);
                }
                match effect {
                    Effect::Ask(ask) | Effect::AskAll(ask) => *ask = self.ask(*ask)?,
                    Effect::Roll(_, die) | Effect::Reveal(_, die) | Effect::RollCommon(die) => {
                        *die = self.die(*die)?
                    }
                    Effect::DrawToHand(_, deck) => *deck = self.deck(*deck)?,
                    Effect::Discard(_, card) | Effect::Give(_, card, _) => {
                        *card = self.card(*card)?
                    }
                    Effect::AskToUse(_, action) => *action = self.action_with_arguments(*action)?,
                    _ => {}
                }
            }
            Task::AskNext(ask, answers) => {
                let old_choice = ask.question.choice;
                *ask = self.ask(*ask)?;
                let new_choice = ask.question.choice;
                if !self.new.sealable.contains(new_choice) {
                    return None;
                }
                // Answers that are already sealed count only if they still mean the same.
                let means_the_same = self.old.form(old_choice) == self.new.form(new_choice)
                    && self.old[old_choice].options == self.new[new_choice].options;
                if !means_the_same {
                    *answers = Answers::default();
                }
            }
            Task::Raise(debt) | Task::SellAll(debt) | Task::Leave(debt) => {
                self.cause(&mut debt.cause)
            }
            _ => {}
        }
        Some(task)
    }

    fn cause(&self, cause: &mut Cause) {
        if let Cause::Rule(rule) = cause {
            *rule = rule.and_then(|rule| self.rule(rule));
        }
    }

    fn rule(&self, old: RuleId) -> Option<RuleId> {
        find(&self.new.rules, |rule| rule.name == self.old[old].name)
    }

    fn die(&self, old: DieId) -> Option<DieId> {
        find(&self.new.dice, |die| die.name == self.old[old].name)
    }

    fn deck(&self, old: RuleDeckId) -> Option<RuleDeckId> {
        find(&self.new.decks, |deck| deck.name == self.old[old].name)
    }

    fn card(&self, old: CardId) -> Option<CardId> {
        let Some((old_deck, _)) = self.old.rule_card(old) else {
            return Some(old);
        };
        let deck = &self.new[self.deck(old_deck)?];
        let kind = deck
            .cards
            .iter()
            .position(|id| id == self.old.card_id(old))?;
        Some(deck.card(kind))
    }

    fn action_with_arguments(&self, old: ChoiceId) -> Option<ChoiceId> {
        let mut actions = self.new.actions().map(|(action, _)| action);
        actions.find(|&action| {
            self.new.takes_arguments(action) && self.new[action].name == self.old[old].name
        })
    }

    fn ask(&self, Ask { question, span }: Ask) -> Option<Ask> {
        let old = &self.old[question.choice];
        let is_same = |&(id, choice): &(ChoiceId, &Choice)| {
            choice.name == old.name && !self.new.takes_arguments(id)
        };
        let (choice, _) = numbered(&self.new.choices).find(is_same)?;
        let (options, span) = match (self.old.form(question.choice), self.new.form(choice), span) {
            (Form::Range(old_range), Form::Range(new_range), Some(span)) => {
                let span =
                    new_range.span(old_range.number(span.first), old_range.number(span.last))?;
                (span.rungs(), Some(span))
            }
            (Form::Listed, Form::Listed, _) => {
                let renumbered = |option: OptionId| {
                    let name = &old.options[option.index()];
                    find(&self.new[choice].options, |new_name| new_name == name)
                };
                (
                    question.options.iter().filter_map(renumbered).collect(),
                    None,
                )
            }
            _ => return None,
        };
        if options.is_empty() {
            return None;
        }
        Some(Ask {
            question: Question {
                choice,
                options,
                ..question
            },
            span,
        })
    }
}
