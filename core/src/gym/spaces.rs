//! What a policy is shown, and moves as numbers: 0 `pass`, 1 `buy`, 2 `invest`, 3 + i `sell` object i, and then each
//! house rule's options.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use crate::engine::{Form, Move, Position, Ruleset, View};
use crate::features::Observer;
use crate::game::Game;
use crate::nouns::{Id, OptionId, Seat, numbered};
use crate::{Error, Fault, Result};

const FIRST_SALE: usize = 3;

/// The action and observation spaces of a ruleset.
pub struct Spaces {
    pub ruleset: Arc<Ruleset>,
    pub action_names: Vec<String>,
    pub observation_names: Vec<String>,
    pub(super) observer: Observer,
    /// By action, with a number as its rung.
    moves: Vec<Move>,
    /// The action of each choice's first option.
    first_options: Vec<usize>,
}

impl Spaces {
    pub fn new(ruleset: &Arc<Ruleset>) -> Self {
        let (mut moves, mut first_options) = (vec![Move::Pass, Move::Buy, Move::Invest], Vec::new());
        moves.extend(ruleset.edition.objects().map(|(id, _)| Move::Sell(id)));
        for (id, choice) in numbered(&ruleset.choices) {
            first_options.push(moves.len());
            moves.extend((0..choice.options.len()).map(|option| Move::Answer(id, OptionId::at(option))));
        }
        let name = |&play: &Move| match play {
            Move::Answer(choice, listed) => {
                format!("{} {}", ruleset[choice].name, ruleset[choice].options[listed.index()])
            }
            other => ruleset.spell(other),
        };
        let (action_names, observer) = (moves.iter().map(name).collect(), Observer::new(ruleset));
        let observation_names = observer.names(ruleset);
        Self { ruleset: ruleset.clone(), action_names, observation_names, observer, moves, first_options }
    }

    /// What `seat` sees of a game under this ruleset, and its mask: all zero unless it is deciding.
    pub fn observe(&self, game: &Game, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        self.view(game.view(), seat)
    }

    pub(super) fn view(&self, view: View, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
        let seat = self.ruleset.seats().nth(seat).ok_or_else(|| Error::usage(format!("there is no seat {seat}")))?;
        let (mut observation, mut mask) = (vec![0.0; self.observation_names.len()], vec![0; self.moves.len()]);
        self.write(view, seat, &mut observation, &mut mask);
        Ok((observation, mask))
    }

    #[inline]
    pub(super) fn write(&self, view: View, seat: Seat, observation: &mut [f32], mask: &mut [i8]) {
        self.observer.write(&self.ruleset, view, seat, observation);
        self.mask(view.position, seat, mask);
    }

    #[inline]
    pub(super) fn mask(&self, position: &Position, seat: Seat, mask: &mut [i8]) {
        mask.fill(0);
        if position.step().decider() == Some(seat) {
            position.listed().for_each(|play| mask[self.action_of(play)] = 1);
        }
    }

    pub(super) fn action_of(&self, play: Move) -> usize {
        match play {
            Move::Buy => 1,
            Move::Invest => 2,
            Move::Sell(object) => FIRST_SALE + object.index(),
            Move::Answer(choice, option) => self.first_options[choice.index()] + option.index(),
            _ => 0,
        }
    }

    pub(super) fn move_of(&self, action: i64) -> Result<Move> {
        usize::try_from(action).ok().and_then(|action| self.moves.get(action)).copied().ok_or_else(|| {
            Error::new(Fault::Move, format!("action {action} is outside the space of 0 to {}", self.moves.len() - 1))
        })
    }

    /// The move that `action` stands for, and whether it had to give way to the first legal one.
    pub fn decode(&self, game: &Game, action: i64) -> Result<(Move, bool)> {
        self.legal_move_of(game.position(), action)
    }

    pub(super) fn legal_move_of(&self, position: &Position, action: i64) -> Result<(Move, bool)> {
        let wanted = self.move_of(action)?;
        let first = || (position.legal_decisions().next().unwrap_or(wanted), true);
        Ok(position.unlist(&self.ruleset, wanted).map_or_else(first, |play| (play, false)))
    }

    /// A move as a pickle holds it: its action, or for a number its choice and its place in the range.
    pub(super) fn store(&self, play: Move) -> Json {
        match play {
            Move::Answer(choice, at) if matches!(self.ruleset.form(choice), Form::Range(_)) => {
                json!([choice.index(), at.index()])
            }
            _ => self.action_of(play).into(),
        }
    }

    pub(super) fn restore(&self, stored: &Json) -> Result<Move> {
        let part = |at: usize, limit: usize| stored[at].as_u64().map(|it| it as usize).filter(|&it| it < limit);
        match part(0, self.ruleset.choices.len()).map(Id::at).zip(part(1, u32::MAX as usize)) {
            Some((choice, at)) if matches!(self.ruleset.form(choice), Form::Range(_)) => {
                Ok(Move::Answer(choice, Id::at(at)))
            }
            _ => self.move_of(stored.as_i64().unwrap_or(-1)),
        }
    }
}
