//! Reading a call that names one of the rule's own choices, dice or secrets.

use mlua::{Error, Result, Value};

use super::handles::Handles;
use crate::internal::engine::{Ask, Effect, Form, MAX_NUMBER, Question};
use crate::internal::lua::values::{must_be, number, string, sum};
use crate::internal::nouns::{ChoiceId, DieId, Id, RuleId, Seat, Set, numbered};
use crate::internal::suggest::Unknown;

impl Handles {
    /// The one of `all` that has this name, among the rule's own.
    fn own<'a, I: Id>(
        &self,
        name: &Value,
        what: &str,
        all: impl Iterator<Item = (I, &'a String, RuleId)> + Clone,
    ) -> Result<I> {
        let name = name
            .as_string()
            .ok_or_else(|| must_be(&format!("the {what}"), "a string", name))?
            .to_string_lossy();
        let own = all.filter(|&(.., rule)| self.rule.is_none_or(|own| own == rule));
        let found = own
            .clone()
            .find(|&(_, known, _)| *known == name)
            .map(|(id, ..)| id);
        found.ok_or_else(|| {
            Error::runtime(Unknown::new(what, &name, own.map(|(_, known, _)| known)))
        })
    }

    pub(super) fn die(&self, name: &Value, is_secret: bool) -> Result<DieId> {
        let dice = numbered(&self.ruleset.dice)
            .filter(|&(id, _)| self.ruleset.secret(id).is_some() == is_secret);
        self.own(
            name,
            if is_secret { "secret" } else { "die" },
            dice.map(|(id, die)| (id, &die.name, die.rule)),
        )
    }

    /// `player:ask`, which names a choice, or else an action whose arguments are to be asked.
    pub(super) fn ask_player(&self, seat: Seat, name: &Value, details: &Value) -> Result<Effect> {
        let no_choice = match self.ask(Some(seat), name, details) {
            Ok(ask) => return Ok(Effect::Ask(ask)),
            Err(error) => error,
        };
        let ruleset = &self.ruleset;
        let actions = numbered(&ruleset.choices).filter(|&(id, _)| ruleset.takes_arguments(id));
        match self.own(
            name,
            "action",
            actions.map(|(id, action)| (id, &action.name, action.rule)),
        ) {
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
        let choices = numbered(&ruleset.choices)
            .filter(|&(id, _)| matches!(ruleset.form(id), Form::Listed | Form::Range(_)))
            .filter(|&(id, _)| ruleset.argument(id).is_none());
        let choice: ChoiceId = self.own(
            name,
            "choice",
            choices.map(|(id, choice)| (id, &choice.name, choice.rule)),
        )?;
        let (hook, takes) = if seat.is_some() {
            ("on_answer", ruleset.askable)
        } else {
            ("on_answers", ruleset.sealable)
        };
        if !takes.contains(choice) {
            return Err(Error::runtime(format!(
                "the choice `{}` needs an `{hook}` for this",
                ruleset[choice].name
            )));
        }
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
        let Some(range) = range else {
            if question.options.is_empty() {
                return Err(Error::runtime("`ask` must offer at least one option"));
            }
            return Ok(Ask {
                question,
                span: None,
            });
        };
        let [min, max] = ends;
        let Some(span) = range.span(min, max) else {
            let name = &ruleset[choice].name;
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
}
