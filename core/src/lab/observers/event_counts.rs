//! Totals of the events of many games.

use serde::{Deserialize, Serialize};

use super::lead::Worths;
use crate::internal::engine::{Cause, Event, Form, Hook, Listener, Ruleset};
use crate::internal::nouns::{ChoiceId, Id, OptionId, RuleId, numbered};
use crate::internal::statistics::{Counts, add_each, merge_counts};
use crate::internal::words::Word;

/// The rounds at whose end worth is sampled. They are closest where most games are still going.
pub const SAMPLED_ROUNDS: [u32; 34] = [
    1, 2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 120, 140, 170, 200, 250,
    300, 400, 500, 700, 999, 2_000, 5_000, 10_000, 20_000, 50_000, 99_999,
];

/// The fields' names are those of a stored tally.
#[derive(Clone, Serialize, Deserialize)]
pub struct EventCounts {
    /// The money that moved, by cause.
    pub money: [i128; Cause::NAMES.len()],
    /// By square.
    pub landings: Vec<u64>,
    /// By object: how often it was bought from the bank.
    pub purchases: Vec<u64>,
    /// By object: what was paid to the bank for it and for its levels.
    pub spent: Vec<i128>,
    /// By object: how often a house rule gave it to a player, at a cost that only the rule knows.
    pub handed: Vec<u64>,
    /// By object: the entry fees that it earned.
    pub fees: Vec<i128>,
    /// By card: how often it was drawn.
    pub cards: Vec<u64>,
    /// By rule, and then by hook: how often it was called.
    hooks: Vec<u64>,
    /// By choice, and then by option: how often it was chosen.
    options: Vec<u64>,
    /// By choice: whether its answers are numbers. Those are all counted as its first option.
    ranges: Vec<bool>,
    /// By house rule's die: how often it was rolled.
    pub dice: Vec<u64>,
    /// For each of [`SAMPLED_ROUNDS`]: the worth of the richest player, and of the poorest still
    /// in.
    pub worth: Vec<[Counts; 2]>,
}

impl EventCounts {
    pub fn new(ruleset: &Ruleset) -> Self {
        let edition = &ruleset.edition;
        let objects = edition.objects.len();
        let is_range = |(choice, _)| matches!(ruleset.form(choice), Form::Range(_));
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
            ranges: numbered(&ruleset.choices).map(is_range).collect(),
            dice: vec![0; ruleset.dice.len()],
            worth: vec![Default::default(); SAMPLED_ROUNDS.len()],
        }
    }

    pub fn hook_calls(&self, rule: RuleId, hook: Hook) -> u64 {
        self.hooks[hook_index(rule, hook)]
    }

    /// How often each option of `choice` was chosen.
    pub fn answers(&self, choice: ChoiceId) -> &[u64] {
        &self.options[choice.index() * OptionId::LIMIT..][..OptionId::LIMIT]
    }

    /// Notes the players' worth at the end of `round`, if that round is sampled.
    pub(super) fn sample_worth(&mut self, round: u32, worths: Worths) {
        let Ok(index) = SAMPLED_ROUNDS.binary_search(&round) else {
            return;
        };
        let still_in = worths.into_iter().flatten();
        let (Some(highest), Some(lowest)) = (still_in.clone().max(), still_in.min()) else {
            return;
        };
        let [richest, poorest] = &mut self.worth[index];
        *richest
            .entry(three_significant_digits(highest))
            .or_default() += 1;
        *poorest.entry(three_significant_digits(lowest)).or_default() += 1;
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
        for (total, more) in self
            .worth
            .iter_mut()
            .flatten()
            .zip(more.worth.iter().flatten())
        {
            merge_counts(total, more);
        }
        self
    }
}

impl Listener for EventCounts {
    fn on_event(&mut self, event: Event) {
        match event {
            Event::Moved { square, .. } => self.landings[square.index()] += 1,
            Event::Bought(offer) => self.purchases[offer.object.index()] += 1,
            Event::Handed {
                object,
                owner: Some(_),
            } => self.handed[object.index()] += 1,
            Event::Drew { card, .. } => self.cards[card.index()] += 1,
            Event::Answered(question, option) | Event::ChoseCard(question, Some(option)) => {
                let choice = question.choice.index();
                let option = if self.ranges[choice] {
                    0
                } else {
                    option.index()
                };
                self.options[choice * OptionId::LIMIT + option] += 1;
            }
            Event::Used { draft, .. } => self.options[draft.action.index() * OptionId::LIMIT] += 1,
            Event::RolledDie { die, .. }
            | Event::RolledCommonDie { die, .. }
            | Event::Dealt { secret: die, .. } => self.dice[die.index()] += 1,
            Event::Paid { amount, cause, .. } => {
                let amount = i128::from(amount.0);
                self.money[cause.index()] += amount;
                match cause {
                    Cause::Fee(object) => self.fees[object.index()] += amount,
                    Cause::Purchase(object) | Cause::Investment(object) => {
                        self.spent[object.index()] += amount
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn on_hook(&mut self, rule: RuleId, hook: Hook) {
        self.hooks[hook_index(rule, hook)] += 1;
    }
}

fn hook_index(rule: RuleId, hook: Hook) -> usize {
    rule.index() * Hook::ALL.len() + hook as usize
}

/// Rounds towards zero. With few distinct values, memory does not grow with the number of games.
fn three_significant_digits(value: i64) -> i64 {
    let unit = 10i64.pow(value.abs().max(1).ilog10().saturating_sub(2));
    value / unit * unit
}
