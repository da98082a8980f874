//! Moves as numbers: 0 `pass`, 1 `buy`, 2 `invest`, 3 + i `sell` object i, then each house rule's options.

use crate::engine::{Move, Position, Ruleset};
use crate::nouns::{Id, OptionId, Seat, numbered};
use crate::{Error, Fault, Result};

const FIRST_SALE: usize = 3;

pub(super) struct Actions {
    moves: Vec<Move>,
    /// The action of each choice's first option.
    first_options: Vec<usize>,
}

impl Actions {
    pub fn new(ruleset: &Ruleset) -> Self {
        let (mut moves, mut first_options) = (vec![Move::Pass, Move::Buy, Move::Invest], Vec::new());
        moves.extend(ruleset.edition.objects().map(|(id, _)| Move::Sell(id)));
        for (id, choice) in numbered(&ruleset.choices) {
            first_options.push(moves.len());
            moves.extend((0..choice.options.len()).map(|option| Move::Answer(id, OptionId::at(option))));
        }
        Self { moves, first_options }
    }

    pub fn names(&self, ruleset: &Ruleset) -> Vec<String> {
        self.moves.iter().map(|&play| ruleset.spell(play)).collect()
    }

    #[inline]
    pub fn number(&self, play: Move) -> usize {
        match play {
            Move::Buy => 1,
            Move::Invest => 2,
            Move::Sell(object) => FIRST_SALE + object.index(),
            Move::Answer(choice, option) => self.first_options[choice.index()] + option.index(),
            _ => 0,
        }
    }

    /// Sets the legal actions of `seat`.
    #[inline]
    pub fn mask(&self, position: &Position, seat: Seat, mask: &mut [i8]) {
        mask.fill(0);
        if position.step().decider() == Some(seat) {
            position.options().for_each(|play| mask[self.number(play)] = 1);
        }
    }

    #[inline]
    pub fn named(&self, action: i64) -> Result<Move> {
        usize::try_from(action).ok().and_then(|action| self.moves.get(action)).copied().ok_or_else(|| {
            Error::new(Fault::Move, format!("action {action} is outside the space of 0 to {}", self.moves.len() - 1))
        })
    }

    /// The move for `action`, or else the first legal one and true.
    #[inline]
    pub fn decode(&self, position: &Position, action: i64) -> Result<(Move, bool)> {
        let wanted = self.named(action)?;
        Ok(if position.offers(wanted) { (wanted, false) } else { (position.options().next().unwrap_or(wanted), true) })
    }
}
