//! What one seat can know of a state.

use super::agenda::Task;
use super::{
    Answers, Ask, Completion, Draft, Form, HouseRules, NoEvents, Position, RuleStorage, Ruleset,
    Secret, State, StateView, Step, Storage,
};
use crate::Result;
use crate::internal::nouns::{ChoiceId, Id, OptionId, Seat, Set, numbered};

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
    /// possibilities, and picks one by its index. If it picks none, a secret is left undealt, and
    /// the cards of a hand are taken out.
    pub fn as_seen_by(
        &self,
        ruleset: &Ruleset,
        viewer: Option<Seat>,
        mut draw: impl FnMut(usize) -> Option<usize>,
    ) -> Self {
        let mut seen = self.clone();
        seen.hide_options(ruleset, viewer);
        seen.redraw_secrets(ruleset, viewer, &mut draw);
        seen.redraw_answers(viewer, |ask| {
            let index = draw(ask.question.options.len()).unwrap_or(0);
            ask.options().nth(index).unwrap_or_default()
        });
        seen
    }

    /// Takes out which moves are open to the player who is to move, unless that is `viewer`, since
    /// it may depend on a secret. The actions are closed, a question shows all its options, and
    /// a card among the arguments so far is hidden.
    pub fn hide_options(&mut self, ruleset: &Ruleset, viewer: Option<Seat>) {
        let position = &mut self.position;
        if !ruleset.has_private_knowledge() || viewer == position.step.seat() {
            return;
        }
        position.terms.open = Default::default();
        position.terms.private_options = None;
        if let Some(draft) = &mut position.terms.draft {
            *draft = draft.without_cards(ruleset.card_arguments(draft.action));
        }
        if let Step::Argument(question) = &mut position.step {
            question.options = Set::first(ruleset[question.choice].options.len());
            if let Form::Range(range) = ruleset.form(question.choice) {
                position.terms.span = Some(range.whole());
            }
        }
    }

    /// Asks the rule again which options of the pending question are open, once its player's
    /// secrets have been redrawn.
    pub fn reopen_question(&mut self, house: &impl HouseRules<Storage = S>) -> Result<()> {
        let ruleset = house.ruleset();
        let draft = self.position.draft();
        if draft.is_some_and(|draft| draft.has_unseen_card(ruleset)) {
            // The action begins anew, with the cards that its player is now taken to hold.
            return self.intervene(house, &[], &[], &mut NoEvents);
        }
        self.narrow_answers(ruleset, |ask, view| house.allowed_answers(ask, view))?;
        self.narrow_argument(ruleset, |seat, draft, view| house.allows(seat, draft, view))
    }

    /// Narrows the pending choice to the options that `allowed` gives.
    pub fn narrow_answers(
        &mut self,
        ruleset: &Ruleset,
        allowed: impl Fn(Ask, StateView) -> Result<Set<OptionId>>,
    ) -> Result<()> {
        if let Some(ask) = self.position.ask()
            && ruleset.conditional.contains(ask.question.choice)
        {
            let open = ask.open_options(allowed(ask, self.view())?);
            self.position.terms.private_options = Some(open);
        }
        Ok(())
    }

    /// Narrows the pending argument to the options that `allows` leaves open, if it leaves any.
    pub fn narrow_argument(
        &mut self,
        ruleset: &Ruleset,
        allows: impl Fn(Seat, &Draft, StateView) -> Result<bool>,
    ) -> Result<()> {
        let Some(draft) = self.position.draft() else {
            return Ok(());
        };
        let Some(seat) = self.position.step.seat() else {
            return Ok(());
        };
        if draft.has_unseen_card(ruleset) {
            return Ok(());
        }
        let view = self.view();
        let ask = Completion::new(ruleset, view.position, seat, |draft| {
            allows(seat, draft, view)
        })
        .question(draft)?;
        if let Some(ask) = ask {
            self.position.step = Step::Argument(ask.question);
            self.position.terms.span = ask.span;
        }
        Ok(())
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

    /// Replaces the secrets and the cards that `viewer` cannot know; see [`State::as_seen_by`].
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
        // At the end of the game, all hands are shown.
        if self.position.ending().is_some() {
            return;
        }
        for (id, deck) in numbered(&ruleset.decks) {
            let pile = deck.redeal(self.storage.vars_mut(), viewer, &mut draw);
            if matches!(self.position.step, Step::HandCard(_, drawn_from) if drawn_from == id) {
                self.position.terms.pile = pile;
            }
        }
    }

    /// The sealed question that is being put to everyone, with the answers so far.
    pub fn sealed_question(&self) -> Option<(Ask, Answers)> {
        match self.storage.tasks().last() {
            Some(&Task::AskNext(ask, answers)) if self.position.terms.sealed => {
                Some((ask, answers))
            }
            _ => None,
        }
    }

    /// Takes it that these are the sealed answers of all the players. The pending player's move
    /// then opens them.
    pub fn presume_answers(&mut self, by_seat: [OptionId; Seat::LIMIT]) {
        if let Some(Task::AskNext(_, answers)) = self.storage.agenda().last_mut() {
            *answers = Answers {
                given: self.position.still_in(),
                by_seat,
            };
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
        let mut decks = ruleset.decks.iter();
        let has_hand = decks.any(|deck| {
            ruleset
                .seats()
                .any(|seat| self.view().hand(deck, seat, None).is_none())
        });
        has_secret || has_hand || self.storage.tasks().iter().any(holds_answer)
    }
}
