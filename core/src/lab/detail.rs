//! What a batch gathers by listening to every event.

use serde::{Deserialize, Serialize};

use super::Rate;
use super::stats::{Counts, add_each, merge_counts, percentile};
use super::story::Worths;
use super::tally::Tally;
use crate::engine::{Cause, Event, Hook, HookKind, Listener, Question, Ruleset};
use crate::nouns::{Id, OptionId, RuleId, numbered};

/// The rounds at whose end worth is sampled; close together where most games are still on.
const CHECKPOINTS: [u32; 34] = [
    1, 2, 4, 6, 8, 10, 13, 16, 20, 25, 30, 35, 40, 50, 60, 70, 80, 100, 120, 140, 170, 200, 250, 300, 400, 500, 700,
    999, 2_000, 5_000, 10_000, 20_000, 50_000, 99_999,
];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Detail {
    money: [i128; Cause::NAMES.len()],
    landings: Vec<u64>,
    purchases: Vec<u64>,
    spent: Vec<i128>,
    /// How often a house rule gave each object to a player, at a cost that only the rule knows.
    handed: Vec<u64>,
    fees: Vec<i128>,
    cards: Vec<u64>,
    /// By rule and then by hook.
    hooks: Vec<u64>,
    /// By choice and then by option.
    options: Vec<u64>,
    dice: Vec<u64>,
    /// By checkpoint: the richest player's worth, and that of the poorest still in.
    worth: Vec<[Counts; 2]>,
}

impl Listener for Detail {
    #[inline]
    fn hear(&mut self, event: Event) {
        match event {
            Event::Moved { square, .. } => self.landings[square.index()] += 1,
            Event::Bought(offer) => self.purchases[offer.object.index()] += 1,
            Event::Handed { object, owner: Some(_) } => self.handed[object.index()] += 1,
            Event::Drew { card, .. } => self.cards[card.index()] += 1,
            Event::Answered(Question { choice, .. }, option) => {
                self.options[choice.index() * OptionId::LIMIT + option.index()] += 1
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

    fn hook_ran(&mut self, rule: RuleId, hook: Hook) {
        self.hooks[rule.index() * Hook::ALL.len() + hook as usize] += 1;
    }
}

impl Detail {
    pub fn new(ruleset: &Ruleset) -> Self {
        let (edition, objects) = (&ruleset.edition, ruleset.edition.objects.len());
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
            dice: vec![0; ruleset.dice.len()],
            worth: vec![Default::default(); CHECKPOINTS.len()],
        }
    }

    pub fn end_round(&mut self, round: u32, worths: Worths) {
        if let Ok(checkpoint) = CHECKPOINTS.binary_search(&round) {
            let ends = [worths.iter().flatten().max(), worths.iter().flatten().min()];
            for (counts, &worth) in self.worth[checkpoint].iter_mut().zip(ends.into_iter().flatten()) {
                // Three significant digits, so that memory does not grow with the games.
                let unit = 10i64.pow(worth.abs().max(1).ilog10().saturating_sub(2));
                *counts.entry(worth / unit * unit).or_default() += 1;
            }
        }
    }

    /// Counts the `worth` hooks that a driver asked itself.
    pub fn asked_worth(&mut self, ruleset: &Ruleset) {
        ruleset.defining(Hook::Worth).iter().for_each(|rule| self.hook_ran(rule, Hook::Worth));
    }

    pub fn merge(total: &mut Option<Self>, more: Option<Self>) {
        let (Some(sum), Some(more)) = (total.as_mut(), &more) else { return *total = total.take().or(more) };
        add_each(&mut sum.money, &more.money);
        add_each(&mut sum.landings, &more.landings);
        add_each(&mut sum.purchases, &more.purchases);
        add_each(&mut sum.spent, &more.spent);
        add_each(&mut sum.handed, &more.handed);
        add_each(&mut sum.fees, &more.fees);
        add_each(&mut sum.cards, &more.cards);
        add_each(&mut sum.hooks, &more.hooks);
        add_each(&mut sum.options, &more.options);
        add_each(&mut sum.dice, &more.dice);
        sum.worth.iter_mut().flatten().zip(more.worth.iter().flatten()).for_each(|(sum, more)| merge_counts(sum, more));
    }

    /// How often each hook, option and die of the house rules came up.
    pub fn usage(&self, ruleset: &Ruleset, games: u64) -> Vec<Usage> {
        let mut usage = Vec::new();
        for (id, rule) in numbered::<RuleId, _>(&ruleset.rules) {
            let mut note = |kind, name: String, count: u64| {
                usage.push(Usage { rule: rule.name.clone(), kind, name, count, per_game: count as f64 / games as f64 });
            };
            for &hook in
                Hook::ALL.iter().filter(|&&hook| hook.kind() != HookKind::Own && ruleset.defining(hook).contains(id))
            {
                note("hook", hook.name().into(), self.hooks[id.index() * Hook::ALL.len() + hook as usize]);
            }
            let choices = ruleset.choices.iter().zip(self.options.chunks(OptionId::LIMIT));
            for (choice, counts) in choices.filter(|(choice, _)| choice.rule == id) {
                choice
                    .options
                    .iter()
                    .zip(counts)
                    .for_each(|(option, &n)| note("option", format!("{} {option}", choice.name), n));
            }
            for (die, &count) in ruleset.dice.iter().zip(&self.dice).filter(|(die, _)| die.rule == id) {
                note("die", die.name.clone(), count);
            }
        }
        usage
    }

    pub fn report(&self, ruleset: &Ruleset, tally: &Tally) -> Details {
        let (edition, games) = (&ruleset.edition, tally.games as f64);
        let all_landings = self.landings.iter().sum::<u64>().max(1) as f64;
        let squares = edition.board.iter().zip(&self.landings);
        let objects = edition.objects().map(|(id, object)| ObjectLine {
            id: object.name.id.clone(),
            name: object.name.en.clone(),
            price: object.price.0,
            landings: self.landings[object.square.index()] as f64 / games,
            purchases: self.purchases[id.index()] as f64 / games,
            fees: self.fees[id.index()] as f64 / games,
            return_on_price: (self.spent[id.index()] > 0 && self.handed[id.index()] == 0)
                .then(|| self.fees[id.index()] as f64 / self.spent[id.index()] as f64),
        });
        let cards = edition.cards.iter().zip(&self.cards).map(|(card, &draws)| CardLine {
            deck: edition[card.deck].name.id.clone(),
            id: card.name.id.clone(),
            draws: draws as f64 / games,
        });
        let band = |counts: &Counts| [10, 50, 90].map(|percent| percentile(counts, percent));
        let bands = CHECKPOINTS.iter().zip(&self.worth).map(|(&round, [leader, last])| WorthBand {
            round,
            games: leader.values().sum(),
            leader: band(leader),
            last: band(last),
        });
        Details {
            lead_changes: tally.lead_changes as f64 / games,
            halfway_leader: Rate::of_twelfths(tally.halfway[1], tally.halfway[0]),
            money: Cause::NAMES
                .iter()
                .zip(self.money)
                .map(|(&cause, sum)| MoneyLine { cause, per_game: sum as f64 / games })
                .collect(),
            squares: squares
                .map(|(tile, &landings)| SquareLine {
                    id: tile.name.id.clone(),
                    name: tile.name.en.clone(),
                    share: landings as f64 / all_landings,
                })
                .collect(),
            objects: objects.collect(),
            cards: cards.collect(),
            rules: self.usage(ruleset, tally.games),
            worth: bands.filter(|band| band.games > 0).collect(),
        }
    }
}

/// Counts and sums are means for a game.
#[derive(Clone, Debug, Serialize)]
pub struct Details {
    pub lead_changes: f64,
    pub halfway_leader: Rate,
    pub money: Vec<MoneyLine>,
    pub squares: Vec<SquareLine>,
    pub objects: Vec<ObjectLine>,
    pub cards: Vec<CardLine>,
    pub rules: Vec<Usage>,
    pub worth: Vec<WorthBand>,
}

#[derive(Clone, Debug, Serialize)]
pub struct MoneyLine {
    pub cause: &'static str,
    pub per_game: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct SquareLine {
    pub id: String,
    pub name: String,
    /// Of all landings.
    pub share: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct ObjectLine {
    pub id: String,
    pub name: String,
    pub price: i64,
    pub landings: f64,
    pub purchases: f64,
    pub fees: f64,
    /// Fees earned for each Euro paid to the bank for it and its levels, if that is known.
    pub return_on_price: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CardLine {
    pub deck: String,
    pub id: String,
    pub draws: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct Usage {
    pub rule: String,
    /// `hook`, `option` or `die`
    pub kind: &'static str,
    pub name: String,
    pub count: u64,
    pub per_game: f64,
}

/// The 10th, 50th and 90th percentiles of worth in the games that outlast `round`.
#[derive(Clone, Debug, Serialize)]
pub struct WorthBand {
    pub round: u32,
    pub games: u64,
    pub leader: [i64; 3],
    pub last: [i64; 3],
}
