//! An action's arguments as one form.
//!
//! What is open for an argument depends on the arguments before it. So the form is worked out by
//! playing the wanted values on a copy of the game. The move that would complete the action is never
//! played, since its effects could tell what the player may not know yet.

use std::collections::BTreeMap;

use serde::Serialize;

use super::SeatView;
use super::controls::Button;
use crate::internal::engine::{
    ArgumentKind, ArgumentSpec, Draft, EMPTY_SET, Form, Move, Range, closing_option,
};
use crate::internal::game::Game;
use crate::internal::narration::moves;
use crate::internal::nouns::{Id, OptionId};
use crate::{Error, Fault, Result, tr};

/// By an argument's key: the value that is wanted for it, or the objects of a set.
pub type WantedArguments = BTreeMap<String, Vec<String>>;

#[derive(Serialize)]
pub struct ActionForm {
    title: String,
    fields: Vec<FormField>,
    /// The whole action as one move, once the form is complete and the rules allow it.
    whole_move: Option<String>,
}

#[derive(Default, Serialize)]
struct FormField {
    key: String,
    label: String,
    is_set: bool,
    /// Whether the fields before it are filled in. Until then it has neither buttons nor a range.
    is_reached: bool,
    buttons: Vec<Button>,
    range: Option<Range>,
    /// Those of the wanted values that are open.
    chosen: Vec<String>,
}

impl SeatView<'_> {
    /// The form of `action`, filled in with `wanted` as far as the rules allow. The action must be
    /// open to the viewer, or be under way.
    pub fn form(&self, action: &str, wanted: &WantedArguments) -> Result<ActionForm> {
        let ruleset = self.game().ruleset();
        let (mut game, start) = self.begin_action(action)?;
        let specs = &ruleset.arguments(start.action)[usize::from(start.chosen)..];

        let mut fields = Vec::new();
        let mut is_filled_in = true;
        for (index, spec) in specs.iter().enumerate() {
            let mut field = FormField {
                key: spec.key.clone(),
                label: moves::step_word(ruleset, spec.choice, self.language),
                is_set: matches!(spec.kind, ArgumentKind::Objects { .. }),
                is_reached: is_filled_in && is_asking_for(&game, spec),
                ..FormField::default()
            };
            if field.is_reached {
                let wanted = wanted.get(&spec.key).map_or(&[][..], Vec::as_slice);
                match self.fill_in(&mut field, &mut game, spec, wanted)? {
                    Some(settling) if index + 1 < specs.len() => drop(game.play(settling)?),
                    settling => is_filled_in = settling.is_some(),
                }
            } else {
                is_filled_in = false;
            }
            fields.push(field);
        }

        let name = (start == Draft::new(start.action)).then(|| action.to_owned());
        let words = name.into_iter().chain(fields.iter().map(FormField::spelt));
        Ok(ActionForm {
            title: moves::draft_in_words(ruleset, start, self.language),
            whole_move: is_filled_in.then(|| Vec::from_iter(words).join(" ")),
            fields,
        })
    }

    /// A copy of the game in which `action` is under way, and its arguments so far.
    fn begin_action(&self, action: &str) -> Result<(Game, Draft)> {
        self.session
            .require_turn_of(self.viewer.unwrap_or_default())?;
        let ruleset = self.game().ruleset();
        let mut game = self.game().clone();
        let begins_it = |play: &Move| matches!(*play, Move::Answer(id, _) if ruleset.takes_arguments(id) && ruleset[id].name == action);
        if let Some(beginning) = self.legal_moves().into_iter().find(begins_it) {
            game.play(beginning)?;
        }
        match game.position().draft() {
            Some(draft) if ruleset[draft.action].name == action => Ok((game, draft)),
            _ => Err(Error::new(Fault::Move, tr!(self.language, "no_such_form"))),
        }
    }

    /// Returns the move that settles the argument, if the values allow one.
    fn fill_in(
        &self,
        field: &mut FormField,
        game: &mut Game,
        spec: &ArgumentSpec,
        wanted: &[String],
    ) -> Result<Option<Move>> {
        let ruleset = self.game().ruleset();
        if let Ok(Some(prompt)) = game.view(self.viewer).prompt() {
            field.label = self.language.text(&prompt, &ruleset.edition).plain();
        }
        let settling = match (spec.kind, ruleset.form(spec.choice)) {
            (_, Form::Range(whole)) => fill_in_number(field, game, whole, wanted),
            (ArgumentKind::Objects { .. }, _) => Some(self.fill_in_set(field, game, spec, wanted)?),
            _ => self.fill_in_option(field, game, spec, wanted),
        };
        let Some(settling) = settling.map(|option| Move::Answer(spec.choice, option)) else {
            return Ok(None);
        };
        Ok(game
            .first_illegal(&[settling])?
            .is_none()
            .then_some(settling))
    }

    /// An option that has no rival is chosen without being wanted.
    fn fill_in_option(
        &self,
        field: &mut FormField,
        game: &Game,
        spec: &ArgumentSpec,
        wanted: &[String],
    ) -> Option<OptionId> {
        let open = open_options(game);
        field.buttons = self.field_buttons(spec, &open);
        let is_wanted = |button: &Button| open.len() == 1 || wanted.contains(&button.value);
        let place = field.buttons.iter().position(is_wanted)?;
        field.chosen = vec![field.buttons[place].value.clone()];
        Some(open[place])
    }

    /// Adds the wanted objects to the set in `game`, and returns the option that closes it.
    fn fill_in_set(
        &self,
        field: &mut FormField,
        game: &mut Game,
        spec: &ArgumentSpec,
        wanted: &[String],
    ) -> Result<OptionId> {
        let ruleset = self.game().ruleset();
        let addable = |game: &Game| {
            let mut options = open_options(game);
            options.retain(|&option| option != closing_option() && is_asking_for(game, spec));
            options
        };
        // The engine adds the objects of a whole move in the order in which they are named.
        let mut shown = Vec::new();
        for id in wanted {
            let mut options = addable(game).into_iter();
            if let Some(option) = options.find(|&option| ruleset.option(spec.choice, option) == *id)
            {
                game.play(Move::Answer(spec.choice, option))?;
                field.chosen.push(id.clone());
                shown.push(option);
            }
        }
        shown.extend(addable(game));
        shown.sort();
        field.buttons = self.field_buttons(spec, &shown);
        Ok(closing_option())
    }

    fn field_buttons(&self, spec: &ArgumentSpec, options: &[OptionId]) -> Vec<Button> {
        let button = |&option: &OptionId| Button {
            value: self.game().ruleset().option(spec.choice, option),
            ..self.button(Move::Answer(spec.choice, option))
        };
        options.iter().map(button).collect()
    }
}

impl FormField {
    /// Its value as a word of the whole move.
    fn spelt(&self) -> String {
        if self.chosen.is_empty() {
            EMPTY_SET.into()
        } else {
            self.chosen.join(",")
        }
    }
}

/// Takes the open number that is nearest to the wanted one, or to 0. `whole` is the declared range.
fn fill_in_number(
    field: &mut FormField,
    game: &Game,
    whole: Range,
    wanted: &[String],
) -> Option<OptionId> {
    let open = game.position().range(game.ruleset())?;
    let wish = wanted.first().and_then(|text| text.parse::<i64>().ok());
    let steps = (wish.unwrap_or(0).clamp(open.min, open.max) - whole.min) / whole.step;
    let option = OptionId::at(steps as usize);
    field.range = Some(open);
    field.chosen = vec![whole.number(option).to_string()];
    Some(option)
}

/// An action that runs out of options is dropped, so a copy may stand at another step.
fn is_asking_for(game: &Game, spec: &ArgumentSpec) -> bool {
    let question = game.position().step().question();
    question.is_some_and(|question| question.choice == spec.choice)
}

fn open_options(game: &Game) -> Vec<OptionId> {
    let ask = game.position().ask();
    ask.into_iter().flat_map(|ask| ask.options()).collect()
}
