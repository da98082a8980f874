//! The words that house rules have for their own things, so that players meet no ids.

use std::collections::{BTreeMap, BTreeSet};

use super::draft::UNSEEN_CARD;
use super::{ArgumentSpec, ArgumentValue, Form, Piece, Ruleset, Text};
use crate::internal::nouns::{CardId, ChoiceId, Id, ObjectId, OptionId, RuleId};

/// In a label that serves several options, it stands for the option.
pub(crate) const ANSWER_BLANK: &str = "{answer}";

#[derive(Clone, Debug, Default)]
pub(crate) struct Wording {
    /// The rules that have `words`. Players are shown only those of their variables that have one.
    pub worded_rules: BTreeSet<RuleId>,
    /// By a rule and one of its names.
    pub words: BTreeMap<(RuleId, String), Text>,
    /// By a choice and its option. Under `None` is the label for any other option.
    pub labels: BTreeMap<(ChoiceId, Option<OptionId>), Text>,
    /// By a rule and the name of its parameter.
    pub descriptions: BTreeMap<(RuleId, String), Text>,
}

/// How a house rule has an answer, a use or a roll told in the log.
#[derive(Clone, Debug)]
pub(crate) enum LogLine {
    Usual,
    Silent,
    Own(Text),
}

impl Ruleset {
    /// What a rule calls one of its things, if it has a word for that name.
    pub(crate) fn word(&self, rule: RuleId, name: &str) -> Option<&Text> {
        self.wording.words.get(&(rule, name.to_owned()))
    }

    #[doc(hidden)]
    pub fn description(&self, rule: RuleId, parameter: &str) -> Option<&Text> {
        self.wording.descriptions.get(&(rule, parameter.to_owned()))
    }

    /// The label of an option. It may hold [`ANSWER_BLANK`].
    pub(crate) fn label(&self, choice: ChoiceId, option: OptionId) -> Option<&Text> {
        let labels = &self.wording.labels;
        labels
            .get(&(choice, Some(option)))
            .or(labels.get(&(choice, None)))
    }

    /// Each label of a choice, with its option. The label for any other option has none.
    pub(crate) fn labels_of(
        &self,
        choice: ChoiceId,
    ) -> impl Iterator<Item = (Option<OptionId>, &Text)> {
        let labels = self.wording.labels.iter();
        labels
            .filter(move |((labelled, _), _)| *labelled == choice)
            .map(|(&(_, option), text)| (option, text))
    }

    /// An option by its rule's word for it, or by the name of the player or the object that it is.
    pub(crate) fn option_text(&self, choice: ChoiceId, option: OptionId) -> Option<Text> {
        if let Form::Range(_) = self.form(choice) {
            return None;
        }
        let edition = &self.edition;
        let id = &self[choice].options[option.index()];
        if let Some(text) = self.word(self[choice].rule, id) {
            return Some(text.clone());
        }
        if let Some(object) = edition.objects.iter().find(|object| object.name.id == *id) {
            return Some(Text::from(&object.name));
        }
        let seat = self.seats().find(|&seat| edition[seat].id == *id)?;
        Some(Text::from(Piece::Player(seat)))
    }

    /// [`Ruleset::option_text`], or else the option as it is typed.
    pub(crate) fn answer_text(&self, choice: ChoiceId, option: OptionId) -> Text {
        let text = self.option_text(choice, option);
        text.unwrap_or_else(|| self.option(choice, option).into())
    }

    pub(crate) fn argument_text(&self, spec: &ArgumentSpec, value: ArgumentValue) -> Text {
        let name_of = |object: ObjectId| Text::from(&self.edition[object].name);
        match value {
            ArgumentValue::Listed(option) => self.answer_text(spec.choice, option),
            ArgumentValue::UnseenCard => UNSEEN_CARD.to_owned().into(),
            ArgumentValue::Player(seat) => Piece::Player(seat).into(),
            ArgumentValue::Object(object) => name_of(object),
            ArgumentValue::Number(number) => number.to_string().into(),
            ArgumentValue::Objects(objects) => {
                Text::list(&Vec::from_iter(objects.iter().map(name_of)))
            }
        }
    }

    /// The text of an edition's card, or a rule's word for a card of its own.
    pub(crate) fn card_text(&self, card: CardId) -> Text {
        let Some((deck, _)) = self.rule_card(card) else {
            return Text::from(&self.edition[card].name);
        };
        let id = self.card_id(card);
        let word = self.word(self[deck].rule, id);
        word.cloned().unwrap_or_else(|| id.to_owned().into())
    }
}
