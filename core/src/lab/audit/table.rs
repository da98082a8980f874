//! A thread's table, at which the expert plays itself and policies that are made from it.

use std::sync::Arc;

use super::kind::Kind;
use crate::bots::{Bot, Expert, Playing, Shrewd, advised, result};
use crate::chance::Run;
use crate::engine::{HouseRules, Move, NoEvents, State};
use crate::nouns::{Id, Seat};
use crate::{Result, interrupt};

#[derive(Clone, Copy)]
pub(super) enum Policy<'a> {
    Expert,
    Random,
    Shrewd,
    /// The expert, but for taking one option of one kind whenever it is on offer.
    Always(&'a Kind, usize),
    /// The expert, but for following the advice on one kind.
    Advised(&'a Kind),
    /// One option of each of these kinds, and otherwise `buyer`.
    Constant(&'a [(&'a Kind, usize)]),
}

/// One decision of the expert's.
pub(super) struct Sighting {
    pub kind: usize,
    pub offered: Vec<usize>,
    pub taken: usize,
    /// How far the best option's chance lies above the worst's.
    pub stake: f64,
}

pub(super) struct Table<H> {
    house: H,
    expert: Playing,
    seed: u64,
}

impl<H: HouseRules> Table<H> {
    pub fn new(house: H, expert: Arc<Expert>, seed: u64) -> Self {
        Self {
            expert: Playing::new(expert, house.ruleset()),
            house,
            seed,
        }
    }

    /// Returns each seat's share of the win.
    fn play(
        &self,
        game: u64,
        mut decide: impl FnMut(Seat, &State<H::Storage>, u64) -> Result<Move>,
    ) -> Result<[f32; 4]> {
        let mut run = Run::new(&self.house, self.seed, game, &mut NoEvents)?;
        while let Some(seat) = run.roll_on(&self.house, &mut NoEvents, |_| false)? {
            interrupt::poll()?;
            run.decide(
                &self.house,
                decide(seat, &run.state, run.bot_seed())?,
                &mut NoEvents,
            )?;
        }
        Ok(result(run.position()))
    }

    fn worth(&self, state: &State<H::Storage>, play: Move, seed: u64) -> Result<f32> {
        let me = state.position.step().decider().unwrap_or_default();
        Ok(self
            .expert
            .look(&self.house)
            .weigh(state, Some(me), Some(play), seed)?
            .0[me.index()])
    }

    /// All the decisions of one game between experts.
    pub fn survey(&self, kinds: &[Kind], game: u64) -> Result<Vec<Sighting>> {
        let mut all = Vec::new();
        self.play(game, |_, state, seed| {
            let position = &state.position;
            let play = self.expert.decide(&self.house, state, seed)?;
            for (at, kind) in kinds
                .iter()
                .enumerate()
                .filter(|(_, kind)| kind.is_at(position))
            {
                let mut offered = Vec::new();
                let mut least = 1f32;
                let mut most = 0f32;
                for (option, &(_, listed)) in kind.options.iter().enumerate() {
                    let Some(play) = position.unlist(self.house.ruleset(), listed) else {
                        continue;
                    };
                    let worth = self.worth(state, play, seed)?;
                    offered.push(option);
                    least = least.min(worth);
                    most = most.max(worth);
                }
                all.push(Sighting {
                    kind: at,
                    offered,
                    taken: kind.option_of(position, play),
                    stake: (most - least).into(),
                });
            }
            Ok(play)
        })?;
        Ok(all)
    }

    /// One deal, with `one` in each seat in turn among `others`: its mean share of the win, and an
    /// equal share of the games that were won.
    pub fn deal(&self, one: Policy, others: Policy, game: u64) -> Result<[f64; 2]> {
        let players = self.house.ruleset().players as f64;
        let mut sums = [0.0; 2];
        for own in self.house.ruleset().seats() {
            let shares = self.play(game, |seat, state, seed| {
                self.decide(if seat == own { one } else { others }, state, seed)
            })?;
            sums[0] += f64::from(shares[own.index()]) / players;
            sums[1] += f64::from(shares.iter().sum::<f32>().round()) / players / players;
        }
        Ok(sums)
    }

    fn decide(&self, policy: Policy, state: &State<H::Storage>, seed: u64) -> Result<Move> {
        let house = &self.house;
        let position = &state.position;
        let offered =
            |kind: &Kind, option: usize| position.unlist(house.ruleset(), kind.options[option].1);
        match policy {
            Policy::Random => Bot::Random.decide(house, state, seed),
            Policy::Shrewd => {
                Bot::Shrewd(Shrewd::new(&house.ruleset().edition)).decide(house, state, seed)
            }
            Policy::Constant(all) => {
                let wanted = all
                    .iter()
                    .filter(|(kind, _)| kind.is_at(position))
                    .filter_map(|&(kind, it)| offered(kind, it));
                // Using an action comes before leaving another unused.
                wanted
                    .min_by_key(|&play| play == Move::Pass)
                    .map_or_else(|| Bot::Buyer.decide(house, state, seed), Ok)
            }
            Policy::Always(kind, option) if kind.is_at(position) => match offered(kind, option) {
                Some(Move::Pass) if kind.is_action => self.without(kind, state, seed),
                Some(play) => Ok(play),
                None => self.expert.decide(house, state, seed),
            },
            Policy::Advised(kind) if kind.is_at(position) => match (kind.choice, position.ask()) {
                (Some(action), _) if kind.is_action => {
                    let advice = house
                        .advice(action, state.view())?
                        .map(|option| Move::Answer(action, option));
                    advice
                        .filter(|&it| position.is_legal(house.ruleset(), it))
                        .map_or_else(|| self.without(kind, state, seed), Ok)
                }
                (_, Some(ask)) => advised(house, ask.question, state.view()),
                _ => self.expert.decide(house, state, seed),
            },
            _ => self.expert.decide(house, state, seed),
        }
    }

    /// The expert's move, were this action not open.
    fn without(&self, action: &Kind, state: &State<H::Storage>, seed: u64) -> Result<Move> {
        let own = self.expert.decide(&self.house, state, seed)?;
        if !action.owns(own) {
            return Ok(own);
        }
        let mut best = (Move::Pass, f32::MIN);
        for play in state
            .position
            .legal_decisions()
            .filter(|&play| !action.owns(play))
        {
            let worth = self.worth(state, play, seed)?;
            if worth > best.1 {
                best = (play, worth);
            }
        }
        Ok(best.0)
    }
}
