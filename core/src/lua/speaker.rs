//! Asking a rule for its words: prompts, captions, and lines for the log.

use std::sync::Arc;

use mlua::{Table, Value};

use super::Script;
use super::api::texts::{Blanks, has_a_language, template, text};
use super::hooks::{Hooks, is_truthy};
use super::load::wording::{AMOUNT, ANSWER, FACE, OBJECT, PLAYER};
use super::runtime::{code::Code, sandbox::Sandbox};
use super::values::broken;
use crate::Result;
use crate::internal::engine::{
    Argument, Arguments, Ask, Caption, Draft, Event, Form, LogLine, Piece, Question, StateView,
    Text,
};
use crate::internal::nouns::{ChoiceId, DieId, Id, ObjectId, OptionId, RuleId, Seat};

/// What a rule gave as a `prompt` or a `log`.
pub(super) enum Speaker {
    Function(Code),
    /// It was checked when the rule loaded. It is nil if the rule gave none.
    Fixed(Value),
}

impl Speaker {
    pub fn find(
        sandbox: &Arc<Sandbox>,
        script: &Script,
        table: &Table,
        prefix: &str,
        key: &str,
    ) -> mlua::Result<Self> {
        Ok(match Code::find(sandbox, script, table, prefix, key) {
            Some(code) => Self::Function(code),
            None => Self::Fixed(table.raw_get(key)?),
        })
    }

    fn blame(&self, error: mlua::Error) -> crate::Error {
        match self {
            Self::Function(code) => code.blame(error),
            Self::Fixed(_) => broken(error),
        }
    }
}

/// What a prompt or a line of the log is about.
struct Occasion {
    rule: RuleId,
    /// What a function is given after the game.
    arguments: Vec<Argument>,
    /// The option or the face, by which a table of lines picks one.
    key: Value,
    blanks: Vec<(String, Text)>,
}

fn player_blank(seat: Seat) -> (String, Text) {
    (PLAYER.into(), Piece::Player(seat).into())
}

impl Hooks {
    /// The words in which a rule puts the pending question, if it has any.
    pub fn prompt(&self, view: StateView) -> Result<Option<Text>> {
        let Some(ask) = view.position.ask() else {
            return Ok(None);
        };
        let Question { seat, choice, .. } = ask.question;
        let speaker = &self.choices[choice.index()].prompt;
        if let Speaker::Fixed(Value::Nil) = speaker {
            return Ok(None);
        }
        let rule = self.ruleset[choice].rule;
        let prompt = if let Some(draft) = view.position.draft() {
            let occasion = self.use_occasion(seat, draft);
            let said = self.said(speaker, rule, &occasion.arguments, view)?;
            template(&said, "the prompt", &self.blanks(occasion))
        } else {
            let said = self.said(speaker, rule, &[seat.into(), ask.into()], view)?;
            text(&said, "the prompt", Some(self.handles(rule)))
        };
        prompt.map(Some).map_err(|error| speaker.blame(error))
    }

    /// What each rule has to show of an object or a player.
    pub fn captions(&self, caption: Caption, view: StateView) -> Result<Vec<Text>> {
        let mut texts = Vec::new();
        for rule in self.ruleset.defining(caption.hook()).iter() {
            let Some(code) = self.hook(rule, caption.hook()) else {
                continue;
            };
            let mut arguments = Arguments::new();
            caption.visit_arguments(|argument| arguments.push(argument));
            let returned = self.look(code, rule, arguments, view)?;
            if is_truthy(&returned) {
                let caption = text(&returned, "what it returns", Some(self.handles(rule)));
                texts.push(caption.map_err(|error| code.blame(error))?);
            }
        }
        Ok(texts)
    }

    /// How its rule has an answer, a use or a roll told.
    pub fn log_line(&self, event: Event, view: StateView) -> Result<LogLine> {
        let of_choice = |choice: ChoiceId| &self.choices[choice.index()].log;
        let of_die = |die: DieId| &self.dice[die.index()].log;
        let (speaker, occasion) = match event {
            Event::Answered(question, option) | Event::ChoseCard(question, Some(option)) => (
                of_choice(question.choice),
                self.answer_occasion(question, option),
            ),
            Event::Used { seat, draft, .. } => {
                (of_choice(draft.action), self.use_occasion(seat, draft))
            }
            Event::RolledDie { seat, die, face } => {
                (of_die(die), self.roll_occasion(Some(seat), die, face))
            }
            Event::RolledCommonDie { die, face } => {
                (of_die(die), self.roll_occasion(None, die, face))
            }
            _ => return Ok(LogLine::Usual),
        };
        let mut line = self.said(speaker, occasion.rule, &occasion.arguments, view)?;
        if let (Speaker::Fixed(_), Value::Table(lines)) = (speaker, &line) {
            let own_line: Value = lines.raw_get(&occasion.key).map_err(broken)?;
            if !own_line.is_nil() || !has_a_language(&line) {
                line = own_line;
            }
        }
        Ok(match line {
            Value::Nil => LogLine::Usual,
            Value::Boolean(false) => LogLine::Silent,
            _ => LogLine::Own(
                template(&line, "the line", &self.blanks(occasion))
                    .map_err(|error| speaker.blame(error))?,
            ),
        })
    }

    fn said(
        &self,
        speaker: &Speaker,
        rule: RuleId,
        arguments: &[Argument],
        view: StateView,
    ) -> Result<Value> {
        match speaker {
            Speaker::Function(code) => {
                self.look(code, rule, arguments.iter().copied().collect(), view)
            }
            Speaker::Fixed(value) => Ok(value.clone()),
        }
    }

    fn blanks(&self, occasion: Occasion) -> Blanks<'_> {
        Blanks {
            things: Some(self.handles(occasion.rule)),
            given: occasion.blanks,
        }
    }

    fn object_text(&self, object: ObjectId) -> Text {
        Text::from(&self.ruleset.edition[object].name)
    }

    fn answer_occasion(&self, question: Question, option: OptionId) -> Occasion {
        let Question {
            seat,
            choice,
            object,
            amount,
            ..
        } = question;
        let mut arguments = vec![seat.into(), (choice, option).into()];
        match self.ruleset.form(choice) {
            Form::Action(_) => {}
            // The event does not say how the range was narrowed.
            Form::Range(range) => arguments.push(
                Ask {
                    question,
                    span: Some(range.whole()),
                }
                .into(),
            ),
            _ => arguments.push(
                Ask {
                    question,
                    span: None,
                }
                .into(),
            ),
        }
        Occasion {
            rule: self.ruleset[choice].rule,
            arguments,
            key: self.option(choice, option),
            blanks: vec![
                player_blank(seat),
                (ANSWER.into(), self.ruleset.answer_text(choice, option)),
                (
                    OBJECT.into(),
                    object
                        .map(|object| self.object_text(object))
                        .unwrap_or_default(),
                ),
                (AMOUNT.into(), amount.unwrap_or_default().to_string().into()),
            ],
        }
    }

    fn use_occasion(&self, seat: Seat, draft: Draft) -> Occasion {
        let mut blanks = Vec::new();
        for (spec, value) in draft.arguments(&self.ruleset) {
            blanks.push((spec.key.clone(), self.ruleset.argument_text(spec, value)));
        }
        // An argument that is called `player` comes first, and so wins.
        blanks.push(player_blank(seat));
        Occasion {
            rule: self.ruleset[draft.action].rule,
            arguments: vec![seat.into(), draft.into()],
            key: Value::Nil,
            blanks,
        }
    }

    fn roll_occasion(&self, seat: Option<Seat>, die: DieId, face: u8) -> Occasion {
        let player = seat.map_or((PLAYER.into(), Text::default()), player_blank);
        Occasion {
            rule: self.ruleset[die].rule,
            arguments: vec![seat.into(), face.into()],
            key: Value::Number(face.into()),
            blanks: vec![player, (FACE.into(), face.to_string().into())],
        }
    }
}
