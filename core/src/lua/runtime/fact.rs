//! All that a script can read of a game and that can change, one number at a time.

use crate::internal::engine::{CardPlace, Ruleset, StateView};
use crate::internal::nouns::{CardId, DieId, Id, ObjectId, RuleDeckId, Seat};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Fact {
    Round,
    Current,
    Cash(Seat),
    Worth(Seat),
    Square(Seat),
    Eurobank(Seat),
    Skips(Seat),
    Bankrupt(Seat),
    Holdings(Seat),
    Next(Seat),
    Fee(ObjectId),
    Level(ObjectId),
    Owner(ObjectId),
    /// A variable, by its slot.
    Number(u8),
    Flag(u8),
    /// With its holder, as its own rule reads it.
    Secret(DieId, Seat),
    /// The same, if the player to move may know it.
    KnownSecret(DieId, Seat),
    /// How many copies of a rule's card a player holds, as its own rule reads it.
    Holds(CardId, Seat),
    /// The same, if the player to move may know it.
    KnownToHold(CardId, Seat),
    HandSize(RuleDeckId, Seat),
    /// How many copies of an edition's card a player keeps.
    Keeps(CardId, Seat),
}

/// What a fact's number is to a script.
pub enum Meaning {
    Nil,
    Number,
    Flag,
    /// By its index.
    Player,
    Square,
    /// A list, by a bit for each.
    Objects,
}

const NIL: i64 = -1;

impl Fact {
    #[inline(always)]
    pub fn value(self, ruleset: &Ruleset, view @ StateView { position, vars }: StateView) -> i64 {
        let edition = &ruleset.edition;
        let index = |seat: Option<Seat>| seat.map_or(NIL, |seat| seat.index() as i64);
        let secret = |die, holder, viewer| {
            ruleset
                .secret(die)
                .and_then(|secret| view.secret(secret, holder, viewer))
                .map_or(NIL, i64::from)
        };
        let copies_held = |card, holder, viewer| {
            let (deck, kind) = ruleset.rule_card(card)?;
            Some(i64::from(
                view.hand(&ruleset[deck], holder, viewer)?.of(kind),
            ))
        };
        match self {
            Self::Round => position.round().into(),
            Self::Current => index(position.current()),
            Self::Cash(seat) => position.cash(seat).0,
            Self::Worth(seat) => position.plain_worth(edition, seat).0,
            Self::Square(seat) => position.square(seat).index() as i64,
            Self::Eurobank(seat) => position.eurobank(seat) as i64,
            Self::Skips(seat) => position.skips(seat).into(),
            Self::Bankrupt(seat) => (!position.is_in(seat)).into(),
            Self::Holdings(seat) => position.holdings(seat).bits() as i64,
            Self::Next(seat) => index(Some(position.after(seat))),
            Self::Fee(object) => position.fee(&edition[object]).0,
            Self::Level(object) => position.level(&edition[object]).into(),
            Self::Owner(object) => index(position.owner(&edition[object])),
            Self::Number(slot) | Self::Flag(slot) => vars[usize::from(slot)],
            Self::Secret(die, holder) => secret(die, holder, Some(holder)),
            Self::KnownSecret(die, holder) => secret(die, holder, position.step().seat()),
            Self::Holds(card, holder) => copies_held(card, holder, Some(holder)).unwrap_or(NIL),
            Self::KnownToHold(card, holder) => {
                copies_held(card, holder, position.step().seat()).unwrap_or(NIL)
            }
            Self::HandSize(deck, seat) => ruleset[deck].size_of(vars, CardPlace::Hand(seat)) as i64,
            Self::Keeps(card, seat) => position.copies_kept(edition, seat, card) as i64,
        }
    }

    /// Whose secret or hidden card it tells of, if it does.
    #[inline]
    pub fn hidden_holder(self) -> Option<Seat> {
        match self {
            Self::Secret(_, holder) | Self::KnownSecret(_, holder) => Some(holder),
            Self::Holds(_, holder) | Self::KnownToHold(_, holder) => Some(holder),
            Self::Round | Self::Current | Self::Number(_) | Self::Flag(_) => None,
            Self::Cash(_) | Self::Worth(_) | Self::Square(_) | Self::Eurobank(_) => None,
            Self::Skips(_) | Self::Bankrupt(_) | Self::Holdings(_) | Self::Next(_) => None,
            Self::Fee(_) | Self::Level(_) | Self::Owner(_) => None,
            Self::HandSize(..) | Self::Keeps(..) => None,
        }
    }

    pub fn is_unknown_secret(self, value: i64) -> bool {
        self.hidden_holder().is_some() && value == NIL
    }

    pub fn meaning(self, value: i64) -> Meaning {
        match self {
            Self::Current | Self::Owner(_) | Self::Secret(..) | Self::KnownSecret(..)
                if value == NIL =>
            {
                Meaning::Nil
            }
            Self::Current | Self::Owner(_) | Self::Next(_) => Meaning::Player,
            Self::Bankrupt(_) | Self::Flag(_) => Meaning::Flag,
            Self::Square(_) => Meaning::Square,
            Self::Holdings(_) => Meaning::Objects,
            _ => Meaning::Number,
        }
    }
}
