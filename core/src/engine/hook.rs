//! The points at which house rules are consulted.

use super::{Debt, Question, Refusal};
use crate::nouns::{CardId, DieId, ObjectId, OptionId, Seat, Square};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum HookKind {
    /// May forbid; only reads.
    Allow,
    /// May change a sum, which cannot be negative; only reads.
    Sum,
    /// May change a number of either sign; only reads.
    Number,
    /// May write variables and call effects.
    React,
    /// Belongs to one of the rule's own choices or dice.
    Own,
}

macro_rules! hooks {
    ($($kind:ident: $($hook:ident $name:literal),*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub(crate) enum Hook { $($($hook,)*)* }

        impl Hook {
            pub const ALL: &[Self] = &[$($(Self::$hook,)*)*];

            pub fn name(self) -> &'static str {
                match self { $($(Self::$hook => $name,)*)* }
            }

            pub fn kind(self) -> HookKind {
                match self { $($(Self::$hook)|* => HookKind::$kind,)* }
            }
        }
    };
}

hooks! {
    Allow: CanBuy "can_buy", CanInvest "can_invest";
    Sum: Price "price", Fee "fee", SalePrice "sale_price", Toll "toll", StartBonus "start_bonus", Prize "prize",
        CardAmount "card_amount";
    Number: Steps "steps", Worth "worth";
    React: OnSetup "on_setup", OnRound "on_round", OnTurn "on_turn", OnTurnEnd "on_turn_end", OnRoll "on_roll",
        OnPass "on_pass", OnLand "on_land", OnCard "on_card", OnBuy "on_buy", OnInvest "on_invest", OnSell "on_sell",
        OnDecline "on_decline", OnOwner "on_owner", OnPay "on_pay", OnShort "on_short", OnRuin "on_ruin",
        OnBankrupt "on_bankrupt";
    Own: OnAnswer "on_answer", OnResult "on_result";
}

/// A hook with its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Call {
    pub hook: Hook,
    pub seat: Option<Seat>,
    pub subject: Subject,
}

/// The arguments after the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Subject {
    None,
    Object(ObjectId),
    Square(Square),
    Card(CardId),
    Throw(u8, u8),
    Declined(ObjectId, Refusal),
    OldOwner(ObjectId, Option<Seat>),
    Debt(Debt),
    Creditor(Option<Seat>),
    Answer(Question, OptionId),
    Face(DieId, u8),
}

impl Hook {
    #[inline(always)]
    pub fn of(self, seat: Seat, subject: Subject) -> Call {
        Call { hook: self, seat: Some(seat), subject }
    }

    #[inline(always)]
    pub fn of_game(self, subject: Subject) -> Call {
        Call { hook: self, seat: None, subject }
    }
}
