//! `search`: tries each move on copies of the state, through the one engine, with dice of its own.
//!
//! Every candidate meets the same dice, so most of the luck cancels in their difference. `shrewd`
//! plays on for everyone. The playouts stop after a few rounds and are scored by a guess, because
//! the luck of a whole game would drown what one move changes.

use std::time::Instant;

use super::Shrewd;
use super::simple::supposed;
use crate::chance::{Run, Stream, Streams};
use crate::edition::Edition;
use crate::engine::{HouseRules, Move, NoEvents, Position, State};
use crate::nouns::{Euro, Id, Seat, Set};
use crate::{Result, interrupt};

/// Rounds that a playout lasts.
const HORIZON: u32 = 12;
/// Rounds of entry fees that count towards a player's strength when a playout is scored.
const FEE_ROUNDS: u32 = 24;
/// Standard errors by which a move must beat `shrewd`'s to replace it.
const DOUBT: f64 = 1.0;
/// Standard errors by which a move is clearly better or worse, so that more playouts would be
/// wasted.
const CLEAR: f64 = 2.5;
/// Playouts between two looks at the results.
const STRIDE: u32 = 24;

/// The rules, and the state to look ahead from.
type Now<'a, H> = (&'a H, &'a State<<H as HouseRules>::Storage>);

#[derive(Clone, Copy)]
pub(crate) struct Search {
    /// The most playouts for each candidate move.
    effort: u32,
    policy: Shrewd,
}

/// A move's chance of winning, from whole games played out.
#[derive(Clone, Copy, Debug)]
pub struct Prospect {
    pub play: Move,
    /// A shared win counts as a fraction.
    pub wins: f64,
    pub games: u32,
}

/// How much better than `shrewd`'s move another has done.
struct Lead {
    play: Move,
    sum: f64,
    squares: f64,
}

impl Lead {
    /// The total lead less so many standard errors.
    fn less(&self, errors: f64, playouts: u32) -> f64 {
        self.sum
            - errors
                * (self.squares - self.sum * self.sum / f64::from(playouts))
                    .max(0.0)
                    .sqrt()
    }
}

impl Search {
    pub const DEFAULT_EFFORT: u32 = 200;

    pub fn new(edition: &Edition, effort: u32) -> Self {
        Self {
            effort,
            policy: Shrewd::new(edition),
        }
    }

    #[inline(never)]
    pub fn decide<H: HouseRules>(
        &self,
        house: &H,
        state: &State<H::Storage>,
        bot_seed: u64,
    ) -> Result<Move> {
        let habit = self.policy.decide(house, state.view())?;
        let others = state
            .position
            .legal_decisions()
            .filter(|&play| play != habit);
        let mut leads: Vec<Lead> = others
            .map(|play| Lead {
                play,
                sum: 0.0,
                squares: 0.0,
            })
            .collect();
        let last_round = state.position.round() + HORIZON;
        let mut played = 0;
        while played < self.effort {
            let streams = Streams::new(bot_seed, played.into());
            let usual = self.play_out((house, state), habit, &streams, last_round)?;
            for lead in &mut leads {
                let gain = self.play_out((house, state), lead.play, &streams, last_round)? - usual;
                lead.sum = lead.sum + gain;
                lead.squares = lead.squares + gain * gain;
            }
            played += 1;
            if played.is_multiple_of(STRIDE) {
                interrupt::poll()?;
                leads.retain(|lead| lead.less(-CLEAR, played) > 0.0);
                if leads.len() <= 1 && leads.iter().all(|lead| lead.less(CLEAR, played) > 0.0) {
                    break;
                }
            }
        }
        let assured = leads
            .iter()
            .map(|lead| (lead.play, lead.less(DOUBT, played)))
            .filter(|&(_, lead)| lead > 0.0);
        Ok(assured
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .map_or(habit, |(play, _)| play))
    }

    /// Plays whole games after each legal move, until the effort is spent or the deadline is past.
    pub fn prospects<H: HouseRules>(
        &self,
        from: Now<H>,
        bot_seed: u64,
        deadline: Instant,
    ) -> Result<Vec<Prospect>> {
        let mut prospects =
            Vec::from_iter(from.1.position.legal_decisions().map(|play| Prospect {
                play,
                wins: 0.0,
                games: 0,
            }));
        for playout in 0..self.effort {
            let streams = Streams::new(bot_seed, playout.into());
            for prospect in &mut prospects {
                prospect.wins += self.play_out(from, prospect.play, &streams, u32::MAX)?;
                prospect.games += 1;
            }
            interrupt::poll()?;
            if Instant::now() >= deadline {
                break;
            }
        }
        Ok(prospects)
    }

    /// Each seat's share of the wins in whole games from here, and how many were played, as in
    /// [`Search::prospects`].
    pub fn wins<H: HouseRules>(
        &self,
        from: Now<H>,
        viewer: Option<Seat>,
        deadline: Instant,
    ) -> Result<(Vec<f64>, u32)> {
        let (house, state) = from;
        let mut games = 0;
        let mut wins = vec![0.0; house.ruleset().players];
        while games == 0 || games < self.effort && Instant::now() < deadline {
            let streams = Streams::new(0, games.into());
            let mut secrets = Stream::new(streams.bot_seed(0));
            let mut run = Run::resume(
                state.as_seen_by(house.ruleset(), viewer, |count| Some(secrets.below(count))),
                streams,
            );
            while run.roll_on(house, &mut NoEvents, |_| false)?.is_some() {
                run.decide(
                    house,
                    self.policy.decide(house, run.state.view())?,
                    &mut NoEvents,
                )?;
            }
            let winners = run.position().winners();
            winners
                .iter()
                .for_each(|seat| wins[seat.index()] += 1.0 / winners.len() as f64);
            games += 1;
            interrupt::poll()?;
        }
        Ok((wins, games))
    }

    /// The deciding player's share of the win after `first`.
    fn play_out<H: HouseRules>(
        &self,
        (house, state): Now<H>,
        first: Move,
        streams: &Streams,
        last: u32,
    ) -> Result<f64> {
        let me = state.position.step().decider().unwrap_or_default();
        let state = supposed(house, state, streams.bot_seed(0));
        let mut run = Run::resume(state, streams.clone());
        let judged = H::ANY && house.ruleset().judges();
        let is_lost = |at: &Position| !judged && !at.is_in(me);
        run.decide(house, first, &mut NoEvents)?;
        while run
            .roll_on(house, &mut NoEvents, |at| at.round() > last || is_lost(at))?
            .is_some()
        {
            run.decide(
                house,
                self.policy.decide(house, run.state.view())?,
                &mut NoEvents,
            )?;
        }
        let position = run.position();
        let winners = run.position().winners();
        Ok(match position.ending() {
            _ if is_lost(position) => 0.0,
            // Where a rule names the winners, each of them has won.
            Some(_) => {
                f64::from(winners.contains(me))
                    / if judged {
                        1.0
                    } else {
                        winners.len().max(1) as f64
                    }
            }
            None => guess(house, &run.state, me)?,
        })
    }
}

/// A guess at the chance of winning: each player's worth and fees to come, squared, as a share.
/// It counts each player whose win a rule would share with `me`.
fn guess<H: HouseRules>(house: &H, state: &State<H::Storage>, me: Seat) -> Result<f64> {
    let edition = &house.ruleset().edition;
    let position = &state.position;
    let rounds = FEE_ROUNDS.min(position.last_round() - position.round());
    let visits = f64::from(rounds) * position.still_in().len() as f64 / edition.board.len() as f64;
    let mut weights = [0.0; Seat::LIMIT];
    for seat in position.still_in().iter() {
        let fees: Euro = position
            .holdings(seat)
            .iter()
            .map(|object| position.fee(&edition[object]))
            .sum();
        let strength =
            (state.view().worth(house, seat)?.0 as f64 + visits * fees.0 as f64).max(1.0);
        weights[seat.index()] = strength * strength;
    }
    let mut mine = 0.0;
    for seat in position.still_in().iter() {
        let sharers = match state.view().sharers(house, seat) {
            Err(error) if error.fault() == crate::Fault::Script => Set::only(seat),
            sharers => sharers?,
        };
        mine += if sharers.contains(me) {
            weights[seat.index()]
        } else {
            0.0
        };
    }
    Ok(mine / weights.iter().sum::<f64>())
}
