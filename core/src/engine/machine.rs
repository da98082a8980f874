//! A state in the middle of a move. The rules are its methods.

use super::agenda::{Journey, Task};
use super::{
    Debt, Event, HouseRules, Listener, Position, Ruleset, State, StateView, Step, Storage,
};
use crate::internal::nouns::Id;
use crate::{Fault, Result};

/// Each method does one thing, puts on the agenda whatever must come later, and ends by calling
/// what comes first. So any of them can stop for a decision, and the usual turn with no house rules
/// never touches the agenda.
pub(super) struct Engine<'a, H: HouseRules, L> {
    pub ruleset: &'a Ruleset,
    pub house: &'a H,
    pub position: &'a mut Position,
    pub storage: &'a mut H::Storage,
    pub listener: &'a mut L,
}

/// What a method leaves to come next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Next {
    /// Whatever was put on the agenda last, or else the end of the turn.
    Agenda,
    /// A move, for the step that is now pending.
    Move,
}

impl<'a, H: HouseRules, L: Listener> Engine<'a, H, L> {
    pub fn new(
        house: &'a H,
        State { position, storage }: &'a mut State<H::Storage>,
        listener: &'a mut L,
    ) -> Self {
        Self {
            ruleset: house.ruleset(),
            house,
            position,
            storage,
            listener,
        }
    }

    /// Puts `task` on the agenda, to come before all that is there.
    pub fn later(&mut self, task: Task) {
        self.storage.push(task);
    }

    pub fn wait_for(&mut self, step: Step) -> Result<Next> {
        self.position.step = step;
        Ok(Next::Move)
    }

    #[inline(always)]
    pub fn emit(&mut self, event: Event) {
        self.listener.on_event(event);
    }

    /// Emits an event for which its house rule may have a line of its own. That line is worked out
    /// only for a listener that reads it, and from what the whole table knows.
    pub fn emit_worded(&mut self, event: Event) -> Result<()> {
        if self.listener.reads_log_lines() {
            let state = State {
                position: *self.position,
                storage: self.storage.clone(),
            };
            let public = state.as_seen_by(self.ruleset, None, |_| None);
            match self.house.log_line(event, public.view()) {
                Err(error) if error.fault() != Fault::Script => return Err(error),
                // A failure of the wording is the listener's to report. It must not change the game.
                line => self.listener.on_log_line(&line),
            }
        }
        self.emit(event);
        Ok(())
    }

    pub fn view(&self) -> StateView<'_> {
        StateView {
            position: self.position,
            vars: self.storage.vars(),
        }
    }

    /// Whether house rules have overtaken a task while it waited: by ruining a player, moving a
    /// pawn or taking an object.
    #[inline(always)]
    pub fn has_lapsed(&self, task: &Task) -> bool {
        let position = &*self.position;
        let edition = &self.ruleset.edition;
        let is_out = |seat| !position.is_in(seat);
        match *task {
            Task::AwaitThrow(seat)
            | Task::MovePawns(seat, ..)
            | Task::Draw(seat, _)
            | Task::Obey(seat, ..) => is_out(seat),
            Task::OfferActions(seat) => is_out(seat),
            Task::Act(landing) | Task::Arrive(Journey { landing, .. }) => {
                is_out(landing.seat)
                    || position.players[landing.seat.index()].landings != landing.number
            }
            Task::OfferObject(seat, object) => {
                is_out(seat) || position.owner(&edition[object]).is_some()
            }
            Task::OfferLevel(seat, object) => position.owner(&edition[object]) != Some(seat),
            Task::Raise(Debt {
                debtor, creditor, ..
            }) => is_out(debtor) || creditor.seat().is_some_and(is_out),
            // The last debt's `on_pay` runs when the game is already won (R15).
            Task::Apply(_, effect) => {
                position.still_in.len() == 1 || effect.seat().is_some_and(is_out)
            }
            _ => false,
        }
    }
}
