//! What a policy is shown, and moves as numbers: 0 `pass`, 1 `buy`, 2 `invest`, 3 + i `sell` object
//! i, and then each house rule's options.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::encoder::ObservationEncoder;
use super::entries::Placed;
use super::layout::{Layout, action_blocks, entry_blocks, starts};
use crate::engine::{Form, HouseRules, Move, Position, Ruleset, State};
use crate::nouns::{Euro, Id, OptionId, Seat, numbered};
use crate::prefetch::prefetch;
use crate::{Error, Fault, Result};

const FIRST_SALE: usize = 3;

/// The action and observation spaces of a ruleset: its own, as in `Europoly-v0`, or those of a
/// layout.
pub struct Spaces {
    pub ruleset: Arc<Ruleset>,
    pub action_names: Vec<String>,
    pub observation_names: Vec<String>,
    encoder: ObservationEncoder,
    fit: Option<Fit>,
    /// By action, with a number as its rung. A layout has actions that only other setups have a
    /// move for.
    moves: Vec<Option<Move>>,
    /// The action of each choice's first option.
    first_options: Vec<usize>,
}

/// How a ruleset's observation lies in a layout.
struct Fit {
    /// Of each block of the position.
    starts: Vec<u32>,
    /// A row with only the printed terms in it.
    terms: Vec<f32>,
    /// Where the prices begin, with the fees after them.
    prices: usize,
}

impl Spaces {
    pub fn new(ruleset: &Arc<Ruleset>) -> Self {
        let encoder = ObservationEncoder::new(ruleset, ruleset.edition.unit(), ruleset.players);
        let actions = action_blocks(ruleset);
        let first_options = actions.iter().scan(0, |end, block| {
            *end += block.len();
            Some(*end)
        });
        let names = [actions.concat(), encoder.names(ruleset).blocks.concat()];
        Self::of(ruleset, encoder, None, names, first_options.collect())
    }

    /// With no layout, its own.
    pub fn within(layout: Option<&Layout>, ruleset: &Arc<Ruleset>) -> Result<Self> {
        let Some(layout) = layout else {
            return Ok(Self::new(ruleset));
        };
        let refuse = |why| Error::usage(format!("the setup does not fit the layout: {why}"));
        layout
            .misfit(ruleset)
            .map_or(Ok(()), |why| Err(refuse(why)))?;
        let find = |blocks: &[_], names| {
            starts(blocks, names).map_err(|name| refuse(format!("it has no `{name}`")))
        };
        let encoder = ObservationEncoder::new(ruleset, Euro(layout.unit.into()), layout.seats);
        let actions = find(&action_blocks(ruleset), &layout.action_names)?;
        let mut starts = find(&entry_blocks(&encoder, ruleset), &layout.observation_names)?;
        let of_terms = starts.split_off(encoder.names(ruleset).blocks.len());
        let objects = ruleset.edition.objects.len();
        if actions[0] != 0 || of_terms[1] as usize != of_terms[0] as usize + objects {
            return Err(refuse("it is damaged".into()));
        }
        let mut terms = vec![0.0; layout.observation_names.len()];
        encoder.terms(
            ruleset,
            &mut Placed {
                row: &mut terms,
                starts: of_terms.iter(),
            },
        );
        let fit = Fit {
            starts,
            terms,
            prices: of_terms[0] as usize,
        };
        let names = [
            layout.action_names.clone(),
            layout.observation_names.clone(),
        ];
        Ok(Self::of(
            ruleset,
            encoder,
            Some(fit),
            names,
            actions[1..].iter().map(|&at| at as usize).collect(),
        ))
    }

    fn of(
        ruleset: &Arc<Ruleset>,
        encoder: ObservationEncoder,
        fit: Option<Fit>,
        [action_names, observation_names]: [Vec<String>; 2],
        first_options: Vec<usize>,
    ) -> Self {
        let ruleset = ruleset.clone();
        let moves = vec![None; action_names.len()];
        let mut spaces = Self {
            ruleset,
            action_names,
            observation_names,
            encoder,
            fit,
            moves,
            first_options,
        };
        let ruleset = spaces.ruleset.clone();
        let answers = numbered(&ruleset.choices).flat_map(|(id, choice)| {
            (0..choice.options.len()).map(move |it| Move::Answer(id, OptionId::at(it)))
        });
        let sales = ruleset.edition.objects().map(|(id, _)| Move::Sell(id));
        for play in [Move::Pass, Move::Buy, Move::Invest]
            .into_iter()
            .chain(sales)
            .chain(answers)
        {
            let action = spaces.action_of(play);
            spaces.moves[action] = Some(play);
        }
        spaces
    }

    /// Asks the processor for what a step reads.
    pub(crate) fn prefetch(&self) {
        if let Some(fit) = &self.fit {
            prefetch(&fit.starts);
            prefetch(&fit.terms);
        }
        prefetch(&self.moves);
        self.ruleset.prefetch();
    }

    /// What `seat` sees, and its mask: all zero unless it is deciding.
    pub(crate) fn view<H: HouseRules>(
        &self,
        at: (&H, &State<H::Storage>),
        seat: usize,
    ) -> Result<(Vec<f32>, Vec<i8>)> {
        let seat = self
            .ruleset
            .seats()
            .nth(seat)
            .ok_or_else(|| Error::usage(format!("there is no seat {seat}")))?;
        let mut observation = vec![0.0; self.observation_names.len()];
        let mut mask = vec![0; self.moves.len()];
        self.write(at, seat, &mut observation)?;
        self.mask(&at.1.position, seat, &mut mask);
        Ok((observation, mask))
    }

    /// Writes what `seat` sees.
    pub(crate) fn write<H: HouseRules>(
        &self,
        at: (&H, &State<H::Storage>),
        seat: Seat,
        mut row: &mut [f32],
    ) -> Result<()> {
        let Some(Fit {
            starts,
            terms,
            prices,
        }) = &self.fit
        else {
            row.fill(0.0);
            self.observer
                .fill(&self.ruleset, at.1.view(), seat, &mut row);
            return Ok(());
        };
        row.copy_from_slice(terms);
        self.encoder.fill(
            &self.ruleset,
            at.1.view(),
            seat,
            &mut Placed {
                row,
                starts: starts.iter(),
            },
        );
        self.encoder.terms_in_force(at, seat, &mut row[*prices..])
    }

    #[inline]
    pub(crate) fn mask(&self, position: &Position, seat: Seat, mask: &mut [i8]) {
        mask.fill(0);
        if position.step().decider() == Some(seat) {
            position
                .listed()
                .for_each(|play| mask[self.action_of(play)] = 1);
        }
    }

    /// Of a move as it is listed, with a number as its rung.
    pub(crate) fn action_of(&self, play: Move) -> usize {
        match play {
            Move::Buy => 1,
            Move::Invest => 2,
            Move::Sell(object) => FIRST_SALE + object.index(),
            Move::Answer(choice, option) => self.first_options[choice.index()] + option.index(),
            _ => 0,
        }
    }

    /// Of a legal move. A number between two rungs has the action of the nearer.
    pub(crate) fn action_near(&self, position: &Position, play: Move) -> i64 {
        self.action_of(
            match (play, position.ask().filter(|ask| ask.span.is_some())) {
                (Move::Answer(choice, number), Some(ask)) => {
                    Move::Answer(choice, ask.listed_near(number))
                }
                _ => play,
            },
        ) as i64
    }

    pub(crate) fn move_of(&self, action: i64) -> Result<Option<Move>> {
        usize::try_from(action)
            .ok()
            .and_then(|action| self.moves.get(action))
            .copied()
            .ok_or_else(|| {
                Error::new(
                    Fault::Move,
                    format!(
                        "action {action} is outside the space of 0 to {}",
                        self.moves.len() - 1
                    ),
                )
            })
    }

    /// The move for `action`, and whether it was illegal and gave way to the first legal one. If
    /// `strict`, none does.
    pub(crate) fn read(
        &self,
        position: &Position,
        action: i64,
        strict: bool,
    ) -> Result<(Move, bool)> {
        match self
            .move_of(action)?
            .and_then(|wanted| position.unlist(&self.ruleset, wanted))
        {
            Some(play) => Ok((play, false)),
            None if strict => Err(position
                .refuse(&self.ruleset, &self.action_names[action as usize])
                .noting(format!("action {action}"))),
            None => Ok((
                position
                    .legal_decisions()
                    .next()
                    .or(self.move_of(action)?)
                    .unwrap_or(Move::Pass),
                true,
            )),
        }
    }

    /// A move as a pickle holds it: its action, or for a number its choice and its place in the
    /// range.
    pub(crate) fn store(&self, play: Move) -> Json {
        match play {
            Move::Answer(choice, at) if matches!(self.ruleset.form(choice), Form::Range(_)) => {
                json!([choice.index(), at.index()])
            }
            _ => self.action_of(play).into(),
        }
    }

    pub(crate) fn restore(&self, stored: &Json) -> Result<Move> {
        let part = |at: usize, limit: usize| {
            stored[at]
                .as_u64()
                .map(|it| it as usize)
                .filter(|&it| it < limit)
        };
        match part(0, self.ruleset.choices.len())
            .map(Id::at)
            .zip(part(1, u32::MAX as usize))
        {
            Some((choice, at)) if matches!(self.ruleset.form(choice), Form::Range(_)) => {
                Ok(Move::Answer(choice, Id::at(at)))
            }
            _ => self
                .move_of(stored.as_i64().unwrap_or(-1))?
                .ok_or_else(|| Error::usage("a stored action has no move")),
        }
    }
}
