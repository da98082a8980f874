//! What a batch gathers by listening to every event.

use serde::{Deserialize, Serialize};

use super::stats::{Counts, add_each, merge_counts};
use super::story::Worths;
use crate::engine::{Cause, Event, Form, Hook, Listener, News, Question, Ruleset};
use crate::nouns::{Id, OptionId, RuleId, numbered};
use crate::words::Word;

/// The rounds at whose end worth is sampled; close together where most games are still on.
pub(super) const CHECKPOINTS: [u32; 34] = [
    1, 2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 120, 140, 170, 200, 250,
    300, 400, 500, 700, 999, 2_000, 5_000, 10_000, 20_000, 50_000, 99_999,
];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Detail {
    pub money: [i128; Cause::NAMES.len()],
    pub landings: Vec<u64>,
    pub purchases: Vec<u64>,
    pub spent: Vec<i128>,
    /// How often a house rule gave each object to a player, at a cost that only the rule knows.
    pub handed: Vec<u64>,
    pub fees: Vec<i128>,
    pub cards: Vec<u64>,
    /// By rule and then by hook.
    pub hooks: Vec<u64>,
    /// By choice and then by option.
    pub options: Vec<u64>,
    /// By choice: whether its answers are numbers, which are all counted as its first option.
    pub ranges: Vec<bool>,
    pub dice: Vec<u64>,
    /// By checkpoint: the richest player's worth, and that of the poorest still in.
    pub worth: Vec<[Counts; 2]>,
}

impl Listener for Detail {
    fn on_event(&mut self, event: Event) {
        match event {
            Event::Moved { square, .. } => self.landings[square.index()] += 1,
            Event::Bought(offer) => self.purchases[offer.object.index()] += 1,
            Event::Handed {
                object,
                owner: Some(_),
            } => self.handed[object.index()] += 1,
            Event::Drew { card, .. } => self.cards[card.index()] += 1,
            Event::Answered(Question { choice, .. }, option) => {
                let slot = if self.ranges[choice.index()] {
                    0
                } else {
                    option.index()
                };
                self.options[choice.index() * OptionId::LIMIT + slot] += 1
            }
            Event::RolledDie { die, .. } => self.dice[die.index()] += 1,
            Event::Paid { amount, cause, .. } => {
                self.money[cause.index()] += i128::from(amount.0);
                match cause {
                    Cause::Fee(object) => self.fees[object.index()] += i128::from(amount.0),
                    Cause::Purchase(object) | Cause::Investment(object) => {
                        self.spent[object.index()] += i128::from(amount.0)
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn on_news(&mut self, news: News) {
        if let News::Dealt { secret, .. } = news {
            self.dice[secret.index()] += 1;
        }
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        self.hooks[rule.index() * Hook::ALL.len() + hook as usize] += 1;
    }
}

impl Detail {
    pub fn new(ruleset: &Ruleset) -> Self {
        let edition = &ruleset.edition;
        let objects = ruleset.edition.objects.len();
        Self {
            money: [0; _],
            landings: vec![0; edition.board.len()],
            purchases: vec![0; objects],
            spent: vec![0; objects],
            handed: vec![0; objects],
            fees: vec![0; objects],
            cards: vec![0; edition.cards.len()],
            hooks: vec![0; ruleset.rules.len() * Hook::ALL.len()],
            options: vec![0; ruleset.choices.len() * OptionId::LIMIT],
            ranges: numbered(&ruleset.choices)
                .map(|(id, _)| matches!(ruleset.form(id), Form::Range(_)))
                .collect(),
            dice: vec![0; ruleset.dice.len()],
            worth: vec![Default::default(); CHECKPOINTS.len()],
        }
    }

    pub fn end_round(&mut self, round: u32, worths: Worths) {
        if let Ok(checkpoint) = CHECKPOINTS.binary_search(&round) {
            let ends = [worths.iter().flatten().max(), worths.iter().flatten().min()];
            for (counts, &worth) in self.worth[checkpoint]
                .iter_mut()
                .zip(ends.into_iter().flatten())
            {
                // Three significant digits, so that memory does not grow with the games.
                let unit = 10i64.pow(worth.abs().max(1).ilog10().saturating_sub(2));
                *counts.entry(worth / unit * unit).or_default() += 1;
            }
        }
    }

    /// Counts the `worth` hooks that a driver asked itself.
    pub fn asked_worth(&mut self, ruleset: &Ruleset) {
        ruleset
            .defining(Hook::Worth)
            .iter()
            .for_each(|rule| self.on_hook(rule, Hook::Worth));
    }

    pub fn merged(mut self, more: Self) -> Self {
        add_each(&mut self.money, &more.money);
        add_each(&mut self.landings, &more.landings);
        add_each(&mut self.purchases, &more.purchases);
        add_each(&mut self.spent, &more.spent);
        add_each(&mut self.handed, &more.handed);
        add_each(&mut self.fees, &more.fees);
        add_each(&mut self.cards, &more.cards);
        add_each(&mut self.hooks, &more.hooks);
        add_each(&mut self.options, &more.options);
        add_each(&mut self.dice, &more.dice);
        let bands = self
            .worth
            .iter_mut()
            .flatten()
            .zip(more.worth.iter().flatten());
        bands.for_each(|(sum, more)| merge_counts(sum, more));
        self
    }
}
