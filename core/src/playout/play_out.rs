//! The loop that plays a game, for batches, rollouts, checks and training.

use super::Observer;
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{HouseRules, Move, Step};
use crate::internal::nouns::Seat;

/// Plays `run` until the game ends or `observer` stops it. `decide` gives each player's moves.
#[inline]
pub(crate) fn play_out<H: HouseRules>(
    house: &H,
    run: &mut Run<H::Storage>,
    mut decide: impl FnMut(&Run<H::Storage>, Seat) -> Result<Move>,
    observer: &mut impl Observer<H>,
) -> Result<()> {
    while let Some(seat) = play_chance(house, run, observer)? {
        let play = decide(run, seat)?;
        observer.before_move(house, run, play)?;
        run.decide(house, play, &mut observer.listener())?;
    }
    Ok(())
}

/// Plays dice and cards up to the next decision, and returns the seat that must make it. Returns
/// `None` if the game ends first, or if `observer` stops it.
///
/// The gym calls this half of [`play_out`] by itself, since it must pause at a decision.
#[inline]
pub(crate) fn play_chance<H: HouseRules>(
    house: &H,
    run: &mut Run<H::Storage>,
    observer: &mut impl Observer<H>,
) -> Result<Option<Seat>> {
    let ruleset = house.ruleset();
    while observer.on_position(house, run)?.is_continue() {
        // Most moves are throws, so they have a path of their own, which is inlined here.
        if let Step::Dice(seat) = *run.position().step() {
            let (big, small) = run.streams.throw(ruleset);
            observer.before_move(house, run, Move::Throw(big, small))?;
            run.turns += 1;
            run.state
                .throw(house, seat, big, small, &mut observer.listener())?;
        } else if let Some(drawn) = run.streams.draw(ruleset, &run.state.position) {
            observer.before_move(house, run, drawn)?;
            run.state.play(house, drawn, &mut observer.listener())?;
        } else {
            return Ok(run.position().step().decider());
        }
    }
    Ok(None)
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::internal::edition::Edition;
    use crate::internal::engine::{NoEvents, Plain, Position, Ruleset};
    use crate::internal::heuristics::buyer_move;
    use crate::internal::playout::{NoObserver, StopWhen};

    struct MoveCounter(u64);

    impl<H: HouseRules> Observer<H> for MoveCounter {
        fn before_move(&mut self, house: &H, run: &Run<H::Storage>, play: Move) -> Result<()> {
            assert!(run.position().is_legal(house.ruleset(), play));
            self.0 += 1;
            Ok(())
        }
    }

    fn play(observer: &mut impl Observer<Plain>) -> Run<<Plain as HouseRules>::Storage> {
        let edition = Edition::load("standard", &[]).unwrap();
        let house = Plain(Arc::new(Ruleset::new(edition, 2, Some(10)).unwrap()));
        let mut run = Run::new(&house, 1, 0, &mut NoEvents).unwrap();
        let decide = |run: &Run<_>, _| buyer_move(&house, run.state.view());
        play_out(&house, &mut run, decide, observer).unwrap();
        run
    }

    #[test]
    fn an_observer_sees_every_move_and_changes_nothing() {
        let mut counter = MoveCounter(0);
        let observed = play(&mut counter);
        assert!(counter.0 > observed.turns + observed.decisions);
        assert_eq!(observed.position(), play(&mut NoObserver).position());
    }

    #[test]
    fn either_of_two_observers_can_stop_the_game() {
        let mut stop = StopWhen(|position: &Position| position.round() == 3);
        let run = play(&mut (&mut MoveCounter(0), &mut stop));
        assert_eq!((run.position().round(), run.position().ending()), (3, None));
    }
}
