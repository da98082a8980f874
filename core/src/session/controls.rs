//! A person's pending step as controls for a screen, made from the rules' own declarations.

use std::collections::BTreeMap;

use serde::Serialize;

use super::SeatView;
use crate::internal::engine::{ANSWER_BLANK, Move, Range, Step};
use crate::internal::game::GameView;
use crate::internal::narration::{StyledText, moves};
use crate::internal::nouns::{ChoiceId, Euro, Id, ObjectId};
use crate::{Result, tr, tr_styled};

#[derive(Default, Serialize)]
pub struct Controls {
    question: StyledText,
    /// The index of the object that the question is about.
    object: Option<usize>,
    /// The move that goes on to the throw, if the step comes before one.
    throw: Option<&'static str>,
    buttons: Vec<Button>,
    number: Option<NumberInput>,
    /// The actions that are open before the throw.
    actions: Vec<ActionMenu>,
    /// The action whose arguments are being asked for; see [`SeatView::form`].
    form: Option<String>,
}

#[derive(Serialize)]
pub struct Button {
    /// The move in the engine's notation. In a form, it is the argument's value.
    pub(super) value: String,
    pub(super) label: String,
    /// The index of the object, or the seat of the player, that it names.
    pub(super) object: Option<usize>,
    pub(super) player: Option<usize>,
    /// What an action would at once add to the player's cash, where that can be told.
    pub(super) cash: Option<Euro>,
}

#[derive(Serialize)]
struct NumberInput {
    /// The word before the number in a move.
    verb: String,
    range: Range,
    /// The words for an answer, with a blank for the number.
    label: String,
    /// The words for those numbers that have their own.
    own_labels: BTreeMap<i64, String>,
}

#[derive(Serialize)]
struct ActionMenu {
    name: String,
    label: String,
    /// An action with arguments has a form instead.
    buttons: Vec<Button>,
}

impl SeatView<'_> {
    /// The controls for the pending step, which must be the viewer's.
    pub fn controls(&self) -> Result<Controls> {
        let ruleset = self.game().ruleset();
        let board = self.board();
        let step = *board.position().step();
        let mut controls = Controls {
            object: step.stake().0.map(Id::index),
            ..Controls::default()
        };
        match step {
            Step::Dice(seat) | Step::Act(seat) => {
                let player = self.language.player(&ruleset.edition, seat);
                controls.question = tr_styled!(self.language, "ask_turn", player);
                // At a real board the host enters the dice, once the actions are passed over.
                controls.throw = Some(if self.can_roll() { "roll" } else { "pass" });
                controls.actions = self.action_menus(&board);
            }
            Step::Argument(_) => {
                let draft = board.position().draft();
                controls.form = draft.map(|draft| ruleset[draft.action].name.clone());
            }
            _ => {
                controls.question = self.question_or_default()?;
                controls.number = self.number_input(&board);
                if controls.number.is_none() {
                    let legal = board.legal_moves().into_iter();
                    controls.buttons = legal.map(|play| self.button(play)).collect();
                }
            }
        }
        Ok(controls)
    }

    /// The moves that the viewer can send now, in the engine's notation. A throw is `roll`.
    pub fn sendable_moves(&self) -> Vec<String> {
        if self.game().position().step().is_chance() {
            return vec!["roll".into()];
        }
        let spell = |play| self.game().ruleset().spell(play);
        self.legal_moves().into_iter().map(spell).collect()
    }

    fn action_menus(&self, board: &GameView) -> Vec<ActionMenu> {
        let ruleset = self.game().ruleset();
        let legal = board.legal_moves();
        let open_actions = ruleset
            .actions()
            .filter(|&(action, _)| board.position().is_open(action));
        let menu = |(action, _): (ChoiceId, u8)| {
            let is_use = |play: &&Move| {
                matches!(play, Move::Answer(used, _) if *used == action)
                    && !ruleset.takes_arguments(action)
            };
            let uses = legal.iter().filter(is_use);
            let button = |&play: &Move| Button {
                cash: self
                    .viewer
                    .and_then(|seat| self.game().cash_change_by(play, seat)),
                ..self.button(play)
            };
            ActionMenu {
                name: ruleset[action].name.clone(),
                label: moves::step_word(ruleset, action, self.language),
                buttons: uses.map(button).collect(),
            }
        };
        open_actions.map(menu).collect()
    }

    fn number_input(&self, board: &GameView) -> Option<NumberInput> {
        let ruleset = self.game().ruleset();
        let range = board.position().range(ruleset)?;
        let choice = board.position().step().question()?.choice;
        let mut input = NumberInput {
            verb: ruleset[choice].name.clone(),
            range,
            label: format!(
                "{} {ANSWER_BLANK}",
                moves::step_word(ruleset, choice, self.language)
            ),
            own_labels: BTreeMap::new(),
        };
        for (option, text) in ruleset.labels_of(choice) {
            let label = self.language.text(text, &ruleset.edition).plain();
            match option.and_then(|option| ruleset.option(choice, option).parse().ok()) {
                Some(number) => drop(input.own_labels.insert(number, label)),
                None => input.label = label,
            }
        }
        Some(input)
    }

    pub(super) fn button(&self, play: Move) -> Button {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let price = self.game().position().step().stake().1.unwrap_or_default();
        let label = match play {
            Move::Buy => tr!(language, "button_buy", price),
            Move::Invest => tr!(language, "button_invest", price),
            // The question says what is asked, so the choice's own name is not repeated.
            Move::Answer(choice, option) if !ruleset.is_action(choice) => {
                moves::own_label(ruleset, play, language)
                    .unwrap_or_else(|| moves::option_name(ruleset, choice, option, language))
            }
            _ => moves::label(ruleset, play, language),
        };
        let player = match play {
            Move::Answer(choice, option) => {
                let word = ruleset.option(choice, option);
                ruleset
                    .seats()
                    .find(|&seat| ruleset.edition[seat].id == word)
            }
            _ => None,
        };
        Button {
            value: ruleset.spell(play),
            label,
            object: self.object_named_by(play).map(Id::index),
            player: player.map(Id::index),
            cash: None,
        }
    }

    pub(super) fn object_named_by(&self, play: Move) -> Option<ObjectId> {
        let ruleset = self.game().ruleset();
        match play {
            Move::Sell(object) => Some(object),
            Move::Answer(choice, option) => {
                let word = ruleset.option(choice, option);
                let mut objects = ruleset.edition.objects();
                let (id, _) = objects.find(|(_, object)| object.name.id == word)?;
                Some(id)
            }
            _ => None,
        }
    }
}
