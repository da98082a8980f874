//! A batch's detail as users read it.

use serde::Serialize;

use super::Rate;
use super::detail::{CHECKPOINTS, Detail};
use super::stats::{Counts, percentile};
use super::tally::Tally;
use crate::edition::Tile;
use crate::engine::{Cause, Hook, Ruleset};
use crate::nouns::{Id, OptionId, RuleId, numbered};
use crate::words::Word;

impl Detail {
    /// How often each hook, option and die of the house rules came up.
    pub fn usage(&self, ruleset: &Ruleset, games: u64) -> Vec<Usage> {
        let mut usage = Vec::new();
        for (id, rule) in numbered::<RuleId, _>(&ruleset.rules) {
            let mut note = |kind, name: String, count: u64| {
                usage.push(Usage {
                    rule: rule.name.clone(),
                    kind,
                    name,
                    count,
                    per_game: count as f64 / games as f64,
                });
            };
            for &hook in Hook::ALL.iter().filter(|&&hook| {
                !hook.is_own()
                    && !matches!(hook, Hook::Label | Hook::Status)
                    && ruleset.defining(hook).contains(id)
            }) {
                note(
                    "hook",
                    hook.word().into(),
                    self.hooks[id.index() * Hook::ALL.len() + hook as usize],
                );
            }
            let choices = ruleset
                .choices
                .iter()
                .zip(self.options.chunks(OptionId::LIMIT))
                .zip(&self.ranges);
            for ((choice, counts), &is_range) in
                choices.filter(|((choice, _), _)| choice.rule == id)
            {
                let any = ["N".to_owned()];
                for (option, &count) in if is_range { &any[..] } else { &choice.options }
                    .iter()
                    .zip(counts)
                {
                    note("option", format!("{} {option}", choice.name), count);
                }
            }
            for (die, &count) in ruleset
                .dice
                .iter()
                .zip(&self.dice)
                .filter(|(die, _)| die.rule == id)
            {
                note("die", die.name.clone(), count);
            }
        }
        usage
    }

    pub fn report(&self, ruleset: &Ruleset, tally: &Tally) -> Details {
        let edition = &ruleset.edition;
        let games = tally.games as f64;
        let all_landings = self.landings.iter().sum::<u64>().max(1) as f64;
        let money = Cause::NAMES
            .iter()
            .zip(self.money)
            .map(|(&cause, sum)| MoneyLine {
                cause,
                per_game: sum as f64 / games,
            });
        let squares =
            edition
                .board
                .iter()
                .zip(&self.landings)
                .map(|(Tile { name, .. }, &landings)| SquareLine {
                    id: name.id.clone(),
                    name: name.en.clone(),
                    share: landings as f64 / all_landings,
                });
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
        let cards = edition
            .cards
            .iter()
            .zip(&self.cards)
            .map(|(card, &draws)| CardLine {
                deck: edition[card.deck].name.id.clone(),
                id: card.name.id.clone(),
                draws: draws as f64 / games,
            });
        let band = |counts: &Counts| [10, 50, 90].map(|percent| percentile(counts, percent));
        let bands = CHECKPOINTS
            .iter()
            .zip(&self.worth)
            .map(|(&round, [leader, last])| WorthBand {
                round,
                games: leader.values().sum(),
                leader: band(leader),
                last: band(last),
            });
        Details {
            lead_changes: tally.lead_changes as f64 / games,
            halfway_leader: Rate::of_twelfths(tally.halfway[1], tally.halfway[0]),
            money: money.collect(),
            squares: squares.collect(),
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
