//! What a policy is shown, and moves as numbers.
//!
//! Action 0 is `pass`, 1 is `buy`, 2 is `invest`, and 3 + i sells object i. The options of each
//! house rule follow.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::encoder::ObservationEncoder;
use super::entries::Placed;
use super::layout::{Layout, action_blocks, block_starts, entry_blocks};
use crate::internal::engine::{Form, HouseRules, Move, NoEvents, Position, Ruleset, State};
use crate::internal::nouns::{ChoiceId, Euro, Id, OptionId, Seat, numbered};
use crate::internal::prefetch::prefetch;
use crate::{Error, Fault, Result};

const FIRST_SALE: usize = 3;

/// The action and observation spaces of a ruleset: its own, as in `Europoly-v0`, or those of a
/// layout.
pub struct Spaces {
    pub ruleset: Arc<Ruleset>,
    pub action_names: Vec<String>,
    pub observation_names: Vec<String>,
    encoder: ObservationEncoder,
    placement: Option<Placement>,
    /// Each action's listed move. It is `None` for an action that only a layout's other setups
    /// have.
    moves: Vec<Option<Move>>,
    /// The action of each choice's first option.
    first_options: Vec<usize>,
}

/// Where a ruleset's observation lies in a layout.
struct Placement {
    /// Where each block of the position begins.
    starts: Vec<u32>,
    /// A row with only the printed terms in it.
    terms: Vec<f32>,
    /// Where the prices begin. The fees follow them.
    prices: usize,
}

impl Spaces {
    pub fn new(ruleset: &Arc<Ruleset>) -> Self {
        let encoder = ObservationEncoder::new(ruleset, ruleset.edition.unit(), ruleset.players);
        let blocks = action_blocks(ruleset);
        // Each choice's block begins where the block before it ends.
        let mut first_options = Vec::new();
        let mut end = 0;
        for block in &blocks {
            end += block.len();
            first_options.push(end);
        }
        let spaces = Self {
            ruleset: ruleset.clone(),
            action_names: blocks.concat(),
            observation_names: encoder.names(ruleset).blocks.concat(),
            encoder,
            placement: None,
            moves: Vec::new(),
            first_options,
        };
        spaces.with_moves()
    }

    /// The ruleset's spaces within `layout`, or its own if there is no layout.
    pub fn within(layout: Option<&Layout>, ruleset: &Arc<Ruleset>) -> Result<Self> {
        let Some(layout) = layout else {
            return Ok(Self::new(ruleset));
        };
        let refuse = |why| Error::usage(format!("the setup does not fit the layout: {why}"));
        if let Some(why) = layout.misfit(ruleset) {
            return Err(refuse(why));
        }
        let find = |blocks: &[_], names| {
            block_starts(blocks, names).map_err(|name| refuse(format!("it has no `{name}`")))
        };

        let encoder = ObservationEncoder::new(ruleset, Euro(layout.unit.into()), layout.seats);
        let action_starts = find(&action_blocks(ruleset), &layout.action_names)?;
        let mut starts = find(&entry_blocks(&encoder, ruleset), &layout.observation_names)?;
        let term_starts = starts.split_off(encoder.names(ruleset).blocks.len());
        let prices = term_starts[0] as usize;
        let fees_follow_prices = term_starts[1] as usize == prices + ruleset.edition.objects.len();
        if action_starts[0] != 0 || !fees_follow_prices {
            return Err(refuse("it is damaged".into()));
        }

        let mut terms = vec![0.0; layout.observation_names.len()];
        encoder.terms(
            ruleset,
            &mut Placed {
                row: &mut terms,
                starts: term_starts.iter(),
            },
        );
        let spaces = Self {
            ruleset: ruleset.clone(),
            action_names: layout.action_names.clone(),
            observation_names: layout.observation_names.clone(),
            encoder,
            placement: Some(Placement {
                starts,
                terms,
                prices,
            }),
            moves: Vec::new(),
            first_options: action_starts[1..]
                .iter()
                .map(|&start| start as usize)
                .collect(),
        };
        Ok(spaces.with_moves())
    }

    /// Fills in `moves`, which is the inverse of [`Spaces::action_of`].
    fn with_moves(mut self) -> Self {
        let mut listed = vec![Move::Pass, Move::Buy, Move::Invest];
        listed.extend(self.ruleset.edition.objects().map(|(id, _)| Move::Sell(id)));
        for (id, choice) in numbered(&self.ruleset.choices) {
            listed.extend(
                (0..choice.options.len()).map(|index| Move::Answer(id, OptionId::at(index))),
            );
        }
        self.moves = vec![None; self.action_names.len()];
        for play in listed {
            let action = self.action_of(play);
            self.moves[action] = Some(play);
        }
        self
    }

    /// Asks the processor for what a step reads.
    pub(crate) fn prefetch(&self) {
        if let Some(placement) = &self.placement {
            prefetch(&placement.starts);
            prefetch(&placement.terms);
        }
        prefetch(&self.moves);
        self.ruleset.prefetch();
    }

    /// What `seat` sees, and its mask. The mask is all zero unless the seat must decide.
    pub(crate) fn observation<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        seat: usize,
    ) -> Result<(Vec<f32>, Vec<i8>)> {
        let Some(seat) = self.ruleset.seats().nth(seat) else {
            return Err(Error::usage(format!("there is no seat {seat}")));
        };
        let mut observation = vec![0.0; self.observation_names.len()];
        let mut mask = vec![0; self.moves.len()];
        self.write_observation(house, state, seat, &mut observation)?;
        self.write_mask(&state.position, seat, &mut mask);
        Ok((observation, mask))
    }

    pub(crate) fn write_observation<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        seat: Seat,
        mut row: &mut [f32],
    ) -> Result<()> {
        let Some(placement) = &self.placement else {
            row.fill(0.0);
            self.encoder
                .fill(&self.ruleset, state.view(), seat, &mut row);
            return Ok(());
        };
        row.copy_from_slice(&placement.terms);
        let mut entries = Placed {
            row,
            starts: placement.starts.iter(),
        };
        self.encoder
            .fill(&self.ruleset, state.view(), seat, &mut entries);
        self.encoder
            .terms_in_force(house, state, seat, &mut row[placement.prices..])
    }

    /// For each of `moves`, a row of what its player observes right after it (the afterstate).
    pub(crate) fn write_afterstates<H: HouseRules>(
        &self,
        house: &H,
        before: &State<H::Storage>,
        moves: impl IntoIterator<Item = Move>,
        rows: &mut [f32],
    ) -> Result<()> {
        let seat = before.position.step().seat().unwrap_or_default();
        let rows = rows.chunks_mut(self.observation_names.len());
        let mut after = before.clone();
        for (play, row) in moves.into_iter().zip(rows) {
            after.copy_from(before);
            after.play(house, play, &mut NoEvents)?;
            self.write_observation(house, &after, seat, row)?;
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn write_mask(&self, position: &Position, seat: Seat, mask: &mut [i8]) {
        mask.fill(0);
        if position.step().decider() == Some(seat) {
            position
                .listed()
                .for_each(|play| mask[self.action_of(play)] = 1);
        }
    }

    /// The action of a listed move.
    pub(crate) fn action_of(&self, play: Move) -> usize {
        match play {
            Move::Buy => 1,
            Move::Invest => 2,
            Move::Sell(object) => FIRST_SALE + object.index(),
            Move::Answer(choice, option) => self.first_options[choice.index()] + option.index(),
            _ => 0,
        }
    }

    /// The action of a legal move. A number between two rungs gets the action of the nearer.
    pub(crate) fn nearest_action(&self, position: &Position, play: Move) -> i64 {
        self.action_of(position.nearest_listed(play)) as i64
    }

    /// The listed move of an action, if this ruleset has one.
    pub(crate) fn move_of(&self, action: i64) -> Result<Option<Move>> {
        if let Ok(index) = usize::try_from(action)
            && let Some(&play) = self.moves.get(index)
        {
            return Ok(play);
        }
        let last = self.moves.len() - 1;
        Err(Error::new(
            Fault::Move,
            format!("action {action} is outside the space of 0 to {last}"),
        ))
    }

    /// The move for `action`, and whether the action was illegal. An illegal action is an error if
    /// `strict`, and otherwise gives way to the first legal move.
    #[doc(hidden)]
    pub fn read_action(
        &self,
        position: &Position,
        action: i64,
        strict: bool,
    ) -> Result<(Move, bool)> {
        let listed = self.move_of(action)?;
        if let Some(play) = listed.and_then(|listed| position.unlist(&self.ruleset, listed)) {
            return Ok((play, false));
        }
        if strict {
            let error = position.refuse(&self.ruleset, &self.action_names[action as usize]);
            return Err(error.noting(format!("action {action}")));
        }
        let first_legal = position.legal_decisions().next();
        Ok((first_legal.or(listed).unwrap_or(Move::Pass), true))
    }

    /// A move as a pickle holds it. That is its action, but a move that has no action of its own,
    /// such as an answer to a range, is stored as its choice and its index.
    pub(crate) fn store(&self, play: Move) -> Json {
        match play {
            Move::Answer(choice, option) if self.has_unlisted_moves(choice) => {
                json!([choice.index(), option.index()])
            }
            _ => self.action_of(play).into(),
        }
    }

    pub(crate) fn restore(&self, stored: &Json) -> Result<Move> {
        if let Some(choice) = stored[0].as_u64()
            && let Some(option) = stored[1].as_u64()
            && choice < self.ruleset.choices.len() as u64
            && option < u32::MAX.into()
            && self.has_unlisted_moves(ChoiceId::at(choice as usize))
        {
            return Ok(Move::Answer(
                ChoiceId::at(choice as usize),
                OptionId::at(option as usize),
            ));
        }
        let play = self.move_of(stored.as_i64().unwrap_or(-1))?;
        play.ok_or_else(|| Error::usage("a stored action has no move"))
    }

    fn has_unlisted_moves(&self, choice: ChoiceId) -> bool {
        matches!(self.ruleset.form(choice), Form::Range(_) | Form::Act)
    }
}
