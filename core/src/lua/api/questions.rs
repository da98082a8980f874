//! Reading a call that names one of the rule's own choices, dice or secrets.

use mlua::{Error, Result, Value};

use super::handles::Handles;
use super::own_names::die_word;
use crate::internal::engine::{Ask, Effect, Form, MAX_NUMBER, Question, Ruleset};
use crate::internal::lua::values::{must_be, number, string, sum};
use crate::internal::nouns::{DieId, Seat, Set};
use crate::internal::suggest::Unknown;

impl Handles {
    pub(super) fn die(&self, name: &Value, is_secret: bool) -> Result<DieId> {
        let name = string(name, &format!("the {}", die_word(is_secret)))?;
        self.own_names().die(&name, is_secret)
    }

    /// `player:ask`, which names a choice, or else an action whose arguments are to be asked.
    pub(super) fn ask_player(&self, seat: Seat, name: &Value, details: &Value) -> Result<Effect> {
        let no_choice = match self.ask(Some(seat), name, details) {
            Ok(ask) => return Ok(Effect::Ask(ask)),
            Err(error) => error,
        };
        match string(name, "").and_then(|name| self.own_names().action(&name)) {
            Ok(action) if details.is_nil() => Ok(Effect::AskToUse(seat, action)),
            Ok(_) => Err(Error::runtime(
                "an action is asked by its name alone; its `when` narrows the arguments",
            )),
            Err(_) => Err(no_choice),
        }
    }

    /// A question to one player, or with none to all.
    pub(super) fn ask(&self, seat: Option<Seat>, name: &Value, details: &Value) -> Result<Ask> {
        let ruleset = &self.ruleset;
        let choice = self
            .own_names()
            .choice(&string(name, "the choice")?, seat.is_none())?;
        let seat = seat.unwrap_or_default();
        let options = Set::first(ruleset[choice].options.len());
        let mut question = Question {
            seat,
            choice,
            options,
            object: None,
            amount: None,
        };
        let mut ends = [-MAX_NUMBER, MAX_NUMBER];
        let range = if let Form::Range(range) = ruleset.form(choice) {
            Some(range)
        } else {
            None
        };
        let end =
            |value: &Value, what| number(value).ok_or_else(|| must_be(what, "a number", value));
        let read = |key: Value, value: Value| {
            match (string(&key, "a key of `ask`")?.as_str(), range) {
                ("object", _) => question.object = Some(self.object_of(&value, "`object`")?),
                ("amount", _) => question.amount = Some(sum(&value)?),
                ("min", Some(_)) => ends[0] = end(&value, "`min`")?.ceil() as i64,
                ("max", Some(_)) => ends[1] = end(&value, "`max`")?.floor() as i64,
                ("options", None) if ruleset.card_choices.contains(choice) => {
                    return Err(Error::runtime(
                        "everybody sees the `options` of `ask`; to keep a hand hidden, let the choice's `when` look at it",
                    ));
                }
                ("options", None) => {
                    let list = value
                        .as_table()
                        .ok_or_else(|| must_be("`options`", "a list", &value))?;
                    let options = list
                        .sequence_values()
                        .map(|option| self.option(choice, &option?));
                    question.options = options.collect::<Result<_>>()?;
                }
                (other, _) => {
                    let own: &[_] = if range.is_some() {
                        &["min", "max"]
                    } else {
                        &["options"]
                    };
                    return Err(Error::runtime(Unknown::new(
                        "key of `ask`",
                        other,
                        [own, &["object", "amount"]].concat(),
                    )));
                }
            }
            Ok(())
        };
        if !details.is_nil() {
            details
                .as_table()
                .ok_or_else(|| must_be("what follows the choice", "a table", details))?
                .for_each(read)?;
        }
        complete_ask(ruleset, question, ends[0], ends[1])
    }
}

/// The question in full. Of a range, it offers the numbers from `min` to `max`.
pub fn complete_ask(ruleset: &Ruleset, mut question: Question, min: i64, max: i64) -> Result<Ask> {
    let Form::Range(range) = ruleset.form(question.choice) else {
        if question.options.is_empty() {
            return Err(Error::runtime("`ask` must offer at least one option"));
        }
        return Ok(Ask {
            question,
            span: None,
        });
    };
    let Some(span) = range.span(min, max) else {
        let name = &ruleset[question.choice].name;
        return Err(Error::runtime(format!(
            "no number of `{name}` lies from {min} to {max}"
        )));
    };
    question.options = span.rungs();
    Ok(Ask {
        question,
        span: Some(span),
    })
}
