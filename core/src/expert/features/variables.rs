//! The features of the house rules' variables, secrets and cards.

use super::buffer::SparseWriter;
use super::squash::{signed_log, softsign};
use super::{FeatureEncoder, Subject};
use crate::internal::engine::{CardPlace, Scope, ValueKind, Variable, named_by_value};
use crate::internal::nouns::{Id, Set};

impl FeatureEncoder {
    #[inline(always)]
    pub(super) fn write_variable(
        &self,
        subject: Subject,
        variable: &Variable,
        writer: &mut SparseWriter,
    ) {
        let Subject {
            ruleset,
            view,
            summary,
            seat,
            ..
        } = subject;
        let objects = ruleset.edition.objects.len();
        // A variable may be a flag or a count, or a sum of money, so it is written on two scales.
        let on_both_scales = |value: f32| {
            let as_count = softsign(value, 1.0) * 2.0;
            let as_money = signed_log(4.0 * value * self.units_per_euro);
            [(0, as_count), (1, as_money)]
        };
        let value = |holder: usize| view.vars[variable.slot + holder] as f32;
        let values = &view.vars[variable.slot..][..ruleset.holders(variable.scope)];
        match variable.scope {
            _ if matches!(variable.kind, ValueKind::Player | ValueKind::Object) => {
                write_reference(subject, variable, writer)
            }
            // Most variables are 0 most of the time, and then so are all their features.
            Scope::Game if values[0] == 0 || !subject.is_mover() => writer.skip(2),
            Scope::Player if values[seat.index()] == 0 => writer.skip(2),
            Scope::Object if values.iter().all(|&value| value == 0) => writer.skip(2 + 2 * objects),
            Scope::Game => writer.sparse(2, on_both_scales(value(0))),
            Scope::Player => writer.sparse(2, on_both_scales(value(seat.index()))),
            Scope::Object => {
                let held = view.position.holdings(seat).iter().map(Id::index);
                let free = if subject.is_mover() {
                    summary.free_objects
                } else {
                    Set::EMPTY
                };
                let entry = |object: usize| (object, softsign(value(object), 1.0));
                writer.sparse(2, on_both_scales(held.clone().map(value).sum()));
                writer.sparse(objects, held.map(entry));
                writer.sparse(objects, free.iter().map(Id::index).map(entry));
            }
        }
    }

    /// The house rules' variables, and the player's secrets and hand.
    #[inline(always)]
    pub(super) fn write_variables(&self, subject: Subject, writer: &mut SparseWriter) {
        let Subject {
            ruleset,
            view,
            seat,
            ..
        } = subject;
        for variable in &ruleset.variables {
            self.write_variable(subject, variable, writer);
        }
        for secret in &ruleset.secrets {
            let number = view.vars[secret.slot + seat.index()].unsigned_abs() as usize;
            writer.one_hot(usize::from(ruleset[secret.die].sides) + 1, number);
        }
        for deck in &ruleset.decks {
            let hand = deck.cards_in(view.vars, CardPlace::Hand(seat));
            let count = |kind| (kind, softsign(hand.of(kind).into(), 1.0) * 2.0);
            writer.sparse(deck.cards.len(), (0..deck.cards.len()).map(count));
        }
    }
}

/// How many of a variable's features are of single objects. They are its last.
pub(super) fn features_of_objects(variable: &Variable, objects: usize) -> usize {
    match (variable.kind, variable.scope) {
        (ValueKind::Player, _) => 0,
        (ValueKind::Object, _) => objects,
        (_, Scope::Object) => 2 * objects,
        _ => 0,
    }
}

/// A variable that names a player or an object.
fn write_reference(subject: Subject, variable: &Variable, writer: &mut SparseWriter) {
    let Subject {
        ruleset,
        view,
        seat,
        ..
    } = subject;
    let values = &view.vars[variable.slot..][..ruleset.holders(variable.scope)];
    let own_value = match variable.scope {
        Scope::Game if subject.is_mover() => values[0],
        Scope::Player => values[seat.index()],
        _ => 0,
    };
    // A value concerns the player if it names them, or an object of theirs.
    let concerns_player = |&&value: &&i64| match variable.kind {
        ValueKind::Player => named_by_value(value) == Some(seat),
        _ => named_by_value(value)
            .is_some_and(|object| view.position.holdings(seat).contains(object)),
    };
    writer.single(signed_log(
        values.iter().filter(concerns_player).count() as f32
    ));
    let things = if variable.kind == ValueKind::Player {
        ruleset.players
    } else {
        ruleset.edition.objects.len()
    };
    writer.sparse(
        things,
        (own_value > 0).then(|| (own_value as usize - 1, 1.0)),
    );
}
