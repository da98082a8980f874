//! House rules that are in force though the players are not told of them.
//!
//! The game is played under the actual rules. Observations, bots and teachers are given the known
//! rules, and the same state. So a hidden rule may add nothing to the state.

use crate::internal::engine::{Hook, Ruleset};
use crate::internal::nouns::{RuleId, numbered};
use crate::internal::words::Word;
use crate::{Error, Result};

/// Fails unless `actual` is `known` followed by rules that only change numbers.
pub(super) fn check_hidden_rules(known: &Ruleset, actual: &Ruleset) -> Result<()> {
    let shared = known.rules.iter().zip(&actual.rules);
    for (known_rule, actual_rule) in shared {
        if known_rule.name != actual_rule.name {
            return Err(Error::usage(format!(
                "`{}` is one of the edition's rules, so it cannot be hidden",
                actual_rule.name
            )));
        }
    }
    for (id, rule) in numbered(&actual.rules).skip(known.rules.len()) {
        if let Some(part) = more_than_numbers(actual, id) {
            return Err(Error::usage(format!(
                "a hidden rule may only change numbers, as `fee` and `steps` do, but `{}` has {part}",
                rule.name
            )));
        }
    }
    Ok(())
}

/// The first part of `rule` that is not a hook which changes a number, in words.
fn more_than_numbers(ruleset: &Ruleset, rule: RuleId) -> Option<String> {
    if ruleset.variables.iter().any(|it| it.rule == rule) {
        return Some("variables".into());
    }
    if ruleset.choices.iter().any(|it| it.rule == rule) {
        return Some("choices or actions".into());
    }
    if ruleset.dice.iter().any(|it| it.rule == rule) {
        return Some("dice or secrets".into());
    }
    if ruleset.decks.iter().any(|it| it.rule == rule) {
        return Some("a deck".into());
    }
    let mut other_hooks = Hook::ALL.iter().filter(|hook| !hook.is_modifier());
    let hook = other_hooks.find(|&&hook| ruleset.defining(hook).contains(rule))?;
    Some(format!("`{}`", hook.word()))
}
