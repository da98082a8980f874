//! What one seat can know of a state.

use super::agenda::Task;
use super::{Ask, Ruleset, Secret, State, StateView, Storage};
use crate::nouns::{Id, OptionId, Seat};

impl StateView<'_> {
    /// The number that `holder` was dealt, if `viewer` may know it; with no viewer, if the whole
    /// table does.
    pub(crate) fn secret(self, secret: Secret, holder: Seat, viewer: Option<Seat>) -> Option<u8> {
        let held = self.vars[secret.slot + holder.index()];
        let is_known = held < 0 || viewer == Some(holder) || self.position.ending().is_some();
        (held != 0 && is_known).then_some(held.unsigned_abs() as u8)
    }
}

impl<S: Storage> State<S> {
    /// This state with all that `viewer` cannot know drawn afresh: `draw` picks one of so many.
    /// Where it picks none, a secret is left undealt.
    pub fn as_seen_by(
        &self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) -> Self {
        let mut seen = self.clone();
        seen.redraw_secrets(ruleset, viewer, &mut draw);
        let pick = |ask: Ask| {
            ask.options()
                .nth(draw(ask.question.options.len()).unwrap_or(0))
                .unwrap_or_default()
        };
        seen.redraw_answers(viewer, pick);
        seen
    }

    /// One half of that, in place.
    pub fn redraw_secrets(
        &mut self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) {
        // What is open to another may turn on their secret.
        if !ruleset.secrets.is_empty() && viewer.is_some() && viewer != self.position.step().seat()
        {
            self.position.terms.open = Default::default();
        }
        for (&secret, seat) in ruleset
            .secrets
            .iter()
            .flat_map(|secret| ruleset.seats().map(move |seat| (secret, seat)))
        {
            let is_hidden = self.view().secret(secret, seat, viewer).is_none();
            let held = &mut self.storage.vars_mut()[secret.slot + seat.index()];
            if *held != 0 && is_hidden {
                *held = draw(ruleset[secret.die].sides.into()).map_or(0, |face| face as i64 + 1);
            }
        }
    }

    /// The other half: `answer` gives each sealed answer that another has made.
    pub fn redraw_answers(
        &mut self,
        viewer: Option<Seat>,
        mut answer: impl FnMut(Ask) -> OptionId,
    ) {
        for task in self.storage.agenda() {
            if let Task::AskNext(ask, answers) = task {
                for seat in answers.given.iter().filter(|&seat| Some(seat) != viewer) {
                    answers.by_seat[seat.index()] = answer(ask.of(seat));
                }
            }
        }
    }
}
