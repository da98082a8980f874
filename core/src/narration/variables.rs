//! House rules' variables in words.
//!
//! Of a rule that has `words`, players see only the variables that it has a word for. Of any other
//! rule they see all, by their names. A value that is 0, false or nil is left out.

use super::Language;
use crate::internal::engine::{
    Ruleset, Scope, ValueKind, Variable, VariableKey, entries_at, named_by_value,
};
use crate::internal::game::Game;
use crate::internal::nouns::{Id, ObjectId};
use crate::tr;

/// Each variable, with its holder.
pub(crate) fn all(game: &Game, language: Language) -> Vec<String> {
    lines(game, language, |_| true)
}

/// The same, without those that a rule shows by a label or a status of its own.
pub fn unlabelled(game: &Game, language: Language) -> Vec<String> {
    let ruleset = game.ruleset();
    lines(game, language, |variable| {
        !ruleset.describes(&ruleset[variable.rule].name, variable.scope)
    })
}

/// Whether players can ever be shown a variable.
pub fn has_any(ruleset: &Ruleset) -> bool {
    ruleset
        .variables
        .iter()
        .any(|variable| is_shown(ruleset, variable))
}

fn is_worded(ruleset: &Ruleset, variable: &Variable) -> bool {
    ruleset
        .word(variable.rule, &variable.path[0].word(ruleset))
        .is_some()
}

fn is_shown(ruleset: &Ruleset, variable: &Variable) -> bool {
    !ruleset.wording.worded_rules.contains(&variable.rule) || is_worded(ruleset, variable)
}

fn lines(game: &Game, language: Language, includes: impl Fn(&Variable) -> bool) -> Vec<String> {
    let ruleset = game.ruleset();
    let edition = &ruleset.edition;
    let mut holders = vec![(Scope::Game, 0, None)];
    holders.extend(ruleset.seats().map(|seat| {
        (
            Scope::Player,
            seat.index(),
            Some(language.player_name(edition, seat)),
        )
    }));
    holders.extend(
        edition
            .objects()
            .map(|(id, object)| (Scope::Object, id.index(), Some(language.name(&object.name)))),
    );
    let mut lines = Vec::new();
    for (scope, holder, holders_name) in holders {
        let writer = ValueWriter {
            ruleset,
            language,
            vars: game.run().state.view().vars,
            holder,
        };
        for values in ruleset.whole_variables(scope) {
            let variable = &values[0];
            if !is_shown(ruleset, variable) || !includes(variable) || !writer.has_any(values) {
                continue;
            }
            let name = writer.key(variable, 0);
            let value = writer.value(values, 1);
            lines.push(match holders_name {
                Some(holder) => format!("{name} ({holder}): {value}"),
                None if is_worded(ruleset, variable) => format!("{name}: {value}"),
                // A bare name would not say whose it is.
                None => format!(
                    "{name} ({}): {value}",
                    language.word(&ruleset[variable.rule].name)
                ),
            });
        }
    }
    lines
}

/// Words the values of one holder.
struct ValueWriter<'a> {
    ruleset: &'a Ruleset,
    language: Language,
    vars: &'a [i64],
    holder: usize,
}

impl ValueWriter<'_> {
    fn stored(&self, variable: &Variable) -> i64 {
        self.vars[variable.slot + self.holder]
    }

    fn has_any(&self, values: &[Variable]) -> bool {
        values.iter().any(|variable| self.stored(variable) != 0)
    }

    fn key(&self, variable: &Variable, depth: usize) -> String {
        match &variable.path[depth] {
            VariableKey::Player { seat, .. } => self
                .language
                .player_name(&self.ruleset.edition, *seat)
                .into(),
            key => self
                .language
                .own_word(self.ruleset, variable.rule, &key.word(self.ruleset)),
        }
    }

    /// `values` share their first `depth` keys.
    fn value(&self, values: &[Variable], depth: usize) -> String {
        let entries: Vec<String> = match values[0].path.get(depth) {
            None => return self.single(&values[0]),
            Some(VariableKey::Place(_)) => entries_at(values, depth)
                .map(|item| self.value(item, depth + 1))
                .collect(),
            Some(_) => entries_at(values, depth)
                .filter(|entry| self.has_any(entry))
                .map(|entry| self.entry(entry, depth))
                .collect(),
        };
        let joined = entries.join(", ");
        if depth > 1 {
            format!("({joined})")
        } else {
            joined
        }
    }

    /// A flag that is set is told by its key alone.
    fn entry(&self, values: &[Variable], depth: usize) -> String {
        let key = self.key(&values[0], depth);
        match values {
            [only] if only.kind == ValueKind::Flag && only.path.len() == depth + 1 => key,
            _ => format!("{key} {}", self.value(values, depth + 1)),
        }
    }

    fn single(&self, variable: &Variable) -> String {
        let language = self.language;
        let edition = &self.ruleset.edition;
        let value = self.stored(variable);
        let name = match variable.kind {
            ValueKind::Number => return value.to_string(),
            ValueKind::Flag => {
                return if value == 0 {
                    tr!(language, "no")
                } else {
                    tr!(language, "yes")
                };
            }
            ValueKind::Player => {
                named_by_value(value).map(|seat| language.player_name(edition, seat))
            }
            ValueKind::Object => {
                named_by_value(value).map(|id: ObjectId| language.name(&edition[id].name))
            }
        };
        name.unwrap_or("–").into()
    }
}
