//! The rules of the game, written once, as a deterministic state machine.
//!
//! A [`State`] says which [`Step`] is pending, and [`State::play`] applies one [`Move`]; dice and
//! cards are moves too. Comments cite the numbered rules of `docs/rules.md`.

mod agenda;
mod amend;
mod cards;
mod debts;
mod effects;
mod event;
mod hook;
mod hooks;
mod house;
mod invariants;
mod landing;
mod notation;
mod order;
mod pile;
mod position;
mod ruleset;
mod state;
mod step;
mod tariff;
mod turn;

pub(crate) use agenda::{MAX_WAITING, Memory, Roomy};
pub(crate) use effects::Effect;
pub use event::{Cause, Event, Refusal};
pub(crate) use event::{Deaf, Listener};
pub(crate) use hook::{Call, Hook, HookKind, Subject};
pub(crate) use house::{HouseRules, MAX_NUMBER, MAX_SUM, Outbox, Plain, View};
pub use position::Position;
pub use ruleset::{Choice, Die, Rule, Ruleset, Scope, Variable};
pub(crate) use state::State;
pub use step::{Debt, Ending, Move, Offer, Question, Step};

use crate::Result;
use agenda::Task;

/// Whether the engine can go on by itself or needs a move.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Flow {
    Go,
    Wait,
}

const GO: Result<Flow> = Ok(Flow::Go);

/// A state in the middle of a move.
///
/// Each method does one thing, puts on the agenda whatever must come after it, and ends by calling
/// what comes first. So any of them can stop for a decision, and a turn with no house rules and no
/// shortage never touches the agenda.
struct Engine<'a, H: HouseRules, L> {
    ruleset: &'a Ruleset,
    house: &'a H,
    state: &'a mut State<H::Memory>,
    listener: &'a mut L,
}

impl<'a, H: HouseRules, L: Listener> Engine<'a, H, L> {
    #[inline(always)]
    fn new(house: &'a H, state: &'a mut State<H::Memory>, listener: &'a mut L) -> Self {
        Self { ruleset: house.ruleset(), house, state, listener }
    }

    /// Works through the agenda, and on into the next turn, until a move is needed.
    #[inline(always)]
    fn settle(&mut self, mut flow: Flow) -> Result<()> {
        while flow == Flow::Go {
            flow = match self.state.memory.agenda().pop() {
                Some(task) => self.resume(task)?,
                None => self.end_turn()?,
            };
        }
        Ok(())
    }

    #[inline(never)]
    fn resume(&mut self, task: Task) -> Result<Flow> {
        self.run(task)
    }

    /// Inlined, so that a task known at the call site is a plain call.
    #[inline(always)]
    fn run(&mut self, task: Task) -> Result<Flow> {
        match task {
            Task::RollOff => self.roll_off(),
            Task::BeginRound => self.begin_round(),
            Task::NextTurn => self.next_turn(),
            Task::NextInOrder => self.next_in_order(),
            Task::AwaitThrow(seat) => self.await_throw(seat),
            Task::MovePawns { seat, big, small } => self.move_pawns(seat, big, small),
            Task::Prize(seat) => self.pay_prize(seat),
            Task::Cross { landing, next, left } => self.cross(landing, next, left),
            Task::Act(landing) => self.act(landing),
            Task::OfferObject(seat, object) => self.offer_object(seat, object),
            Task::OfferLevel(seat, object) => self.offer_level(seat, object),
            Task::Draw(seat, deck) => self.draw(seat, deck),
            Task::Obey { seat, card, held } => self.obey(seat, card, held),
            Task::WithEach(round) => self.with_each(round),
            Task::Raise(debt) => self.raise(debt),
            Task::SellAll(debt) => self.sell_all(debt),
            Task::Leave(debt) => self.leave(debt),
            Task::React { call, rules, gate } => self.react_next(call, rules, gate),
            Task::Effect(rule, effect) => self.effect(rule, effect),
            Task::Nothing => GO,
        }
    }

    #[inline(always)]
    fn later(&mut self, task: Task) {
        self.state.memory.agenda().push(task);
    }

    #[inline(always)]
    fn wait(&mut self, step: Step) -> Result<Flow> {
        self.state.position.step = step;
        Ok(Flow::Wait)
    }

    #[inline(always)]
    fn tell(&mut self, event: Event) {
        self.listener.hear(event);
    }
}
