//! A state with its random streams: what batches, look-ahead, lanes and games all drive.

use super::Streams;
use crate::Result;
use crate::engine::{
    HouseRules, Listener, Move, NoEvents, Position, Ruleset, State, Step, Storage,
};
use crate::nouns::Seat;

#[derive(Clone)]
pub(crate) struct Run<S> {
    pub state: State<S>,
    pub streams: Streams,
    /// Throws of both dice.
    pub turns: u64,
    /// Steps at which a player was asked.
    pub decisions: u64,
    reseeds: u32,
}

impl<S> Run<S> {
    /// The same with its storage in another form.
    pub fn map<T>(&self, convert: impl FnOnce(&S) -> T) -> Run<T> {
        let state = State {
            position: self.state.position,
            storage: convert(&self.state.storage),
        };
        Run {
            state,
            streams: self.streams.clone(),
            turns: self.turns,
            decisions: self.decisions,
            reseeds: self.reseeds,
        }
    }
}

impl<S: Storage> Run<S> {
    pub fn new(
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        game: u64,
        to: &mut impl Listener,
    ) -> Result<Self> {
        Ok(Self::resume(
            State::new(house, to)?,
            Streams::new(seed, game),
        ))
    }

    /// [`Run::new`] in place.
    pub fn restart(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        game: u64,
    ) -> Result<()> {
        self.streams = Streams::new(seed, game);
        self.turns = 0;
        self.decisions = 0;
        self.reseeds = 0;
        self.state.restart(house, &mut NoEvents)
    }

    pub fn blank(ruleset: &Ruleset) -> Self {
        Self::resume(State::blank(ruleset), Streams::new(0, 0))
    }

    pub fn resume(state: State<S>, streams: Streams) -> Self {
        Self {
            state,
            streams,
            turns: 0,
            decisions: 0,
            reseeds: 0,
        }
    }

    /// Takes fresh streams, and with a `viewer` draws afresh all that they cannot know.
    pub fn reseed(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        viewer: Option<Seat>,
        to: &mut impl Listener,
    ) -> Result<()> {
        // Under a number that no batch reaches, and another each time, so that a seed used before
        // is fresh too.
        self.streams = Streams::new(seed, u64::MAX - u64::from(self.reseeds));
        self.reseeds = self.reseeds.wrapping_add(1);
        let ruleset = house.ruleset();
        let step = *self.position().step();
        if viewer.is_none() || !ruleset.hides() || step.seat().is_none() {
            return Ok(());
        }
        let mut stream = self.streams.for_secrets();
        self.state = self
            .state
            .as_seen_by(ruleset, viewer, |count| Some(stream.below(count)));
        // Which actions are open to another may turn on their secret.
        if step.is_act() && step.seat() != viewer {
            self.state.intervene(house, &[], &[], to)
        } else {
            Ok(())
        }
    }

    pub fn position(&self) -> &Position {
        &self.state.position
    }

    /// The key of the stream that a bot may use for the pending decision.
    pub fn bot_seed(&self) -> u64 {
        self.streams.bot_seed(self.decisions)
    }

    /// Plays a legal move of any kind. A chance step uses up its draw even if the move is another.
    pub fn play(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        play: Move,
        to: &mut impl Listener,
    ) -> Result<()> {
        match self.streams.draw(house.ruleset(), &self.state.position) {
            Some(drawn) => self.turns += u64::from(matches!(drawn, Move::Throw(..))),
            None => self.decisions += 1,
        }
        self.state.play(house, play, to)
    }

    /// Plays a legal move of the pending decision.
    pub fn decide(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        play: Move,
        to: &mut impl Listener,
    ) -> Result<()> {
        self.decisions += 1;
        self.state.play(house, play, to)
    }

    /// Lets chance play, and returns the player who must then decide; nobody if the game is over,
    /// or as soon as `stop` says so.
    #[inline]
    pub fn roll_on(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        to: &mut impl Listener,
        mut stop: impl FnMut(&Position) -> bool,
    ) -> Result<Option<Seat>> {
        let ruleset = house.ruleset();
        while !stop(&self.state.position) {
            if let Step::Dice(seat) = *self.state.position.step() {
                self.turns += 1;
                self.state
                    .throw(house, (seat, self.streams.throw(ruleset)), to)?;
            } else if let Some(drawn) = self.streams.draw(ruleset, &self.state.position) {
                self.state.play(house, drawn, to)?;
            } else {
                return Ok(self.state.position.step().decider());
            }
        }
        Ok(None)
    }
}
