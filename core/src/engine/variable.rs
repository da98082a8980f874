//! What house rules remember. A variable that is a table is kept as one [`Variable`] for each of
//! the values in it.

use serde_json::{Map, Value as Json, json};

use super::Ruleset;
use crate::internal::nouns::{Id, ObjectId, RuleId, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scope {
    Game,
    Player,
    Object,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub rule: RuleId,
    /// `RULE.NAME`, and then the keys that lead to it in a table, such as `market.price.oil`.
    pub name: String,
    pub scope: Scope,
    pub boolean: bool,
    pub(crate) kind: ValueKind,
    /// Its name in the rule, and then those keys.
    pub(crate) path: Vec<VariableKey>,
    pub(crate) first: i64,
    /// Where the first holder's value lies in the state; the other holders' follow.
    pub(crate) slot: usize,
}

/// What a variable holds. A player or an object is stored as its index plus 1, and nil as 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueKind {
    Number,
    Flag,
    Player,
    Object,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum VariableKey {
    Name(String),
    /// A place in a list, from 1.
    Place(usize),
    /// A player's entry. The next seat's entry lies `stride` slots on.
    Player {
        seat: Seat,
        stride: usize,
    },
}

/// The player or the object that a variable's value stands for.
pub(crate) fn named_by_value<I: Id>(value: i64) -> Option<I> {
    (value > 0).then(|| I::at(value as usize - 1))
}

/// The value that stands for a player or an object.
pub(crate) fn value_naming(id: impl Id) -> i64 {
    id.index() as i64 + 1
}

impl VariableKey {
    /// The key as a part of a variable's name.
    pub fn word(&self, ruleset: &Ruleset) -> String {
        match self {
            Self::Name(name) => name.clone(),
            Self::Place(place) => place.to_string(),
            Self::Player { seat, .. } => ruleset.edition[*seat].id.clone(),
        }
    }
}

impl Variable {
    /// `RULE.NAME`: its name without the keys within its table.
    pub(crate) fn root_name(&self, ruleset: &Ruleset) -> String {
        format!("{}.{}", ruleset[self.rule].name, self.path[0].word(ruleset))
    }

    /// If it is one player's entry in a table: that player, and how far on the next seat's is.
    pub(crate) fn entry_of(&self) -> Option<(Seat, usize)> {
        self.path.iter().find_map(|key| match *key {
            VariableKey::Player { seat, stride } => Some((seat, stride)),
            _ => None,
        })
    }

    fn json(&self, ruleset: &Ruleset, value: i64) -> Json {
        let edition = &ruleset.edition;
        match self.kind {
            ValueKind::Number => value.into(),
            ValueKind::Flag => (value != 0).into(),
            ValueKind::Player => json!(named_by_value(value).map(|seat: Seat| &edition[seat].id)),
            ValueKind::Object => {
                json!(named_by_value(value).map(|id: ObjectId| &edition[id].name.id))
            }
        }
    }
}

impl Ruleset {
    pub(crate) fn variables_of(&self, scope: Scope) -> impl Iterator<Item = &Variable> {
        self.variables
            .iter()
            .filter(move |variable| variable.scope == scope)
    }

    /// The variables as the rules declared them: for each, all the values in it.
    pub(crate) fn whole_variables(&self, scope: Scope) -> impl Iterator<Item = &[Variable]> {
        let wholes = self
            .variables
            .chunk_by(|a, b| a.rule == b.rule && a.path[0] == b.path[0]);
        wholes.filter(move |values| values[0].scope == scope)
    }

    /// The variables of one holder: a seat's or an object's index, or 0 for the game.
    pub(crate) fn variables_json(
        &self,
        vars: &[i64],
        scope: Scope,
        holder: usize,
    ) -> Map<String, Json> {
        let entry = |values: &[Variable]| {
            (
                values[0].root_name(self),
                self.table_json(values, 1, &vars[holder..]),
            )
        };
        self.whole_variables(scope).map(entry).collect()
    }

    /// `values` share their first `depth` keys.
    fn table_json(&self, values: &[Variable], depth: usize, vars: &[i64]) -> Json {
        let first = &values[0];
        let inner = |entry| self.table_json(entry, depth + 1, vars);
        match first.path.get(depth) {
            None => first.json(self, vars[first.slot]),
            Some(VariableKey::Place(_)) => entries_at(values, depth).map(inner).collect(),
            Some(_) => entries_at(values, depth)
                .map(|entry| (entry[0].path[depth].word(self), inner(entry)))
                .collect(),
        }
    }
}

/// Splits the values of a table into its entries, by their keys at `depth`.
pub(crate) fn entries_at(values: &[Variable], depth: usize) -> impl Iterator<Item = &[Variable]> {
    values.chunk_by(move |a, b| a.path[depth] == b.path[depth])
}
