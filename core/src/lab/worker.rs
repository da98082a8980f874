//! A thread's own house rules and bots, playing one whole game after another.

use std::sync::Arc;

use super::detail::Detail;
use super::story::Story;
use super::{Batch, Outcome};
use crate::bots::{Bot, Chances, Expert, Playing};
use crate::chance::Run;
use crate::engine::{HouseRules, Move, NoEvents, Plain, Step};
use crate::game::Setup;
use crate::gym::Played;
use crate::lua::{FromLuaRules, Vm};
use crate::nouns::{Id, Seat};
use crate::{Error, Result, interrupt};

pub(super) trait Worker: Send {
    /// A game that has been `played` already is only gone through again, for its detail and its
    /// luck.
    fn play(&mut self, number: u64, played: Option<&Played>) -> Result<Outcome>;
    fn detail(&self) -> Option<Detail>;
}

/// What a table may have beyond its batch.
#[derive(Clone, Default)]
pub(super) struct Extras {
    /// How many seats on the players sit in every game.
    pub shift: Option<usize>,
    /// Otherwise, to draw the first player's seat for each game, as an environment does.
    pub draws_seat: bool,
    /// To measure luck by.
    pub expert: Option<Arc<Expert>>,
}

impl Extras {
    /// None where the seat is drawn.
    pub fn shift(&self, batch: &Batch, number: u64, players: usize) -> Option<usize> {
        self.shift
            .or((!self.draws_seat).then(|| batch.shift(number, players)))
    }
}

pub(super) fn open_worker(
    setup: &Setup,
    batch: &Batch,
    extras: &Extras,
) -> Result<Box<dyn Worker>> {
    Ok(match setup.rulebook.scripts.is_empty() {
        true => Box::new(Seated::<Plain>::new(setup, batch, extras)?),
        false => Box::new(Seated::<Vm>::new(setup, batch, extras)?),
    })
}

struct Seated<H: HouseRules> {
    house: H,
    run: Run<H::Storage>,
    bots: Vec<Bot>,
    setup: Setup,
    batch: Batch,
    detail: Option<Detail>,
    extras: Extras,
    judge: Option<Playing>,
}

impl<H: FromLuaRules> Seated<H> {
    fn new(setup: &Setup, batch: &Batch, extras: &Extras) -> Result<Self> {
        let rulebook = &setup.rulebook;
        let ruleset = &setup.rulebook.ruleset;
        Ok(Self {
            bots: setup
                .players
                .iter()
                .map(|player| player.need_bot(rulebook))
                .collect::<Result<_>>()?,
            house: H::open(rulebook)?,
            run: Run::blank(ruleset),
            setup: setup.clone(),
            batch: *batch,
            detail: batch.detail.then(|| Detail::new(ruleset)),
            extras: extras.clone(),
            judge: extras
                .expert
                .clone()
                .map(|expert| Playing::new(expert, ruleset)),
        })
    }
}

/// Who decides.
#[derive(Clone, Copy)]
enum Seats<'a> {
    Bots([&'a Bot; Seat::LIMIT]),
    Told(&'a [Move]),
}

impl Seats<'_> {
    #[inline(always)]
    fn decide<H: HouseRules>(&self, house: &H, run: &Run<H::Storage>, seat: Seat) -> Result<Move> {
        match self {
            Self::Bots(bots) => bots[seat.index()].decide(house, &run.state, run.bot_seed()),
            Self::Told(decisions) => Ok(decisions[run.decisions as usize]),
        }
    }
}

impl<H: HouseRules> Worker for Seated<H> {
    fn play(&mut self, number: u64, played: Option<&Played>) -> Result<Outcome> {
        let seed = self.batch.seed;
        let count = self.bots.len();
        let shift = self.extras.shift(&self.batch, number, count).unwrap_or(0);
        let player_in = |seat: Seat| {
            played.map_or((seat.index() + count - shift) % count, |played| {
                played.players[seat.index()]
            })
        };
        let bots = || {
            Seats::Bots(std::array::from_fn(|seat| {
                &self.bots[player_in(Seat::at(seat))]
            }))
        };
        let seats = played.map_or_else(bots, |played| Seats::Told(&played.decisions));
        let outcome = match (&mut self.detail, &self.judge, played) {
            (None, None, Some(played)) => Ok(Outcome::of(number, &played.end)),
            (None, None, None) => play_quietly(&self.house, &mut self.run, seats, seed, number),
            (Some(detail), None, _) => play_in_detail(&self.house, seats, seed, number, detail),
            (None, Some(judge), _) => play_for_luck(&self.house, seats, seed, number, judge),
            (Some(detail), Some(judge), _) => {
                play_for_luck(&self.house, seats, seed, number, judge).and_then(
                    |Outcome { luck, .. }| {
                        Ok(Outcome {
                            luck,
                            ..play_in_detail(&self.house, seats, seed, number, detail)?
                        })
                    },
                )
            }
        };
        let outcome =
            outcome.map_err(|error| with_replay(error, &self.setup, seed, number, shift))?;
        Ok(Outcome {
            shift,
            ..outcome.seated(player_in)
        })
    }

    fn detail(&self) -> Option<Detail> {
        self.detail.clone()
    }
}

pub(super) fn with_replay(
    error: Error,
    setup: &Setup,
    seed: u64,
    number: u64,
    shift: usize,
) -> Error {
    error.noting(format!(
        "seed {seed}, game {number}; replay it with: {}",
        setup.command(seed, number, shift)
    ))
}

fn play_quietly<H: HouseRules>(
    house: &H,
    run: &mut Run<H::Storage>,
    seats: Seats,
    seed: u64,
    number: u64,
) -> Result<Outcome> {
    run.restart(house, seed, number)?;
    while let Some(seat) = run.roll_on(house, &mut NoEvents, |_| false)? {
        let play = seats.decide(house, run, seat)?;
        run.decide(house, play, &mut NoEvents)?;
    }
    Ok(Outcome::of(number, run))
}

/// The order of play is left out, since wins are counted by it, and so are secrets, which the
/// expert may not see.
fn play_for_luck<H: HouseRules>(
    house: &H,
    seats: Seats,
    seed: u64,
    number: u64,
    judge: &Playing,
) -> Result<Outcome> {
    let mut run = Run::new(house, seed, number, &mut NoEvents)?;
    let mut look = judge.look(house);
    let ruleset = house.ruleset();
    let mut luck = Chances::default();
    while let Some(seat) = run.position().step().seat() {
        let position = run.position();
        let drawn = run.streams.clone().draw(ruleset, run.position());
        let counts = !matches!(position.step(), Step::Order(_)) && !position.is_sealed(ruleset);
        for (outcome, odds) in position.odds(ruleset).into_iter().filter(|_| counts) {
            let surprise = f32::from(drawn == Some(outcome)) - odds as f32;
            let (chances, _) = look.weigh(&run.state, None, Some(outcome), 0)?;
            luck.iter_mut()
                .zip(chances)
                .for_each(|(luck, chance)| *luck += surprise * chance);
        }
        let play = drawn.map_or_else(|| seats.decide(house, &run, seat), Ok)?;
        run.play(house, play, &mut NoEvents)?;
        look.forget_plans();
        interrupt::poll()?;
    }
    Ok(Outcome {
        luck,
        ..Outcome::of(number, &run)
    })
}

fn play_in_detail<H: HouseRules>(
    house: &H,
    seats: Seats,
    seed: u64,
    number: u64,
    detail: &mut Detail,
) -> Result<Outcome> {
    let mut run = Run::new(house, seed, number, detail)?;
    let mut story = Story::default();
    while run.position().ending().is_none() {
        let round = story.rounds() + 1;
        if let Some(seat) = run.roll_on(house, detail, |position| position.round() > round)? {
            let play = seats.decide(house, &run, seat)?;
            run.decide(house, play, detail)?;
        }
        if run.position().round() > round {
            let mut worths = [None; Seat::LIMIT];
            for seat in run.position().still_in().iter() {
                worths[seat.index()] = Some(run.state.view().worth(house, seat)?.0);
            }
            for ended in round..run.position().round() {
                story.end_round(worths);
                detail.end_round(ended, worths);
            }
        }
    }
    Ok(Outcome {
        plot: Some(story.plot(run.position())),
        ..Outcome::of(number, &run)
    })
}
