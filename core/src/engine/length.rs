//! An upper bound on a game's length, for a library that needs one.

use super::house::dispatch::MAX_ADDED_MOVES;
use super::rules::MAX_LANDINGS;
use super::{MAX_ARGUMENTS, MAX_USES, Position, Ruleset};
use crate::internal::nouns::{Id, ObjectId, Seat};

/// In a round of the plain game, each player may sell every object at each landing. The rest is
/// room for their offers.
const MAX_PLAIN_MOVES: u64 = 1100;

impl Ruleset {
    /// No game under these rules has more decisions.
    #[doc(hidden)]
    pub fn max_decisions(&self) -> u64 {
        let rounds = u64::from(Position::new(self).last_round());
        if self.rules.is_empty() {
            return rounds * MAX_PLAIN_MOVES;
        }
        // A rule may move every pawn in a turn. Each landing may offer an object, which may later
        // be sold.
        let landings = Seat::LIMIT as u64 * u64::from(MAX_LANDINGS);
        // An action's argument may be a set, which takes a move for each object and one to close it.
        let arguments = if self.argument_specs.is_empty() {
            0
        } else {
            MAX_ARGUMENTS
        };
        let per_use = (1 + arguments * (ObjectId::LIMIT + 1)) as u64;
        let per_turn = u64::from(MAX_USES) * per_use + 1 + 2 * landings;
        // Of the moves that rules may add to a round, an extra turn brings the most decisions. The
        // hooks between two rounds count as one more turn.
        let turns = Seat::LIMIT as u64 + u64::from(MAX_ADDED_MOVES) + 1;
        let per_round = turns * per_turn + ObjectId::LIMIT as u64;
        // Setting the game up counts as a round.
        (rounds + 1) * per_round
    }
}
