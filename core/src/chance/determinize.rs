//! Determinization: replacing what a seat cannot know with a random guess.

use super::Stream;
use crate::internal::engine::{HouseRules, Ruleset, State, Storage};
use crate::internal::nouns::Seat;

/// A copy of `state` in which all that `viewer` cannot know is drawn from `stream`.
pub(crate) fn determinize<S: Storage>(
    ruleset: &Ruleset,
    state: &State<S>,
    viewer: Option<Seat>,
    mut stream: Stream,
) -> State<S> {
    state.as_seen_by(ruleset, viewer, |count| Some(stream.below(count)))
}

/// [`determinize`] for the player who is to move. `seed` is the seed of their decision.
pub(crate) fn determinize_for_mover<H: HouseRules>(
    house: &H,
    state: &State<H::Storage>,
    seed: u64,
) -> State<H::Storage> {
    if !house.hides() {
        return state.clone();
    }
    // The seed is inverted, because a bot may draw from the seed's own stream too.
    let stream = Stream::new(!seed);
    determinize(house.ruleset(), state, state.position.step().seat(), stream)
}
