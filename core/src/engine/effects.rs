//! What house rules can make happen, and their own choices and dice.

use super::{
    Cause, Debt, Ending, Engine, Event, Flow, GO, Hook, HouseRules, Listener, Memory, Question, Step, Subject, Task,
};
use crate::Result;
use crate::edition::Destination;
use crate::nouns::{DeckId, DieId, Euro, ObjectId, OptionId, Party, RuleId, Seat, Set};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Effect {
    Collect(Seat, Euro),
    Pay(Seat, Euro, Party),
    Move(Seat, i64),
    GoTo(Seat, Destination),
    Draw(Seat, DeckId),
    Skip(Seat, u32),
    ExtraTurn(Seat),
    Take(Seat, ObjectId),
    Release(ObjectId),
    Ask(Question),
    Roll(Seat, DieId),
    Finish(Set<Seat>),
}

impl Effect {
    /// The player that it happens to.
    pub fn seat(self) -> Option<Seat> {
        match self {
            Self::Collect(seat, _)
            | Self::Pay(seat, ..)
            | Self::Move(seat, _)
            | Self::GoTo(seat, _)
            | Self::Draw(seat, _)
            | Self::Skip(seat, _)
            | Self::ExtraTurn(seat)
            | Self::Take(seat, _)
            | Self::Ask(Question { seat, .. })
            | Self::Roll(seat, _) => Some(seat),
            Self::Release(_) | Self::Finish(_) => None,
        }
    }

    /// An object that is taken may be sold again.
    pub(super) fn adds_a_move(self) -> bool {
        matches!(self, Self::Take(..) | Self::Draw(..) | Self::ExtraTurn(_) | Self::Ask(_) | Self::Roll(..))
    }
}

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub(super) fn effect(&mut self, rule: Option<RuleId>, effect: Effect) -> Result<Flow> {
        let still_in = self.state.position.still_in;
        // The last debt's `on_pay` runs when the game is already won (R15).
        if still_in.len() == 1 || effect.seat().is_some_and(|seat| self.ruled_out(seat)) {
            return GO;
        }
        let cause = Cause::Rule(rule);
        match effect {
            Effect::Collect(debtor, sum) => self.owe(Debt { debtor, creditor: Party::Bank, amount: -sum, cause }),
            Effect::Pay(debtor, amount, creditor) => match creditor.seat() {
                Some(seat) if seat == debtor || self.ruled_out(seat) => GO,
                _ => self.owe(Debt { debtor, creditor, amount, cause }),
            },
            Effect::Move(seat, steps) => self.walk(seat, steps),
            Effect::GoTo(seat, destination) => self.jump(seat, destination),
            Effect::Draw(seat, deck) => self.draw(seat, deck),
            Effect::Skip(seat, turns) => self.detain(seat, turns),
            Effect::ExtraTurn(seat) => {
                let player = self.state.position.player(seat);
                player.extra_turns = player.extra_turns.saturating_add(1);
                GO
            }
            Effect::Take(seat, object) => self.hand(object, Some(seat)),
            Effect::Release(object) => self.hand(object, None),
            // R12
            Effect::Ask(question) => match question.options.single() {
                Some(option) => self.answer(question, option),
                None => self.wait(Step::Choice(question)),
            },
            Effect::Roll(seat, die) => self.wait(Step::Die(seat, die)),
            Effect::Finish(named) => self.finish_by_rule(rule, named),
        }
    }

    /// A ruined player cannot win, and is bankrupt before the game ends.
    fn finish_by_rule(&mut self, rule: Option<RuleId>, named: Set<Seat>) -> Result<Flow> {
        let winners: Set<Seat> = named.iter().filter(|&seat| self.state.position.is_solvent(seat)).collect();
        if winners.is_empty() {
            return GO;
        }
        let ruin = self.state.memory.agenda().tasks().iter_mut().rfind(|task| matches!(task, Task::SellAll(_)));
        let Some(ruin) = ruin.map(|task| std::mem::replace(task, Task::Nothing)) else {
            return self.finish(Ending::Rule, winners);
        };
        self.later(Task::Effect(rule, Effect::Finish(winners)));
        self.resume(ruin)
    }

    fn hand(&mut self, object: ObjectId, owner: Option<Seat>) -> Result<Flow> {
        if self.state.position.owner(&self.ruleset.edition[object]) == owner {
            return GO;
        }
        self.tell(Event::Handed { object, owner });
        self.change_owner(object, owner)
    }

    pub(super) fn answer(&mut self, question: Question, option: OptionId) -> Result<Flow> {
        let Question { seat, choice, .. } = question;
        self.tell(Event::Answered(question, option));
        let call = Hook::OnAnswer.of(seat, Subject::Answer(question, option));
        self.react_next(call, Set::only(self.ruleset[choice].rule), false)
    }

    pub(super) fn roll_die(&mut self, seat: Seat, die: DieId, face: u8) -> Result<Flow> {
        self.tell(Event::RolledDie { seat, die, face });
        self.react_next(Hook::OnResult.of(seat, Subject::Face(die, face)), Set::only(self.ruleset[die].rule), false)
    }
}
