//! What one seat can know of a state.

use super::agenda::Task;
use super::{Ask, Position, RuleStorage, Ruleset, Secret, State, StateView, Storage};
use crate::internal::nouns::{ChoiceId, Id, OptionId, Seat};

impl StateView<'_> {
    /// The number that `holder` was dealt, if `viewer` may know it. With no viewer, the whole table
    /// must know it.
    pub(crate) fn secret(self, secret: Secret, holder: Seat, viewer: Option<Seat>) -> Option<u8> {
        let held = self.vars[secret.slot + holder.index()];
        let is_revealed = held < 0;
        let is_known = is_revealed || viewer == Some(holder) || self.position.ending().is_some();
        (held != 0 && is_known).then_some(held.unsigned_abs() as u8)
    }
}

impl<S: Storage> State<S> {
    /// A copy in which all that `viewer` cannot know is replaced. `draw` is given a number of
    /// possibilities, and picks one by its index. If it picks none, a secret is left undealt.
    pub fn as_seen_by(
        &self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) -> Self {
        let mut seen = self.clone();
        seen.hide_actions(ruleset, viewer);
        seen.redraw_secrets(ruleset, viewer, &mut draw);
        seen.redraw_answers(viewer, |ask| {
            let index = draw(ask.question.options.len()).unwrap_or(0);
            ask.options().nth(index).unwrap_or_default()
        });
        seen
    }

    /// Closes the actions of the player who is to move, unless that is `viewer`. Which are open may
    /// depend on a secret.
    pub fn hide_actions(&mut self, ruleset: &Ruleset, viewer: Option<Seat>) {
        if !ruleset.secrets.is_empty() && viewer != self.position.step().seat() {
            self.position.terms.open = Default::default();
        }
    }

    /// Opens again those of the actions in `whole`, the position with nothing hidden, that
    /// `is_public` picks. It is given this state.
    pub fn show_actions(
        &mut self,
        whole: &Position,
        is_public: impl Fn(ChoiceId, OptionId, StateView) -> bool,
    ) {
        let mut open = whole.terms.open;
        for (options, action) in open.iter_mut().zip(whole.terms.actions) {
            let public = options
                .iter()
                .filter(|&option| is_public(action, option, self.view()));
            *options = public.collect();
        }
        self.position.terms.open = open;
    }

    /// Replaces the secrets that `viewer` cannot know; see [`State::as_seen_by`].
    pub fn redraw_secrets(
        &mut self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) {
        for &secret in &ruleset.secrets {
            for seat in ruleset.seats() {
                let is_hidden = self.view().secret(secret, seat, viewer).is_none();
                let held = &mut self.storage.vars_mut()[secret.slot + seat.index()];
                if *held != 0 && is_hidden {
                    *held =
                        draw(ruleset[secret.die].sides.into()).map_or(0, |index| index as i64 + 1);
                }
            }
        }
    }

    /// Replaces each sealed answer of the other players with what `answer` gives.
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

impl State<RuleStorage> {
    /// Whether a player now knows something that another does not.
    pub fn has_something_hidden(&self, ruleset: &Ruleset) -> bool {
        let is_hidden = |secret: Secret, holder: Seat| {
            self.view().secret(secret, holder, Some(holder))
                != self.view().secret(secret, holder, None)
        };
        let mut secrets = ruleset.secrets.iter();
        let has_secret = secrets.any(|&secret| ruleset.seats().any(|seat| is_hidden(secret, seat)));
        let holds_answer =
            |task: &Task| matches!(task, Task::AskNext(_, answers) if !answers.given.is_empty());
        has_secret || self.storage.tasks().iter().any(holds_answer)
    }
}
