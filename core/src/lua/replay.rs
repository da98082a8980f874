//! Effects and writes as the plain Lua that would ask for them again.

use crate::edition::Destination;
use crate::engine::{Effect, Question, Ruleset, Scope};
use crate::nouns::{Id, ObjectId, Seat};

pub(super) fn code(ruleset: &Ruleset, writes: &[(usize, i64)], effects: &[Effect]) -> String {
    let writer = Writer(ruleset);
    let writes = writes.iter().filter_map(|&(slot, value)| writer.write(slot, value));
    writes.chain(effects.iter().map(|&effect| writer.effect(effect))).collect::<Vec<_>>().join("; ")
}

struct Writer<'a>(&'a Ruleset);

fn quoted(text: &str) -> String {
    format!("'{}'", text.replace('\\', "\\\\").replace('\'', "\\'"))
}

impl Writer<'_> {
    fn player(&self, seat: Seat) -> String {
        format!("game:player({})", quoted(&self.0.edition[seat].id))
    }

    fn object(&self, id: ObjectId) -> String {
        format!("game:object({})", quoted(&self.0.edition[id].name.id))
    }

    fn write(&self, slot: usize, value: i64) -> Option<String> {
        let variable = self.0.variables.iter().rfind(|variable| variable.slot <= slot)?;
        let holder = match variable.scope {
            Scope::Game => "game".into(),
            Scope::Player => self.player(Seat::at(slot - variable.slot)),
            Scope::Object => self.object(ObjectId::at(slot - variable.slot)),
        };
        let value = if variable.boolean { (value != 0).to_string() } else { value.to_string() };
        Some(format!("{holder}.vars[{}] = {value}", quoted(&variable.name)))
    }

    fn effect(&self, effect: Effect) -> String {
        let edition = &self.0.edition;
        let call = match effect {
            Effect::Collect(_, sum) => format!("collect({sum})"),
            Effect::Pay(_, sum, creditor) => match creditor.seat() {
                Some(seat) => format!("pay({sum}, {})", self.player(seat)),
                None => format!("pay({sum})"),
            },
            Effect::Move(_, steps) => format!("move({steps})"),
            Effect::GoTo(_, Destination::Home) => "go_to('home')".into(),
            Effect::GoTo(_, Destination::Next(squares)) => {
                format!("go_to({})", quoted(&edition[squares.iter().next().unwrap_or_default()].name.id))
            }
            Effect::Draw(_, deck) => format!("draw({})", quoted(&edition[deck].name.id)),
            Effect::Skip(_, turns) => format!("skip({turns})"),
            Effect::ExtraTurn(_) => "extra_turn()".into(),
            Effect::Take(_, object) => format!("take({})", self.object(object)),
            Effect::Ask(question) => self.ask(question),
            Effect::Roll(_, die) => format!("roll({})", quoted(&self.0[die].name)),
            Effect::Release(object) => return format!("{}:release()", self.object(object)),
            Effect::Finish(winners) => {
                format!("finish({})", winners.iter().map(|seat| self.player(seat)).collect::<Vec<_>>().join(", "))
            }
        };
        format!("{}:{call}", effect.seat().map_or("game".into(), |seat| self.player(seat)))
    }

    fn ask(&self, question: Question) -> String {
        let choice = &self.0[question.choice];
        let options: Vec<_> = question.options.iter().map(|option| quoted(&choice.options[option.index()])).collect();
        let object = question.object.map(|id| format!(", object = {}", self.object(id))).unwrap_or_default();
        let amount = question.amount.map(|sum| format!(", amount = {sum}")).unwrap_or_default();
        format!("ask({}, {{ options = {{ {} }}{object}{amount} }})", quoted(&choice.name), options.join(", "))
    }
}
