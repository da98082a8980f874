//! The notation for an action together with its arguments: `lend blue 300`.
//!
//! The objects of a set are joined by commas, and `-` is the empty set. A line may stop short, and
//! while an argument is asked a line may go on from there.

use serde_json::{Value as Json, json};

use super::draft::{EMPTY_SET, UNSEEN_CARD, closing_option};
use super::{
    ArgumentKind, ArgumentSpec, ArgumentValue, Draft, Form, Move, Position, Ruleset, Step,
};
use crate::internal::nouns::{ChoiceId, Id, ObjectId, OptionId, numbered};
use crate::internal::phrase::Phrase;
use crate::internal::text::{shortened, tidy};
use crate::{Error, Fault, Result, phrase};

/// The most characters of a line that an error repeats.
const MAX_QUOTED: usize = 40;

/// The words that a reader takes beside the engine's own.
pub(crate) trait Synonyms {
    fn of_action(&self, _action: ChoiceId) -> Vec<String> {
        Vec::new()
    }

    fn of_option(&self, _choice: ChoiceId, _option: OptionId) -> Vec<String> {
        Vec::new()
    }

    /// What an error calls an argument.
    fn name_of(&self, spec: &ArgumentSpec) -> String {
        spec.key.clone()
    }
}

/// Only the engine's own words.
pub(crate) struct NoSynonyms;

impl Synonyms for NoSynonyms {}

impl Ruleset {
    pub(crate) fn spell_use(&self, draft: Draft) -> String {
        let mut words = vec![self[draft.action].name.clone()];
        for (spec, value) in draft.arguments(self) {
            words.push(match self.argument_json(spec, value) {
                Json::Array(ids) if ids.is_empty() => EMPTY_SET.into(),
                Json::Array(ids) => Vec::from_iter(ids.iter().filter_map(Json::as_str)).join(","),
                Json::String(word) => word,
                Json::Null => UNSEEN_CARD.into(),
                number => number.to_string(),
            });
        }
        words.join(" ")
    }

    /// The arguments of `draft` by their keys.
    pub(crate) fn arguments_json(&self, draft: Draft) -> Json {
        let entry =
            |(spec, value): (&ArgumentSpec, _)| (spec.key.clone(), self.argument_json(spec, value));
        draft.arguments(self).map(entry).collect()
    }

    fn argument_json(&self, spec: &ArgumentSpec, value: ArgumentValue) -> Json {
        let id_of = |object: ObjectId| json!(self.edition[object].name.id);
        match value {
            ArgumentValue::Listed(option) => json!(self.option(spec.choice, option)),
            ArgumentValue::Player(seat) => json!(self.edition[seat].id),
            ArgumentValue::Object(object) => id_of(object),
            ArgumentValue::Number(number) => json!(number),
            ArgumentValue::Objects(objects) => objects.iter().map(id_of).collect(),
            ArgumentValue::UnseenCard => Json::Null,
        }
    }
}

impl Position {
    /// The moves that `line` stands for: one legal move, or else an action's arguments as
    /// [`Position::read_use`] reads them.
    pub(crate) fn parse_moves(
        &self,
        ruleset: &Ruleset,
        line: &str,
        synonyms: &impl Synonyms,
    ) -> Result<Vec<Move>> {
        let illegal = match self.parse(ruleset, line) {
            Ok(play) => return Ok(vec![play]),
            Err(illegal) => illegal,
        };
        let names_the_step =
            tidy(line).split(' ').next() == Some(&tidy(ruleset.step_name(&self.step)));
        if names_the_step {
            return Err(illegal);
        }
        self.read_use(ruleset, line, synonyms)
            .unwrap_or(Err(illegal))
    }

    /// The moves that `line` stands for, if it begins an action with arguments or gives the
    /// arguments that are being asked. Whether those moves are legal is not yet known.
    pub(crate) fn read_use(
        &self,
        ruleset: &Ruleset,
        line: &str,
        synonyms: &impl Synonyms,
    ) -> Option<Result<Vec<Move>>> {
        let typed = tidy(&line.replace(',', " , "));
        let mut reader = UseReader {
            ruleset,
            synonyms,
            rest: &typed,
            moves: Vec::new(),
        };
        let draft = match (self.step, self.draft()) {
            (Step::Act(_), _) => Draft::new(reader.action()?),
            (_, Some(draft)) if !typed.is_empty() => {
                if draft == Draft::new(draft.action) {
                    reader.skip_name_of(draft.action);
                }
                draft
            }
            _ => return None,
        };
        let specs = &ruleset.arguments(draft.action)[usize::from(draft.chosen)..];
        Some(
            reader
                .arguments(specs)
                .map_err(|why| Error::of(Fault::Move, why)),
        )
    }
}

struct UseReader<'a, S> {
    ruleset: &'a Ruleset,
    synonyms: &'a S,
    /// What is left of the line.
    rest: &'a str,
    moves: Vec<Move>,
}

impl<S: Synonyms> UseReader<'_, S> {
    /// Takes the longest of the spellings that the rest begins with, since a name may have spaces.
    /// Among equals, it takes the first.
    fn take<T>(&mut self, spellings: impl IntoIterator<Item = (T, String)>) -> Option<T> {
        let rest = self.rest;
        let after = |(item, spelling): (T, String)| {
            let after = rest.strip_prefix(&tidy(&spelling))?;
            (after.len() < rest.len() && (after.is_empty() || after.starts_with(' ')))
                .then_some((item, after))
        };
        let (item, after) = spellings
            .into_iter()
            .filter_map(after)
            .min_by_key(|(_, after)| after.len())?;
        self.rest = after.trim_start();
        Some(item)
    }

    fn names_of(&self, action: ChoiceId) -> impl Iterator<Item = (ChoiceId, String)> + use<S> {
        let mut names = vec![self.ruleset[action].name.clone()];
        names.extend(self.synonyms.of_action(action));
        names.into_iter().map(move |name| (action, name))
    }

    fn action(&mut self) -> Option<ChoiceId> {
        let actions = self.ruleset.actions().map(|(action, _)| action);
        let spellings: Vec<_> = actions
            .filter(|&action| self.ruleset.takes_arguments(action))
            .flat_map(|action| self.names_of(action))
            .collect();
        let action = self.take(spellings)?;
        self.moves.push(Move::Answer(action, OptionId::at(0)));
        Some(action)
    }

    /// An action that has just begun may still be typed whole, with its name before its arguments.
    fn skip_name_of(&mut self, action: ChoiceId) {
        let line = self.rest;
        self.take(self.names_of(action));
        if self.rest.is_empty() {
            self.rest = line;
        }
    }

    fn arguments(mut self, specs: &[ArgumentSpec]) -> Result<Vec<Move>, Phrase> {
        for spec in specs {
            if self.rest.is_empty() {
                break;
            }
            match (spec.kind, self.ruleset.form(spec.choice)) {
                (_, Form::Range(_)) => self.number(spec)?,
                (ArgumentKind::Objects { .. }, _) => self.set(spec)?,
                _ => drop(self.option(spec)?),
            }
        }
        if !self.rest.is_empty() {
            return Err(phrase!(
                "`{}` is more than the action takes",
                shortened(self.rest, MAX_QUOTED)
            ));
        }
        Ok(self.moves)
    }

    fn next_word(&self) -> &str {
        self.rest.split(' ').next().unwrap_or_default()
    }

    fn number(&mut self, spec: &ArgumentSpec) -> Result<(), Phrase> {
        let Form::Range(range) = self.ruleset.form(spec.choice) else {
            return Ok(());
        };
        let word = self.next_word();
        let Some(span) = word
            .parse()
            .ok()
            .and_then(|number| range.span(number, number))
        else {
            return Err(phrase!(
                "{}: `{}` is not a number from {} to {} in steps of {}",
                self.synonyms.name_of(spec),
                shortened(word, MAX_QUOTED),
                range.min,
                range.max,
                range.step
            ));
        };
        self.rest = self.rest[word.len()..].trim_start();
        self.moves.push(Move::Answer(spec.choice, span.first));
        Ok(())
    }

    fn option(&mut self, spec: &ArgumentSpec) -> Result<OptionId, Phrase> {
        let options = || numbered::<OptionId, _>(&self.ruleset[spec.choice].options);
        let mut spellings: Vec<_> = options().map(|(option, id)| (option, id.clone())).collect();
        for (option, _) in options() {
            spellings.extend(
                self.synonyms
                    .of_option(spec.choice, option)
                    .into_iter()
                    .map(|word| (option, word)),
            );
        }
        if let ArgumentKind::Objects { .. } = spec.kind {
            spellings.extend([EMPTY_SET, "none"].map(|word| (closing_option(), word.into())));
        }
        let Some(option) = self.take(spellings) else {
            let word = shortened(self.next_word(), MAX_QUOTED);
            let name = self.synonyms.name_of(spec);
            return Err(match spec.kind {
                ArgumentKind::Player => phrase!("{}: `{}` is not a player", name, word),
                ArgumentKind::Object => phrase!("{}: `{}` is not an object", name, word),
                ArgumentKind::Objects { .. } => phrase!(
                    "{}: `{}` is not an object; join objects with commas, or give `-` for none",
                    name,
                    word
                ),
                _ => phrase!("{}: `{}` is not one of its options", name, word),
            });
        };
        self.moves.push(Move::Answer(spec.choice, option));
        Ok(option)
    }

    fn set(&mut self, spec: &ArgumentSpec) -> Result<(), Phrase> {
        while self.option(spec)? != closing_option() {
            if self.take([((), ",".into())]).is_none() {
                self.moves.push(Move::Answer(spec.choice, closing_option()));
                break;
            }
        }
        Ok(())
    }
}
