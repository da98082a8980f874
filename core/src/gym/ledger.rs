//! What each seat paid, got, bought and lost in one step, for rewards of a user's own.

use crate::internal::engine::{Cause, Ending, Event, Listener, Offer, Position};
use crate::internal::nouns::{Euro, Id, ObjectId, Party, Seat, Set};
use crate::internal::words::Word;

/// The seats' accounts, and then the bank's.
const ACCOUNTS: usize = Party::Bank as usize + 1;

/// It covers the moves that a step's reward does, so after a reset it is empty.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Ledger {
    paid: [Euro; ACCOUNTS],
    got: [Euro; ACCOUNTS],
    bought: [Set<ObjectId>; Seat::LIMIT],
    lost: [Set<ObjectId>; Seat::LIMIT],
    /// An event names only an object's new owner, so the old one is looked up here.
    holdings: [Set<ObjectId>; Seat::LIMIT],
    /// The seat of the setup's first player, in the game that the step was in.
    pub first_seat: Seat,
    /// It is set if the step ended the episode.
    pub ending: Option<EpisodeEnding>,
    pub winners: Set<Seat>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EpisodeEnding {
    Game(Ending),
    /// The learners are bankrupt, and the others would play on.
    Bankrupt,
    /// It was truncated by `max_steps`.
    Steps,
}

impl EpisodeEnding {
    pub fn all() -> impl Iterator<Item = Self> {
        let of_games = Ending::ALL.iter().copied().map(Self::Game);
        of_games.chain([Self::Bankrupt, Self::Steps])
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Game(ending) => ending.name(),
            Self::Bankrupt => "bankrupt",
            Self::Steps => "steps",
        }
    }
}

impl Ledger {
    /// An empty ledger for a step that begins at `position`.
    #[inline]
    pub(super) fn new(position: &Position, first_seat: Seat) -> Self {
        Self {
            holdings: std::array::from_fn(|seat| position.holdings(Seat::at(seat))),
            first_seat,
            ..Self::default()
        }
    }

    pub fn paid(&self, seat: Seat) -> Euro {
        self.paid[seat.index()]
    }

    pub fn got(&self, seat: Seat) -> Euro {
        self.got[seat.index()]
    }

    /// The objects that came to `seat`: from the bank, at an auction or in a trade.
    pub fn bought(&self, seat: Seat) -> Set<ObjectId> {
        self.bought[seat.index()]
    }

    /// The objects that left `seat`: sold, traded or taken.
    pub fn lost(&self, seat: Seat) -> Set<ObjectId> {
        self.lost[seat.index()]
    }

    fn hand_over(&mut self, object: ObjectId, owner: Option<Seat>) {
        for (holdings, lost) in self.holdings.iter_mut().zip(&mut self.lost) {
            if holdings.contains(object) {
                holdings.remove(object);
                lost.insert(object);
            }
        }
        if let Some(owner) = owner {
            self.holdings[owner.index()].insert(object);
            self.bought[owner.index()].insert(object);
        }
    }
}

impl Listener for Ledger {
    #[inline(always)]
    fn on_transfer(&mut self, from: Party, to: Party, amount: Euro, _: Cause) {
        let forwards = amount.max(Euro::ZERO);
        let backwards = forwards - amount;
        add(&mut self.paid[from as usize], forwards);
        add(&mut self.got[to as usize], forwards);
        add(&mut self.paid[to as usize], backwards);
        add(&mut self.got[from as usize], backwards);
    }

    #[inline(always)]
    fn on_event(&mut self, event: Event) {
        match event {
            Event::Bought(Offer { seat, object, .. }) => self.hand_over(object, Some(seat)),
            Event::Sold(Offer { object, .. }) => self.hand_over(object, None),
            Event::Handed { object, owner } => self.hand_over(object, owner),
            _ => {}
        }
    }
}

/// Cash has a limit, but rules may move it to and fro any number of times.
#[inline(always)]
fn add(total: &mut Euro, amount: Euro) {
    total.0 = total.0.saturating_add(amount.0);
}
