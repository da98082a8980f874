//! The `detail` of a report: the counted events, as users read them.

use serde::Serialize;

use super::Tally;
use super::observers::{EventCounts, SAMPLED_ROUNDS};
use super::outcome::rate_from_twelfths;
use crate::internal::engine::{Cause, Form, Hook, Ruleset};
use crate::internal::nouns::{ChoiceId, Id, RuleId, numbered};
use crate::internal::statistics::{Counts, Rate, percentile};
use crate::internal::words::Word;

/// Counts and sums are means for one game.
#[derive(Clone, Debug, Serialize)]
pub struct Details {
    pub lead_changes: f64,
    /// How often the leader at half time went on to win.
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
    /// Its share of all landings.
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
    /// The fees that it earned for each Euro that was paid to the bank for it and its levels. It is
    /// `None` if it was never bought, or if a house rule handed it over at an unknown cost.
    pub return_on_price: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct CardLine {
    pub deck: String,
    pub id: String,
    pub draws: f64,
}

/// How often one hook, option or die of a house rule came up.
#[derive(Clone, Debug, Serialize)]
pub struct Usage {
    pub rule: String,
    /// `hook`, `option` or `die`
    pub kind: &'static str,
    pub name: String,
    pub count: u64,
    pub per_game: f64,
}

/// The 10th, 50th and 90th percentiles of worth, over the games that outlast `round`.
#[derive(Clone, Debug, Serialize)]
pub struct WorthBand {
    pub round: u32,
    pub games: u64,
    /// The richest player's.
    pub leader: [i64; 3],
    /// The poorest player's, among those still in.
    pub last: [i64; 3],
}

impl Details {
    /// Returns `None` if no events were counted.
    pub(super) fn new(tally: &Tally, ruleset: &Ruleset) -> Option<Self> {
        let counts = tally.event_counts.as_ref()?;
        let games = tally.games as f64;
        let [games_with_leader, leaders_twelfths] = tally.halfway;
        Some(Self {
            lead_changes: tally.lead_changes as f64 / games,
            halfway_leader: rate_from_twelfths(leaders_twelfths, games_with_leader),
            money: money(counts, games),
            squares: squares(counts, ruleset),
            objects: objects(counts, ruleset, games),
            cards: cards(counts, ruleset, games),
            rules: rule_usage(counts, ruleset, games),
            worth: worth_bands(counts),
        })
    }
}

fn money(counts: &EventCounts, games: f64) -> Vec<MoneyLine> {
    let line = |(cause, sum): (&'static str, i128)| MoneyLine {
        cause,
        per_game: sum as f64 / games,
    };
    Cause::NAMES
        .into_iter()
        .zip(counts.money)
        .map(line)
        .collect()
}

fn squares(counts: &EventCounts, ruleset: &Ruleset) -> Vec<SquareLine> {
    let all_landings = counts.landings.iter().sum::<u64>().max(1) as f64;
    let tiles = ruleset.edition.board.iter().zip(&counts.landings);
    let lines = tiles.map(|(tile, &landings)| SquareLine {
        id: tile.name.id.clone(),
        name: tile.name.en.clone(),
        share: landings as f64 / all_landings,
    });
    lines.collect()
}

fn objects(counts: &EventCounts, ruleset: &Ruleset, games: f64) -> Vec<ObjectLine> {
    let lines = ruleset.edition.objects().map(|(id, object)| {
        let fees = counts.fees[id.index()] as f64;
        let spent = counts.spent[id.index()];
        let cost_is_known = spent > 0 && counts.handed[id.index()] == 0;
        ObjectLine {
            id: object.name.id.clone(),
            name: object.name.en.clone(),
            price: object.price.0,
            landings: counts.landings[object.square.index()] as f64 / games,
            purchases: counts.purchases[id.index()] as f64 / games,
            fees: fees / games,
            return_on_price: cost_is_known.then(|| fees / spent as f64),
        }
    });
    lines.collect()
}

fn cards(counts: &EventCounts, ruleset: &Ruleset, games: f64) -> Vec<CardLine> {
    let edition = &ruleset.edition;
    let lines = edition
        .cards
        .iter()
        .zip(&counts.cards)
        .map(|(card, &draws)| CardLine {
            deck: edition[card.deck].name.id.clone(),
            id: card.name.id.clone(),
            draws: draws as f64 / games,
        });
    lines.collect()
}

fn worth_bands(counts: &EventCounts) -> Vec<WorthBand> {
    let percentiles = |worths: &Counts| [10, 50, 90].map(|percent| percentile(worths, percent));
    let bands = SAMPLED_ROUNDS
        .into_iter()
        .zip(&counts.worth)
        .map(|(round, [richest, poorest])| WorthBand {
            round,
            games: richest.values().sum(),
            leader: percentiles(richest),
            last: percentiles(poorest),
        });
    bands.filter(|band| band.games > 0).collect()
}

/// How often each hook, option and die of the house rules came up.
pub(super) fn rule_usage(counts: &EventCounts, ruleset: &Ruleset, games: f64) -> Vec<Usage> {
    let mut usage = Vec::new();
    for (id, rule) in numbered::<RuleId, _>(&ruleset.rules) {
        let mut add = |kind, name: String, count: u64| {
            usage.push(Usage {
                rule: rule.name.clone(),
                kind,
                name,
                count,
                per_game: count as f64 / games,
            });
        };
        for &hook in Hook::ALL {
            // The hooks of a choice or a die are counted with it below. Captions are never played.
            let is_counted = !hook.is_own() && !matches!(hook, Hook::Label | Hook::Status);
            if is_counted && ruleset.defining(hook).contains(id) {
                add("hook", hook.word().into(), counts.hook_calls(id, hook));
            }
        }
        for (choice_id, choice) in
            numbered::<ChoiceId, _>(&ruleset.choices).filter(|(_, choice)| choice.rule == id)
        {
            // An action is counted once for each use, whatever its arguments.
            if ruleset.argument(choice_id).is_some() {
                continue;
            }
            let answers = counts.answers(choice_id);
            if let Form::Range(_) = ruleset.form(choice_id) {
                add("option", format!("{} N", choice.name), answers[0]);
                continue;
            }
            for (option, &count) in choice.options.iter().zip(answers) {
                add("option", ruleset.spell_answer(choice_id, option), count);
            }
        }
        for (die, &count) in ruleset
            .dice
            .iter()
            .zip(&counts.dice)
            .filter(|(die, _)| die.rule == id)
        {
            add("die", die.name.clone(), count);
        }
    }
    usage
}
