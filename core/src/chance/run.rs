//! A state with its random streams: what batches, searches, lanes and games all drive.

use super::{Streams, determinize, determinize_for_mover};
use crate::Result;
use crate::internal::engine::{
    HouseRules, Listener, Move, Position, Ruleset, State, Step, Storage, TurnHistory,
};
use crate::internal::nouns::Seat;

#[derive(Clone)]
pub(crate) struct Run<S> {
    pub state: State<S>,
    pub streams: Streams,
    /// How often both dice were thrown.
    pub turns: u64,
    /// How often a player was asked for a move.
    pub decisions: u64,
    pub turn_history: TurnHistory,
    reseeds: u32,
}

impl<S> Run<S> {
    /// A copy whose storage is in another form.
    pub fn map<T>(&self, convert: impl FnOnce(&S) -> T) -> Run<T> {
        Run {
            state: State {
                position: self.state.position,
                storage: convert(&self.state.storage),
            },
            streams: self.streams.clone(),
            turns: self.turns,
            decisions: self.decisions,
            turn_history: self.turn_history.clone(),
            reseeds: self.reseeds,
        }
    }

    pub fn position(&self) -> &Position {
        &self.state.position
    }
}

impl<S: Storage> Run<S> {
    /// Game `number` of `seed`, before its first move.
    pub fn new(
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        number: u64,
        listener: &mut impl Listener,
    ) -> Result<Self> {
        Ok(Self::resume(
            State::new(house, listener)?,
            Streams::new(seed, number),
        ))
    }

    /// [`Run::new`] in place.
    pub fn restart(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        number: u64,
        listener: &mut impl Listener,
    ) -> Result<()> {
        self.streams = Streams::new(seed, number);
        self.turns = 0;
        self.decisions = 0;
        self.reseeds = 0;
        self.state.restart(house, listener)
    }

    /// A placeholder, to be restarted.
    pub fn blank(ruleset: &Ruleset) -> Self {
        Self::resume(State::blank(ruleset), Streams::new(0, 0))
    }

    pub fn resume(state: State<S>, streams: Streams) -> Self {
        Self {
            state,
            streams,
            turns: 0,
            decisions: 0,
            turn_history: TurnHistory::default(),
            reseeds: 0,
        }
    }

    /// Takes fresh streams. With a `viewer`, it also redraws all that they cannot know.
    pub fn reseed(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        seed: u64,
        viewer: Option<Seat>,
        listener: &mut impl Listener,
    ) -> Result<()> {
        // No batch reaches these game numbers. Each reseed takes another, so that a seed which was
        // used before gives fresh dice too.
        self.streams = Streams::new(seed, u64::MAX - u64::from(self.reseeds));
        self.reseeds = self.reseeds.wrapping_add(1);
        let step = *self.position().step();
        if viewer.is_none() || !house.hides() || step.seat().is_none() {
            return Ok(());
        }
        self.state = determinize(
            house.ruleset(),
            &self.state,
            viewer,
            self.streams.for_secrets(),
        );
        // Another player's open moves may depend on their secret, so they are found again.
        let is_conditional = step
            .question()
            .is_some_and(|question| house.ruleset().conditional.contains(question.choice));
        if step.seat() != viewer
            && (is_conditional || matches!(step, Step::Act(_) | Step::Argument(_)))
        {
            self.state.intervene(house, &[], &[], listener)?;
        }
        Ok(())
    }

    /// The seed of the stream that a bot may use for the pending decision.
    pub fn bot_seed(&self) -> u64 {
        self.streams.bot_seed(self.decisions)
    }

    /// [`Run::bot_seed`], but an action keeps the seed that it was begun with through all its
    /// arguments. So a bot that is asked at each of them comes to the same plan.
    pub fn seed_of_action(&self, ruleset: &Ruleset) -> u64 {
        let moves = self
            .position()
            .draft()
            .map_or(0, |draft| draft.moves(ruleset).len());
        self.streams
            .bot_seed(self.decisions.saturating_sub(moves as u64))
    }

    /// The state with a guess at all that the player to move cannot know. A bot is shown this.
    pub fn state_for_mover(&self, house: &impl HouseRules<Storage = S>) -> State<S> {
        determinize_for_mover(house, &self.state, self.seed_of_action(house.ruleset()))
    }

    /// Plays a legal move of any kind. A chance step uses up its draw even if `play` differs.
    pub fn play(
        &mut self,
        house: &impl HouseRules<Storage = S>,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        match self.streams.draw(house.ruleset(), &self.state.position) {
            Some(Move::Throw(..)) => self.turns += 1,
            Some(_) => {}
            None => return self.decide(house, play, listener),
        }
        self.state.play(house, play, listener)
    }

    /// Plays a legal move of the pending decision.
    #[inline]
    pub fn decide<H: HouseRules<Storage = S>>(
        &mut self,
        house: &H,
        play: Move,
        listener: &mut impl Listener,
    ) -> Result<()> {
        self.decisions += 1;
        if H::ANY {
            self.turn_history
                .note(house.ruleset(), self.state.view(), play);
        }
        self.state.play(house, play, listener)
    }
}
