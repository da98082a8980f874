//! Effects and writes as the plain Lua that would ask for them again.

use super::members::{GameMethod, ObjectMethod, PlayerMethod};
use crate::internal::edition::Destination;
use crate::internal::engine::{
    Ask, Effect, Form, Ruleset, Scope, ValueKind, VariableKey, named_by_value,
};
use crate::internal::nouns::{Id, ObjectId, Seat};
use crate::internal::words::Word;

pub fn code(ruleset: &Ruleset, writes: &[(usize, i64)], effects: &[Effect]) -> String {
    let writer = Writer(ruleset);
    let writes = writes
        .iter()
        .filter_map(|&(slot, value)| writer.write(slot, value));
    writes
        .chain(effects.iter().map(|&effect| writer.effect(effect)))
        .collect::<Vec<_>>()
        .join("; ")
}

struct Writer<'a>(&'a Ruleset);

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

fn list(items: impl Iterator<Item = String>) -> String {
    Vec::from_iter(items).join(", ")
}

fn call(owner: &str, method: impl Word, arguments: &str) -> String {
    format!("{owner}:{}({arguments})", method.word())
}

impl Writer<'_> {
    fn player(&self, seat: Seat) -> String {
        call(
            "game",
            GameMethod::Player,
            &quoted(&self.0.edition[seat].id),
        )
    }

    fn object(&self, id: ObjectId) -> String {
        call(
            "game",
            GameMethod::Object,
            &quoted(&self.0.edition[id].name.id),
        )
    }

    fn write(&self, slot: usize, value: i64) -> Option<String> {
        let variable = self
            .0
            .variables
            .iter()
            .rfind(|variable| variable.slot <= slot)?;
        let holder = match variable.scope {
            Scope::Game => "game".into(),
            Scope::Player => self.player(Seat::at(slot - variable.slot)),
            Scope::Object => self.object(ObjectId::at(slot - variable.slot)),
        };
        let value = match variable.kind {
            ValueKind::Number => value.to_string(),
            ValueKind::Flag => (value != 0).to_string(),
            ValueKind::Player => {
                named_by_value(value).map_or("nil".into(), |seat| self.player(seat))
            }
            ValueKind::Object => named_by_value(value).map_or("nil".into(), |id| self.object(id)),
        };
        let subscript = |key: &VariableKey| match key {
            VariableKey::Place(place) => format!("[{place}]"),
            _ => format!("[{}]", quoted(&key.word(self.0))),
        };
        let keys: String = variable.path[1..].iter().map(subscript).collect();
        Some(format!(
            "{holder}.vars[{}]{keys} = {value}",
            quoted(&variable.root_name(self.0))
        ))
    }

    fn effect(&self, effect: Effect) -> String {
        let edition = &self.0.edition;
        let (method, arguments) = match effect {
            Effect::Collect(_, sum) => (PlayerMethod::Collect, sum.to_string()),
            Effect::Pay(_, sum, to) => (
                PlayerMethod::Pay,
                to.seat()
                    .map_or(sum.to_string(), |to| format!("{sum}, {}", self.player(to))),
            ),
            Effect::Move(_, steps) => (PlayerMethod::Move, steps.to_string()),
            Effect::GoTo(_, Destination::Home) => (PlayerMethod::GoTo, quoted("home")),
            Effect::GoTo(_, Destination::Next(squares)) => (
                PlayerMethod::GoTo,
                quoted(&edition[squares.iter().next().unwrap_or_default()].name.id),
            ),
            Effect::Draw(_, deck) => (PlayerMethod::Draw, quoted(&edition[deck].name.id)),
            Effect::Skip(_, turns) => (PlayerMethod::Skip, turns.to_string()),
            Effect::ExtraTurn(_) => (PlayerMethod::ExtraTurn, String::new()),
            Effect::Take(_, object) => (PlayerMethod::Take, self.object(object)),
            Effect::Ask(ask) => (PlayerMethod::Ask, self.ask(ask)),
            Effect::AskAll(ask) => return call("game", GameMethod::AskAll, &self.ask(ask)),
            Effect::Reveal(_, die) => (PlayerMethod::Reveal, quoted(&self.0[die].name)),
            Effect::SetLevel(id, level) => {
                return call(&self.object(id), ObjectMethod::SetLevel, &level.to_string());
            }
            Effect::Roll(_, die) => (PlayerMethod::Roll, quoted(&self.0[die].name)),
            Effect::RollCommon(die) => {
                return call("game", GameMethod::Roll, &quoted(&self.0[die].name));
            }
            Effect::DrawToHand(_, deck) => (PlayerMethod::Draw, quoted(&self.0[deck].name)),
            Effect::Discard(_, card) => (PlayerMethod::Discard, quoted(self.0.card_id(card))),
            Effect::Give(_, card, to) => (
                PlayerMethod::Give,
                format!("{}, {}", quoted(self.0.card_id(card)), self.player(to)),
            ),
            Effect::AskToUse(_, action) => (PlayerMethod::Ask, quoted(&self.0[action].name)),
            Effect::Release(object) => {
                return call(&self.object(object), ObjectMethod::Release, "");
            }
            Effect::Finish(all) => {
                return call(
                    "game",
                    GameMethod::Finish,
                    &list(all.iter().map(|seat| self.player(seat))),
                );
            }
        };
        call(
            &self.player(effect.seat().unwrap_or_default()),
            method,
            &arguments,
        )
    }

    fn ask(&self, Ask { question, span }: Ask) -> String {
        let choice = &self.0[question.choice];
        let options = list(
            question
                .options
                .iter()
                .map(|option| quoted(&choice.options[option.index()])),
        );
        let offered = match (self.0.form(question.choice), span) {
            (Form::Range(range), Some(span)) => {
                format!(
                    "min = {}, max = {}",
                    range.number(span.first),
                    range.number(span.last)
                )
            }
            _ => format!("options = {{ {options} }}"),
        };
        let object = question
            .object
            .map(|id| format!(", object = {}", self.object(id)))
            .unwrap_or_default();
        let amount = question
            .amount
            .map(|sum| format!(", amount = {sum}"))
            .unwrap_or_default();
        format!("{}, {{ {offered}{object}{amount} }}", quoted(&choice.name))
    }
}
