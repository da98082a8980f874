//! An expert's playouts: short games from a position, in which the expert plays every seat.
//!
//! Three things make a few of them enough, as in GNU Backgammon's rollouts. They are truncated, and
//! the network values where they end. The moves that are compared meet the same dice. And the luck
//! of each throw and card, as the network sees it, is subtracted.

use std::ops::ControlFlow;

use super::ExpertBot;
use super::bot::ExpertSearch;
use crate::Result;
use crate::internal::chance::{Run, Streams};
use crate::internal::engine::{HouseRules, Move, NoEvents, Quotes, State, Step, Storage};
use crate::internal::eval::{
    BestMove, Evaluator, LuckObserver, Planning, Query, SearchLimits, final_chances,
};
use crate::internal::nouns::{Euro, Id, Seat};
use crate::internal::playout::{Observer, play_out};
use crate::internal::statistics::FixedPointMean;

/// A playout ends after this many throws.
pub(crate) const PLAYOUT_THROWS: u64 = 8;
/// The playouts of one throw from which the network's error is measured.
const BELLMAN_PLAYOUTS: u32 = 8;
/// A decision is close if the search puts another move within this of the best.
const CLOSE: f32 = 0.02;
/// The most moves that are played out beside the best.
const MAX_CHALLENGERS: usize = 2;
/// In a close decision, the search's own values count as much as this many playouts.
const SEARCH_WEIGHT: f64 = 4.0;
/// The playouts between two tests of whether a close decision is settled.
const PLAYOUTS_PER_TEST: u32 = 8;

/// The players in a playout try few arguments, and guess once at what is hidden.
const PLAYERS_LIMITS: SearchLimits = SearchLimits {
    determinizations: 1,
    planning: Some(Planning {
        max_drafts: 8,
        ..Planning::GREEDY
    }),
    ..SearchLimits::QUICK
};
/// Luck is valued for every outcome of every throw, so `shrewd` decides what follows.
const LUCK_LIMITS: SearchLimits = SearchLimits {
    determinizations: 1,
    branching_nodes: 0,
    ..SearchLimits::NARROW
};

/// Where playouts begin: a state, and moves that are played first for as long as they are legal.
#[derive(Clone)]
pub(crate) struct Branch<S> {
    pub state: State<S>,
    pub moves: Vec<Move>,
}

impl<S: Storage> Branch<S> {
    /// A move that `search` has just found in `state`. Among actions, the rest of its plan follows.
    pub fn of_move<H: HouseRules<Storage = S>>(
        state: &State<S>,
        search: &ExpertSearch<H>,
        found: BestMove,
    ) -> Self {
        let mut moves = vec![found.play];
        if let Step::Act(_) = state.position.step() {
            moves.extend(search.moves_of(found.continuation));
        }
        Self {
            state: state.clone(),
            moves,
        }
    }

    /// Its moves without the replies that are expected of other players.
    pub fn own_moves(&self, house: &impl HouseRules<Storage = S>) -> Result<Vec<Move>> {
        let Some((&last, earlier)) = self.moves.split_last() else {
            return Ok(Vec::new());
        };
        let seat = self.state.position.step().decider();
        let mut state = self.state.clone();
        let mut own = Vec::new();
        for &play in earlier {
            own.extend((state.position.step().decider() == seat).then_some(play));
            state.play(house, play, &mut NoEvents)?;
        }
        own.extend((state.position.step().decider() == seat).then_some(last));
        Ok(own)
    }
}

/// How one playout ended for one player.
#[derive(Clone, Copy)]
pub(crate) struct PlayoutEnd {
    /// The chance of winning, less the luck on the way.
    pub chance: f64,
    pub is_out: bool,
    pub cash: Euro,
    pub worth: Euro,
    /// The sum of the entry fees of the player's objects.
    pub fees: Euro,
    /// These are of all the other players together.
    pub rivals_worth: Euro,
    pub rivals_fees: Euro,
}

pub(crate) struct Playouts<'a, H: HouseRules> {
    bot: &'a ExpertBot,
    house: &'a H,
    players: ExpertSearch<'a, H>,
    seed: u64,
    throws: u64,
    /// The nodes that valuing the luck has taken.
    luck_nodes: u64,
}

/// Stops a playout at the next throw after this many.
struct Truncation(u64);

impl<H: HouseRules> Observer<H> for Truncation {
    fn on_position(&mut self, _: &H, run: &Run<H::Storage>) -> Result<ControlFlow<()>> {
        let is_at_end = run.turns >= self.0 && matches!(run.position().step(), Step::Dice(_));
        Ok(if is_at_end {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }
}

/// A move that is played out against the best, and by how much it has done better.
struct Challenger<S> {
    branch: Branch<S>,
    lead: FixedPointMean,
    /// What the search took that lead to be.
    expected_lead: f64,
}

impl<'a, H: HouseRules> Playouts<'a, H> {
    pub fn new(bot: &'a ExpertBot, house: &'a H, seed: u64) -> Self {
        let mut players = bot.search(house, bot.expert().model.limits(PLAYERS_LIMITS));
        players.expect_refusals();
        Self {
            bot,
            house,
            players,
            seed,
            throws: PLAYOUT_THROWS,
            luck_nodes: 0,
        }
    }

    /// The network's Bellman error for `seat` before the throw that is pending in `state`: what it
    /// says on average before the next throw, less what it says now.
    pub fn bellman_error(mut self, state: &State<H::Storage>, seat: Seat) -> Result<f64> {
        let branch = Branch {
            state: state.clone(),
            moves: Vec::new(),
        };
        let mut error = FixedPointMean::default();
        for number in 0..BELLMAN_PLAYOUTS {
            self.throws = 0;
            let now = self.play(&branch, seat, number)?.chance;
            self.throws = 1;
            error.add(self.play(&branch, seat, number)?.chance - now);
        }
        Ok(error.value())
    }

    /// The search nodes of all its playouts so far.
    pub fn nodes(&self) -> u64 {
        self.players.nodes() + self.luck_nodes
    }

    /// Plays `branch` out, from a guess at what `seat` cannot know. Playouts with the same `number`
    /// meet the same dice and make the same guess.
    pub fn play(
        &mut self,
        branch: &Branch<H::Storage>,
        seat: Seat,
        number: u32,
    ) -> Result<PlayoutEnd> {
        let house = self.house;
        let streams = Streams::new(self.seed, number.into());
        let mut state = branch.state.clone();
        let mut secrets = streams.for_secrets();
        state.redraw_secrets(house.ruleset(), Some(seat), |count| {
            Some(secrets.below(count))
        });
        self.players
            .guess_answers(&mut state, seat, !streams.bot_seed(0))?;

        let mut run = Run::resume(state, streams);
        for &play in &branch.moves {
            if run.position().step().decider().is_none()
                || !self.players.is_legal(&run.state, play)?
            {
                break;
            }
            run.decide(house, play, &mut NoEvents)?;
        }
        let mut luck = LuckObserver::new(self.bot.search(house, LUCK_LIMITS));
        let decide = |run: &Run<H::Storage>, _| {
            // The seed goes by the turn, so that an extra move in one branch shifts no later draw.
            let decider = run.position().step().decider().unwrap_or_default();
            let seed = run
                .streams
                .bot_seed(run.turns * Seat::LIMIT as u64 + decider.index() as u64);
            self.players.recall(&run.turn_history, run.position());
            Ok(self.players.best_move(&run.state, seed)?.play)
        };
        play_out(
            house,
            &mut run,
            decide,
            &mut (&mut Truncation(self.throws), &mut luck),
        )?;
        self.luck_nodes += luck.evaluator().nodes();
        self.measure(&run.state, seat, luck.total()[seat.index()].into())
    }

    fn measure(&self, state: &State<H::Storage>, seat: Seat, luck: f64) -> Result<PlayoutEnd> {
        let position = &state.position;
        let chances = if position.ending().is_some() {
            final_chances(position)
        } else {
            let query = Query::for_viewer(Some(seat));
            self.bot.network(self.house).evaluate(state, query)?.chances
        };
        let mut end = PlayoutEnd {
            chance: chances[seat.index()] - luck,
            is_out: !position.is_in(seat),
            cash: position.cash(seat),
            worth: Euro::ZERO,
            fees: Euro::ZERO,
            rivals_worth: Euro::ZERO,
            rivals_fees: Euro::ZERO,
        };
        let quotes = Quotes::new(self.house, state.view()).refusing_runaways();
        for owner in position.still_in().iter() {
            let (worth, fees) = if owner == seat {
                (&mut end.worth, &mut end.fees)
            } else {
                (&mut end.rivals_worth, &mut end.rivals_fees)
            };
            *worth += quotes.worth(owner)?;
            for object in position.holdings(owner).iter() {
                *fees += quotes.fee(position.after(owner), object)?;
            }
        }
        Ok(end)
    }

    /// The move of `expert:N`, where `search` has just found `best` in `state`. A close move takes
    /// its place if it leads, by the playouts and the search together.
    pub fn choose(
        mut self,
        state: &State<H::Storage>,
        search: &ExpertSearch<H>,
        best: BestMove,
        max_playouts: u32,
    ) -> Result<Move> {
        let seat = state.position.step().decider().unwrap_or_default();
        let value = |found: &BestMove| found.values[seat.index()];
        let mut close = search.alternatives().to_vec();
        close.retain(|other| other.play != best.play && value(other) > value(&best) - CLOSE);
        close.sort_by(|a, b| value(b).total_cmp(&value(a)));
        close.truncate(MAX_CHALLENGERS);
        let challenger = |found| Challenger {
            branch: Branch::of_move(state, search, found),
            lead: FixedPointMean::default(),
            expected_lead: (value(&found) - value(&best)).min(0.0).into(),
        };
        let mut challengers: Vec<_> = close.into_iter().map(challenger).collect();
        let favourite = Branch::of_move(state, search, best);

        for number in 0..max_playouts {
            if number > 0 && number.is_multiple_of(PLAYOUTS_PER_TEST) {
                challengers.retain(|challenger| challenger.lead.interval()[1] > 0.0);
            }
            if challengers.is_empty() {
                break;
            }
            let to_beat = self.play(&favourite, seat, number)?.chance;
            for challenger in &mut challengers {
                let chance = self.play(&challenger.branch, seat, number)?.chance;
                challenger.lead.add(chance - to_beat);
            }
        }
        let total_lead = |challenger: &Challenger<_>| {
            f64::from(max_playouts) * challenger.lead.value()
                + SEARCH_WEIGHT * challenger.expected_lead
        };
        let leaders = challengers
            .iter()
            .filter(|challenger| total_lead(challenger) > 0.0);
        let leader = leaders.max_by(|a, b| total_lead(a).total_cmp(&total_lead(b)));
        Ok(leader.map_or(best.play, |leader| leader.branch.moves[0]))
    }
}
