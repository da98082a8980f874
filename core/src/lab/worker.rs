//! A thread's own house rules and bots, playing one whole game after another.

use super::detail::Detail;
use super::story::Story;
use super::{Batch, Outcome};
use crate::bots::Bot;
use crate::chance::Run;
use crate::engine::{HouseRules, NoEvents, Plain};
use crate::game::Setup;
use crate::lua::{FromRulebook, Vm};
use crate::nouns::{Id, Seat};
use crate::{Error, Result};

pub(super) trait Worker: Send {
    fn play(&mut self, number: u64) -> Result<Outcome>;
    fn detail(&self) -> Option<Detail>;
}

pub(super) fn open_worker(setup: &Setup, batch: &Batch) -> Result<Box<dyn Worker>> {
    let (rulebook, batch, setup) = (&*setup.rulebook, *batch, setup.clone());
    let bots = setup.players.iter().map(|player| player.need_bot(rulebook)).collect::<Result<_>>()?;
    let detail = batch.detail.then(|| Detail::new(&rulebook.ruleset));
    Ok(match rulebook.scripts.is_empty() {
        true => Box::new(Seated {
            house: Plain::open(rulebook)?,
            run: Run::blank(&rulebook.ruleset),
            bots,
            setup,
            batch,
            detail,
        }),
        false => Box::new(Seated {
            house: Vm::open(rulebook)?,
            run: Run::blank(&rulebook.ruleset),
            bots,
            setup,
            batch,
            detail,
        }),
    })
}

struct Seated<H: HouseRules> {
    house: H,
    run: Run<H::Storage>,
    bots: Vec<Bot>,
    setup: Setup,
    batch: Batch,
    detail: Option<Detail>,
}

/// The bot in each seat.
type Seats<'a> = [&'a Bot; Seat::LIMIT];

impl<H: HouseRules> Worker for Seated<H> {
    fn play(&mut self, number: u64) -> Result<Outcome> {
        let (seed, count) = (self.batch.seed, self.bots.len());
        let shift = self.batch.shift(number, count);
        let player_in = |seat: Seat| (seat.index() + count - shift) % count;
        let seats = std::array::from_fn(|seat| &self.bots[player_in(Seat::at(seat))]);
        let outcome = match &mut self.detail {
            None => play_quietly(&self.house, &mut self.run, seats, seed, number),
            Some(detail) => play_in_detail(&self.house, seats, seed, number, detail),
        };
        let outcome = outcome.map_err(|error| with_replay(error, &self.setup, seed, number, shift))?;
        Ok(Outcome { shift, ..outcome.seated(player_in) })
    }

    fn detail(&self) -> Option<Detail> {
        self.detail.clone()
    }
}

pub(super) fn with_replay(error: Error, setup: &Setup, seed: u64, number: u64, shift: usize) -> Error {
    error.noting(format!("seed {seed}, game {number}; replay it with: {}", setup.command(seed, number, shift)))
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
        let play = seats[seat.index()].decide(house, &run.state, run.bot_seed())?;
        run.decide(house, play, &mut NoEvents)?;
    }
    Ok(Outcome::of(number, run))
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
            let play = seats[seat.index()].decide(house, &run.state, run.bot_seed())?;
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
    Ok(Outcome { plot: Some(story.plot(run.position())), ..Outcome::of(number, &run) })
}
