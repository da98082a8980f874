//! What one seat can know of a state.

use super::agenda::Task;
use super::{Ruleset, Secret, State, Storage, View};
use crate::nouns::{Id, Seat};

impl View<'_> {
    /// The number that `holder` was dealt, if `viewer` may know it; with no viewer, if the whole table does.
    pub(crate) fn secret(self, secret: Secret, holder: Seat, viewer: Option<Seat>) -> Option<u8> {
        let held = self.vars[secret.slot + holder.index()];
        let is_known = held < 0 || viewer == Some(holder) || self.position.ending().is_some();
        (held != 0 && is_known).then_some(held.unsigned_abs() as u8)
    }
}

impl<S: Storage> State<S> {
    /// This state with all that `viewer` cannot know drawn afresh: `draw` picks one of so many. Where it picks none,
    /// a secret is left undealt.
    pub fn as_seen_by(
        &self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) -> Self {
        let mut seen = self.clone();
        // What is open to another may turn on their secret.
        if !ruleset.secrets.is_empty() && viewer.is_some() && viewer != self.position.step().seat() {
            seen.position.terms.open = Default::default();
        }
        for (&secret, seat) in ruleset.secrets.iter().flat_map(|secret| ruleset.seats().map(move |seat| (secret, seat)))
        {
            let held = &mut seen.storage.vars_mut()[secret.slot + seat.index()];
            if *held != 0 && self.view().secret(secret, seat, viewer).is_none() {
                *held = draw(ruleset[secret.die].sides.into()).map_or(0, |face| face as i64 + 1);
            }
        }
        for task in seen.storage.agenda() {
            if let Task::AskNext(ask, answers) = task {
                for seat in answers.given.iter().filter(|&seat| Some(seat) != viewer) {
                    let pick = draw(ask.question.options.len()).unwrap_or(0);
                    answers.by_seat[seat.index()] = ask.options().nth(pick).unwrap_or_default();
                }
            }
        }
        seen
    }
}
