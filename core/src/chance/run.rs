//! A state with its random streams: what batches, look-ahead, lanes and games all drive.

use super::Streams;
use crate::Result;
use crate::engine::{HouseRules, Listener, Memory, Move, Position, State, Step};
use crate::nouns::Seat;

#[derive(Clone, Debug)]
pub(crate) struct Run<M> {
    pub state: State<M>,
    pub streams: Streams,
    /// Throws of both dice.
    pub turns: u64,
    /// Steps at which a player was asked.
    pub decisions: u64,
}

impl<M: Memory> Run<M> {
    pub fn new<H: HouseRules<Memory = M>>(
        house: &H,
        seed: u64,
        game: u64,
        listener: &mut impl Listener,
    ) -> Result<Self> {
        Ok(Self::resume(State::new(house, listener)?, Streams::new(seed, game)))
    }

    pub fn resume(state: State<M>, streams: Streams) -> Self {
        Self { state, streams, turns: 0, decisions: 0 }
    }

    #[inline]
    pub fn position(&self) -> &Position {
        &self.state.position
    }

    /// The key of the stream that a bot may use for the pending decision.
    #[inline]
    pub fn luck(&self) -> u64 {
        self.streams.luck(self.decisions)
    }

    /// Plays a legal move of any kind. A chance step uses up its draw even if the move is another.
    pub fn play<H: HouseRules<Memory = M>>(
        &mut self,
        house: &H,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        match self.streams.draw(house.ruleset(), &self.state.position) {
            Some(drawn) => self.turns += u64::from(matches!(drawn, Move::Throw(..))),
            None => self.decisions += 1,
        }
        self.state.play(house, play, listener)
    }

    /// Plays a legal move of the pending decision.
    #[inline]
    pub fn decide<H: HouseRules<Memory = M>>(
        &mut self,
        house: &H,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        self.decisions += 1;
        self.state.play(house, play, listener)
    }

    /// Lets chance play, and returns the player who must then decide; nobody if the game is over,
    /// or as soon as `stop` says so.
    #[inline]
    pub fn roll_on<H: HouseRules<Memory = M>>(
        &mut self,
        house: &H,
        listener: &mut impl Listener,
        mut stop: impl FnMut(&Position) -> bool,
    ) -> Result<Option<Seat>> {
        let ruleset = house.ruleset();
        while !stop(&self.state.position) {
            if let Step::Dice(seat) = *self.state.position.step() {
                self.turns += 1;
                self.state.throw(house, seat, self.streams.throw(ruleset), listener)?;
            } else if let Some(drawn) = self.streams.draw(ruleset, &self.state.position) {
                self.state.play(house, drawn, listener)?;
            } else {
                return Ok(self.state.position.step().decider());
            }
        }
        Ok(None)
    }
}
