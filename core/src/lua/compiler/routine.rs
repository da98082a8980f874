//! The functions of a rule set that are compiled, and where each is in its script.

use std::sync::Arc;

use super::front::{Datum, DecodedFunction, Image};
use crate::internal::engine::{Form, Hook, Ruleset};
use crate::internal::nouns::{ChoiceId, DieId, Id, RuleId};
use crate::internal::words::{Word, words};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Routine {
    Hook(RuleId, Hook),
    /// A function of a choice or an action.
    Choice(ChoiceId, Role),
    OnResult(DieId),
}

words! {
    pub enum Role { When "when", Advice "advice", OnAnswer "on_answer", OnAnswers "on_answers", OnUse "on_use" }
}

/// What a program's answer is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AnswerKind {
    /// 0 if the function returns `false`, and else 1.
    Permission,
    /// 1 if what it returns is truthy, and else 0.
    Truth,
    /// The number that this hook gives.
    Number(Hook),
    /// A bit for each winner, or `NONE`.
    Winners,
    /// A bit for each option of this action that `when` leaves open.
    AllowedOptions(ChoiceId),
    /// The same for a question, among the options that it offers.
    AllowedAnswers(ChoiceId),
    /// The index of the option that is advised, or `NONE`.
    Option(ChoiceId),
    OptionOfAction(ChoiceId),
    /// The number that is advised, rounded down, or `ABSENT`.
    NumberOfRange,
    /// `NONE`, or else the arguments that are advised are in the outputs.
    Plan(ChoiceId),
}

/// The table that declares a choice, an action or an argument.
pub fn declaration<'a>(ruleset: &Ruleset, image: &'a Image, choice: ChoiceId) -> &'a Datum {
    let entry = |key, id: ChoiceId| image.field(image.field(&image.root, key), &ruleset[id].name);
    match (ruleset.argument(choice), ruleset.form(choice)) {
        // An action's arguments follow it among the choices.
        (Some(spec), _) => {
            let arguments = image.field(entry("actions", spec.action), "args");
            image.item(arguments, choice.index() - spec.action.index())
        }
        (None, Form::Action(_)) => entry("actions", choice),
        (None, _) => entry("choices", choice),
    }
}

impl Routine {
    /// How many a rule set has room for.
    pub fn count(ruleset: &Ruleset) -> usize {
        ruleset.rules.len() * Hook::ALL.len()
            + ruleset.choices.len() * Role::ALL.len()
            + ruleset.dice.len()
    }

    /// Its place among those.
    #[inline(always)]
    pub fn index(self, ruleset: &Ruleset) -> usize {
        let hooks = ruleset.rules.len() * Hook::ALL.len();
        match self {
            Self::Hook(rule, hook) => rule.index() * Hook::ALL.len() + hook as usize,
            Self::Choice(choice, role) => hooks + choice.index() * Role::ALL.len() + role as usize,
            Self::OnResult(die) => hooks + ruleset.choices.len() * Role::ALL.len() + die.index(),
        }
    }

    pub fn rule(self, ruleset: &Ruleset) -> RuleId {
        match self {
            Self::Hook(rule, _) => rule,
            Self::Choice(choice, _) => ruleset[choice].rule,
            Self::OnResult(die) => ruleset[die].rule,
        }
    }

    /// As errors name it, such as `fee` or `build.when`.
    pub fn name(self, ruleset: &Ruleset) -> String {
        match self {
            Self::Hook(_, hook) => hook.word().into(),
            Self::Choice(choice, role) => format!("{}.{}", ruleset[choice].name, role.word()),
            Self::OnResult(die) => format!("{}.{}", ruleset[die].name, Hook::OnResult.word()),
        }
    }

    pub fn may_write(self) -> bool {
        match self {
            Self::Hook(_, hook) => hook.is_reaction(),
            Self::Choice(_, role) => !matches!(role, Role::When | Role::Advice),
            Self::OnResult(_) => true,
        }
    }

    pub fn answer_kind(self, ruleset: &Ruleset) -> AnswerKind {
        match self {
            Self::Hook(_, Hook::OnEnd) => AnswerKind::Winners,
            Self::Hook(_, hook) if hook.is_modifier() => AnswerKind::Number(hook),
            Self::Choice(choice, role @ (Role::When | Role::Advice)) => {
                match (role, ruleset.form(choice)) {
                    (Role::When, Form::Action(_)) if !ruleset.takes_arguments(choice) => {
                        AnswerKind::AllowedOptions(choice)
                    }
                    (Role::When, Form::Action(_)) => AnswerKind::Truth,
                    (Role::When, _) => AnswerKind::AllowedAnswers(choice),
                    (_, Form::Action(_)) if ruleset.takes_arguments(choice) => {
                        AnswerKind::Plan(choice)
                    }
                    (_, Form::Action(_)) => AnswerKind::OptionOfAction(choice),
                    (_, Form::Range(_)) => AnswerKind::NumberOfRange,
                    _ => AnswerKind::Option(choice),
                }
            }
            _ => AnswerKind::Permission,
        }
    }

    /// It is nil if the rule has no such function. `images` are by rule.
    pub fn function<'a>(self, ruleset: &Ruleset, images: &'a [Arc<Image>]) -> &'a Datum {
        let image = &images[self.rule(ruleset).index()];
        match self {
            Self::Hook(_, hook) => image.field(&image.root, hook.word()),
            Self::Choice(choice, role) => {
                image.field(declaration(ruleset, image, choice), role.word())
            }
            Self::OnResult(die) => {
                let entry = image.field(image.field(&image.root, "dice"), &ruleset[die].name);
                image.field(entry, Hook::OnResult.word())
            }
        }
    }

    /// Its file and its code, if it is written in Lua.
    pub fn decoded<'a>(
        self,
        ruleset: &Ruleset,
        images: &'a [Arc<Image>],
    ) -> Option<(&'a str, &'a DecodedFunction)> {
        let &Datum::Function(index) = self.function(ruleset, images) else {
            return None;
        };
        let image = &images[self.rule(ruleset).index()];
        let closure = &image.closures[index as usize];
        let chunk = &image.chunks[closure.chunk];
        Some((&chunk.source, &chunk.functions[closure.function]))
    }

    /// The file and the line where it is defined.
    pub fn definition<'a>(
        self,
        ruleset: &Ruleset,
        images: &'a [Arc<Image>],
    ) -> Option<(&'a str, usize)> {
        self.decoded(ruleset, images)
            .map(|(source, function)| (source, function.line_defined))
    }
}
