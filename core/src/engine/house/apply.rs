//! Carrying out house rules' effects.

use crate::Result;
use crate::internal::engine::agenda::Task;
use crate::internal::engine::machine::{Engine, Next};
use crate::internal::engine::{
    Answers, Cause, Debt, Effect, Ending, Event, HouseRules, Listener, Step, Storage,
};
use crate::internal::nouns::{Id, ObjectId, Party, RuleId, Seat, Set};

impl<H: HouseRules, L: Listener> Engine<'_, H, L> {
    pub fn apply(&mut self, rule: Option<RuleId>, effect: Effect) -> Result<Next> {
        let cause = Cause::Rule(rule);
        match effect {
            Effect::Collect(debtor, sum) => self.owe(Debt {
                debtor,
                creditor: Party::Bank,
                amount: -sum,
                cause,
            }),
            Effect::Pay(debtor, amount, creditor) => match creditor.seat() {
                Some(seat) if seat == debtor || !self.position.is_in(seat) => Ok(Next::Agenda),
                _ => self.owe(Debt {
                    debtor,
                    creditor,
                    amount,
                    cause,
                }),
            },
            Effect::Move(seat, steps) => self.walk(seat, steps),
            Effect::GoTo(seat, destination) => self.jump(seat, destination),
            Effect::Draw(seat, deck) => self.draw(seat, deck),
            Effect::Skip(seat, turns) => self.detain(seat, turns),
            Effect::ExtraTurn(seat) => {
                let player = self.position.player(seat);
                player.extra_turns = player.extra_turns.saturating_add(1);
                Ok(Next::Agenda)
            }
            Effect::Take(seat, object) => self.hand(object, Some(seat)),
            Effect::Release(object) => self.hand(object, None),
            Effect::SetLevel(object, level) => self.set_level(object, level),
            Effect::Ask(ask) => self.ask(ask),
            Effect::AskAll(ask) => self.ask_next(ask, Answers::default()),
            Effect::Reveal(seat, secret) => self.reveal(seat, secret),
            Effect::Roll(seat, die) => self.wait_for(Step::Die(seat, die)),
            Effect::RollCommon(die) => self.await_common_die(die),
            Effect::DrawToHand(seat, deck) => self.draw_to_hand(seat, deck),
            Effect::Discard(seat, card) => {
                self.discard(seat, card);
                Ok(Next::Agenda)
            }
            Effect::Give(from, card, to) => self.give(from, card, to),
            Effect::AskToUse(seat, action) => self.ask_to_use(seat, action),
            Effect::Finish(named) => self.finish_by_rule(rule, named),
        }
    }

    /// A ruined player cannot win, and is bankrupt before the game ends.
    fn finish_by_rule(&mut self, rule: Option<RuleId>, named: Set<Seat>) -> Result<Next> {
        let winners: Set<Seat> = named
            .iter()
            .filter(|&seat| self.position.is_solvent(seat))
            .collect();
        if winners.is_empty() {
            return Ok(Next::Agenda);
        }
        let mut agenda = self.storage.agenda().iter_mut();
        let Some(task) = agenda.rfind(|task| matches!(task, Task::SellAll(_))) else {
            return self.finish(Ending::Rule, winners);
        };
        let bankruptcy = std::mem::replace(task, Task::Nothing);
        self.later(Task::Apply(rule, Effect::Finish(winners)));
        self.later(bankruptcy);
        Ok(Next::Agenda)
    }

    fn hand(&mut self, object: ObjectId, owner: Option<Seat>) -> Result<Next> {
        if self.position.owner(&self.ruleset.edition[object]) == owner {
            return Ok(Next::Agenda);
        }
        self.emit(Event::Handed { object, owner });
        self.change_owner(object, owner)
    }

    /// A free object has no level (R18).
    fn set_level(&mut self, object: ObjectId, level: u8) -> Result<Next> {
        let deed = &self.ruleset.edition[object];
        if self.position.owner(deed).is_some() && self.position.level(deed) != level {
            self.position.levels[deed.square.index()] = level;
            self.emit(Event::Levelled { object, level });
        }
        Ok(Next::Agenda)
    }
}
