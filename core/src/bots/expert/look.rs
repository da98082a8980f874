//! Trying moves in the engine, and looking through what follows them up to the next throw, where
//! the network judges.
//!
//! Whoever decides on the way takes what is best for them, and a die or a card counts by its odds.
//! That is bounded: at a wide decision, or once a move has had its share of tries, `shrewd` decides
//! and chance is sampled.

use super::inputs::Eyes;
use super::mind::Mind;
use super::network::Chances;
use crate::Result;
use crate::bots::Shrewd;
use crate::chance::Stream;
use crate::engine::{HouseRules, Move, NoEvents, Position, State, Storage};
use crate::nouns::{Id, Seat};

/// The most moves of a decision, and outcomes of chance, that are each looked through.
const NARROW: usize = 3;
const FEW_OUTCOMES: usize = 8;
/// The tries for one move after which nothing branches, and after which the network judges whatever
/// it is shown.
const BRANCHING: u64 = 80;
const MOST_TRIES: u64 = 400;
/// Where something had to be drawn, a move is tried in so many worlds.
const WORLDS: usize = 8;

/// The moves that were found best, one after another.
#[derive(Clone, Copy, Default)]
pub(crate) struct Plan(Option<usize>);

#[derive(Clone, Copy)]
pub(crate) struct Weighed {
    pub play: Move,
    pub chances: Chances,
    pub then: Plan,
}

pub(crate) struct Look<'a, H: HouseRules> {
    house: &'a H,
    mind: &'a Mind,
    eyes: &'a Eyes,
    usual: Shrewd,
    learner: Option<Seat>,
    spare: Vec<Box<State<H::Storage>>>,
    plans: Vec<(Move, Plan)>,
    /// The moves that it has played in the engine, in all and before the move at hand.
    pub tries: u64,
    began: u64,
    /// The world at hand, its chance, and whether it has drawn anything.
    world: usize,
    stream: Stream,
    pub has_drawn: bool,
}

/// Each seat's share of the win, in a game that is over.
pub(crate) fn result(position: &Position) -> Chances {
    let winners = position.winners();
    std::array::from_fn(|seat| {
        f32::from(winners.contains(Seat::at(seat))) / winners.len().max(1) as f32
    })
}

fn add(sum: &mut Chances, chances: Chances, weight: f32) {
    sum.iter_mut()
        .zip(chances)
        .for_each(|(sum, chance)| *sum += weight * chance);
}

impl<'a, H: HouseRules> Look<'a, H> {
    pub fn new(house: &'a H, mind: &'a Mind, eyes: &'a Eyes, usual: Shrewd) -> Self {
        let spare = Vec::new();
        let plans = Vec::new();
        let stream = Stream::new(0);
        let (learner, tries, began, world, has_drawn) = Default::default();
        Self {
            house,
            mind,
            eyes,
            usual,
            learner,
            spare,
            plans,
            tries,
            began,
            world,
            stream,
            has_drawn,
        }
    }

    /// The best move of the pending decision.
    pub fn choose(&mut self, state: &State<H::Storage>, seed: u64) -> Result<Weighed> {
        let me = state.position.step().decider().unwrap_or_default();
        let play = self.usual.decide(self.house, state.view())?;
        self.forget_plans();
        let (chances, then) = self.weigh(state, Some(me), Some(play), seed)?;
        let mut best = Weighed {
            play,
            chances,
            then,
        };
        let mut bar = chances[me.index()] + self.mind.doubt();
        for play in state
            .position
            .legal_decisions()
            .filter(|&other| other != play)
        {
            let (chances, then) = self.weigh(state, Some(me), Some(play), seed)?;
            if chances[me.index()] > bar {
                best = Weighed {
                    play,
                    chances,
                    then,
                };
                bar = chances[me.index()];
            }
        }
        Ok(best)
    }

    pub fn forget_plans(&mut self) {
        self.plans.clear();
    }

    /// The next move of a plan from the last [`Look::choose`].
    pub fn follow(&self, plan: Plan) -> Option<(Move, Plan)> {
        plan.0.map(|at| self.plans[at])
    }

    /// The chances after `first`, if given, as far as `viewer` can tell. One seed gives every move
    /// the same worlds.
    pub fn weigh(
        &mut self,
        state: &State<H::Storage>,
        viewer: Option<Seat>,
        first: Option<Move>,
        seed: u64,
    ) -> Result<(Chances, Plan)> {
        self.learner = viewer
            .or(state.position.step().seat())
            .filter(|_| self.mind.had_opponents);
        let mut sum = Chances::default();
        for world in 0..WORLDS {
            self.world = world;
            self.began = self.tries;
            self.has_drawn = false;
            self.stream = Stream::new(seed ^ (world as u64) << 48);
            let mut trial = self.copy(state);
            trial.storage.forgo_actions();
            if H::ANY && self.house.ruleset().hides() {
                self.suppose(&mut trial, viewer);
            }
            first.map_or(Ok(()), |first| self.play(&mut trial, first))?;
            let (chances, plan) = self.through(&mut trial)?;
            self.spare.push(trial);
            if world == 0 && !self.has_drawn {
                return Ok((chances, plan));
            }
            add(&mut sum, chances, 1.0 / WORLDS as f32);
        }
        self.has_drawn = true;
        Ok((sum, Plan::default()))
    }

    /// Draws afresh all that `viewer` cannot know.
    fn suppose(&mut self, state: &mut State<H::Storage>, viewer: Option<Seat>) {
        let ruleset = self.house.ruleset();
        let habits = &self.mind.habits;
        let quantiles = self.quantiles();
        let has_drawn = std::cell::Cell::new(false);
        state.redraw_secrets(ruleset, viewer, |count| {
            has_drawn.set(true);
            Some(self.stream.below(count))
        });
        state.redraw_answers(viewer, |ask| {
            has_drawn.set(true);
            habits.answer(ruleset, ask, quantiles[ask.question.seat.index()])
        });
        self.has_drawn = has_drawn.get();
    }

    /// For each seat, one that is spread evenly over the worlds, each seat's in another order.
    fn quantiles(&mut self) -> [f32; Seat::LIMIT] {
        let within = self.stream.fraction() as f32 * 0.999;
        std::array::from_fn(|seat| {
            (((self.world * (2 * seat + 1) + 3 * seat) % WORLDS) as f32 + within) / WORLDS as f32
        })
    }

    fn copy(&mut self, state: &State<H::Storage>) -> Box<State<H::Storage>> {
        let Some(mut copy) = self.spare.pop() else {
            return Box::new(state.clone());
        };
        copy.copy_from(state, self.house.ruleset());
        copy
    }

    fn play(&mut self, state: &mut State<H::Storage>, play: Move) -> Result<()> {
        self.tries += 1;
        state.play(self.house, play, &mut NoEvents)
    }

    fn after(&mut self, state: &State<H::Storage>, play: Move) -> Result<(Chances, Plan)> {
        let mut next = self.copy(state);
        self.play(&mut next, play)?;
        let found = self.through(&mut next);
        self.spare.push(next);
        found
    }

    fn through(&mut self, state: &mut State<H::Storage>) -> Result<(Chances, Plan)> {
        let ruleset = self.house.ruleset();
        let at_first = self.tries;
        loop {
            let position = &state.position;
            let tried = self.tries - self.began;
            let step = position.step();
            let may_branch = tried < BRANCHING && !position.is_sealed(ruleset);
            let play = match step.decider() {
                _ if position.ending().is_some() => return Ok((result(position), Plan::default())),
                _ if step.begins_a_turn() || tried >= MOST_TRIES => {
                    return Ok((self.judge(state)?, Plan::default()));
                }
                Some(seat) if may_branch && position.legal_decisions().nth(NARROW).is_none() => {
                    let is_next = self.tries == at_first;
                    return self
                        .best(state, seat)
                        .map(|(chances, plan)| (chances, Plan(plan.0.filter(|_| is_next))));
                }
                Some(seat) => match position.ask().filter(|_| position.is_sealed(ruleset)) {
                    Some(ask) => {
                        self.has_drawn = true;
                        let quantile = self.quantiles()[seat.index()];
                        Move::Answer(
                            ask.question.choice,
                            self.mind.habits.answer(ruleset, ask, quantile),
                        )
                    }
                    None => self.usual.decide(self.house, state.view())?,
                },
                None => match position.odds(ruleset) {
                    odds if may_branch
                        && odds.len() <= FEW_OUTCOMES
                        && !position.order().is_empty() =>
                    {
                        return Ok((self.expected(state, &odds)?, Plan::default()));
                    }
                    odds => self.draw(&odds),
                },
            };
            self.play(state, play)?;
        }
    }

    fn best(&mut self, state: &State<H::Storage>, seat: Seat) -> Result<(Chances, Plan)> {
        let mut best: Option<Weighed> = None;
        for play in state.position.legal_decisions() {
            let (chances, then) = self.after(state, play)?;
            if best.is_none_or(|best| chances[seat.index()] > best.chances[seat.index()]) {
                best = Some(Weighed {
                    play,
                    chances,
                    then,
                });
            }
        }
        self.plans.extend(best.map(|best| (best.play, best.then)));
        Ok(best
            .map(|best| (best.chances, Plan(Some(self.plans.len() - 1))))
            .unwrap_or_default())
    }

    fn expected(&mut self, state: &State<H::Storage>, odds: &[(Move, f64)]) -> Result<Chances> {
        let mut sum = Chances::default();
        for &(outcome, odds) in odds {
            add(&mut sum, self.after(state, outcome)?.0, odds as f32);
        }
        Ok(sum)
    }

    fn draw(&mut self, odds: &[(Move, f64)]) -> Move {
        self.has_drawn = true;
        let mut left = self.stream.fraction();
        let reached = odds.iter().find(|(_, odds)| {
            left -= odds;
            left < 0.0
        });
        reached
            .or(odds.last())
            .map_or(Move::Pass, |&(outcome, _)| outcome)
    }

    fn judge(&self, state: &State<H::Storage>) -> Result<Chances> {
        self.eyes
            .judge(&self.mind.network, self.house, state.view(), self.learner)
    }
}
