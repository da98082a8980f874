//! What is in force, after all house rules, as far as one seat or the whole table may know it.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::{Game, Player};
use crate::Result;
use crate::engine::{Caption, RuleStorage, State, Text, or_plain};
use crate::nouns::{Euro, Id, ObjectId, Seat, Square};

/// A game with all that the viewer cannot know taken out, so that nothing shown depends on it.
pub struct Shown<'a> {
    pub game: &'a Game,
    pub viewer: Option<Seat>,
    pub(super) state: State<RuleStorage>,
}

/// An object's terms.
#[non_exhaustive]
pub struct Deed {
    pub price: Euro,
    pub fee: Euro,
    pub labels: Vec<Text>,
}

impl Game {
    pub fn shown_to(&self, viewer: Option<Seat>) -> Shown<'_> {
        Shown {
            game: self,
            viewer,
            state: self.run.state.as_seen_by(self.ruleset(), viewer, |_| None),
        }
    }

    /// To whoever watches the screen.
    pub fn shown(&self) -> Shown<'_> {
        self.shown_to(self.viewer())
    }

    /// A copy in which `seat` is the one person at the table, so that all is shown as they may see
    /// it.
    pub fn for_viewer(&self, seat: Seat) -> Self {
        let players = self.ruleset().seats().map(|it| {
            if it == seat {
                Player::Human
            } else {
                Player::Policy
            }
        });
        self.with_seats(players.collect())
    }

    /// The one person at the table, if there is just one.
    pub fn viewer(&self) -> Option<Seat> {
        let mut people = self
            .ruleset()
            .seats()
            .filter(|seat| matches!(self.setup().players()[seat.index()], Player::Human));
        people.next().filter(|_| people.next().is_none())
    }

    /// The score of S13, as the house rules count it.
    pub fn worth(&self, seat: Seat) -> Result<Euro> {
        self.view().worth(&*self.rulebook.vm()?, seat)
    }

    /// The English in which a house rule puts the pending question, if it has any.
    pub fn prompt(&self) -> Result<Option<String>> {
        Ok(self
            .shown_to(self.position().step().seat())
            .prompt()?
            .map(|text| text.english(&self.ruleset().edition)))
    }

    /// A number that two games share only if all that is to come is the same in both, but for the
    /// dice.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> u64 {
        fingerprint(&self.run.state)
    }
}

fn fingerprint(state: &State<RuleStorage>) -> u64 {
    BuildHasherDefault::<DefaultHasher>::new().hash_one((
        state.position,
        state.view().vars,
        state.storage.waiting(),
    ))
}

impl Shown<'_> {
    pub fn worth(&self, seat: Seat) -> Result<Euro> {
        let ruleset = self.game.ruleset();
        let worth = self.state.view().worth(&*self.game.rulebook.vm()?, seat);
        if ruleset.hides() {
            or_plain(
                worth,
                self.state.position.plain_worth(&ruleset.edition, seat),
            )
        } else {
            worth
        }
    }

    /// The price to whoever is to move, and the fee that they would pay. If the object is theirs or
    /// free, the fee is the most that another would pay them.
    pub fn deed(&self, object: ObjectId) -> Result<Deed> {
        let position = &self.state.position;
        self.deed_for(
            position
                .step()
                .seat()
                .or(position.still_in().iter().next())
                .unwrap_or_default(),
            object,
        )
    }

    /// The same for any player.
    pub fn deed_for(&self, seat: Seat, object: ObjectId) -> Result<Deed> {
        let vm = self.game.rulebook.vm()?;
        let view = self.state.view();
        Ok(Deed {
            price: view.price_in_force(&*vm, seat, object)?,
            fee: view.fee_in_force(&*vm, seat, object)?,
            labels: vm.hooks.captions(Caption::Label(object), view)?,
        })
    }

    /// What `seat` would pay on a square whose printed toll is `printed`.
    pub fn toll_for(&self, seat: Seat, square: Square, printed: Euro) -> Result<Euro> {
        self.state
            .view()
            .toll_in_force(&*self.game.rulebook.vm()?, seat, square, printed)
    }

    /// The fee in force once the object that the mover may invest in has its next level.
    pub fn next_fee(&self, object: ObjectId) -> Result<Euro> {
        let mut state = self.state.clone();
        state
            .position
            .raise_level(&self.game.ruleset().edition[object]);
        Ok(Self { state, ..*self }.deed(object)?.fee)
    }

    pub fn statuses(&self, seat: Seat) -> Result<Vec<Text>> {
        self.game
            .rulebook
            .vm()?
            .hooks
            .captions(Caption::Status(seat), self.state.view())
    }

    /// The words in which a house rule puts the pending question, if it has any.
    pub fn prompt(&self) -> Result<Option<Text>> {
        self.game.rulebook.vm()?.hooks.prompt(self.state.view())
    }

    /// The name of each secret, and the number that `seat` holds if the viewer may know it.
    pub fn secrets(&self, seat: Seat) -> impl Iterator<Item = (&str, Option<u8>)> {
        let ruleset = self.game.ruleset();
        let view = self.state.view();
        ruleset.secrets.iter().map(move |&secret| {
            (
                &*ruleset[secret.die].name,
                view.secret(secret, seat, self.viewer),
            )
        })
    }

    #[doc(hidden)]
    pub fn fingerprint(&self) -> u64 {
        fingerprint(&self.state)
    }
}
