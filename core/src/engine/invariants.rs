//! What is true of every position between two moves, whatever the edition and the rules.

use super::{Ending, Position, Ruleset, Step};
use crate::internal::nouns::{Euro, Id};

impl Position {
    /// Names the first invariant that is broken.
    pub fn verify(&self, ruleset: &Ruleset) -> Result<(), &'static str> {
        let ensure = |holds: bool, broken| if holds { Ok(()) } else { Err(broken) };
        let edition = &ruleset.edition;
        ensure(
            self.accounts.iter().copied().sum::<Euro>() == Euro::ZERO,
            "money is not conserved",
        )?;
        ensure(
            (1..=self.last_round()).contains(&self.round()),
            "the round is out of range",
        )?;
        for seat in ruleset.seats() {
            let empty_handed = self.cash(seat) == Euro::ZERO
                && self.holdings(seat).is_empty()
                && self.kept_cards(edition, seat).next().is_none();
            ensure(self.cash(seat) >= Euro::ZERO, "cash is negative")?;
            ensure(
                self.is_in(seat) || empty_handed,
                "a bankrupt player holds something",
            )?;
            ensure(
                self.square(seat).index() < edition.board.len(),
                "a pawn is off the board",
            )?;
            ensure(
                self.eurobank(seat) < edition.eurobank.len().max(1),
                "a pawn is off the Eurobank track",
            )?;
        }
        for (id, object) in edition.objects() {
            let agreed =
                |seat| self.holdings(seat).contains(id) == (self.owner(object) == Some(seat));
            let highest = if self.owner(object).is_some() {
                object.levels.len()
            } else {
                0
            };
            ensure(
                ruleset.seats().all(agreed),
                "an object's owner does not hold it",
            )?;
            ensure(
                usize::from(self.level(object)) <= highest,
                "an object has a level that it cannot have",
            )?;
        }
        ensure(
            ruleset.judges() || self.winners.iter().all(|seat| self.is_in(seat)),
            "a bankrupt player won",
        )?;
        match self.step {
            Step::Over(ending) => {
                ensure(
                    self.winners.is_empty() == (ending == Ending::Cap),
                    "the winners do not fit the ending",
                )?;
                ensure(
                    (self.still_in.len() == 1) == (ending == Ending::LastStanding),
                    "the ending is of the wrong kind",
                )
            }
            step => {
                ensure(self.still_in.len() > 1, "the game goes on with one player")?;
                // R12 holds neither for an argument, nor where it would give a secret away.
                let may_have_one =
                    self.terms.draft.is_some() || self.terms.private_options.is_some();
                let fewest_moves = if may_have_one { 1 } else { 2 };
                ensure(
                    step.is_chance() || self.legal_decisions().count() >= fewest_moves,
                    "a decision has too few moves",
                )?;
                ensure(
                    step.decider().is_none_or(|seat| self.is_in(seat)),
                    "a bankrupt player is asked",
                )
            }
        }
    }
}
