//! The points at which house rules are consulted. A new hook is a row here, and a call where it
//! comes up.

use arrayvec::ArrayVec;
use derive_more::From;

use crate::internal::engine::{Answers, Ask, Cause, Draft, Ending, Refusal};
use crate::internal::nouns::{
    CardId, ChoiceId, DieId, Euro, ObjectId, OptionId, Seat, Set, Square,
};
use crate::internal::words::words;

/// Makes [`Hook`], and for each kind of hook an enum whose variants hold their arguments.
macro_rules! hooks {
    ($($(#[$doc:meta])* $kind:ident { $($hook:ident $word:literal ($($name:ident: $type:ty),*),)* })*) => {
        words! { pub(crate) enum Hook { $($($hook $word,)*)* } }
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
            #[allow(clippy::enum_variant_names)]
            pub(crate) enum $kind { $($hook($($type),*),)* }

            impl $kind {
                #[inline(always)]
                pub fn hook(self) -> Hook {
                    match self { $(Self::$hook(..) => Hook::$hook,)* }
                }

                #[inline(always)]
                pub fn visit_arguments(self, mut visit: impl FnMut(Argument)) {
                    match self { $(Self::$hook($($name),*) => { $(visit($name.into());)* })* }
                }

                #[allow(dead_code, reason = "not every kind of hook is asked about")]
                pub const HOOKS: &[Hook] = &[$(Hook::$hook),*];
            }
        )*
    };
}

hooks! {
    /// May forbid, and only reads.
    Permission {
        CanBuy "can_buy" (player: Seat, object: ObjectId),
        CanInvest "can_invest" (player: Seat, object: ObjectId),
    }
    /// May change a number, which it is given last, and only reads.
    Modifier {
        Price "price" (player: Seat, object: ObjectId),
        Fee "fee" (player: Seat, object: ObjectId),
        SalePrice "sale_price" (player: Seat, object: ObjectId),
        Toll "toll" (player: Seat, square: Square),
        StartBonus "start_bonus" (player: Seat, square: Square),
        Prize "prize" (player: Seat),
        CardAmount "card_amount" (player: Seat, card: CardId),
        Steps "steps" (player: Seat, big: u8, small: u8),
        Worth "worth" (player: Seat),
    }
    /// May name other winners, and only reads.
    Verdict {
        OnEnd "on_end" (ending: Ending, winners: Set<Seat>),
    }
    /// Gives a short text to show, and only reads.
    Caption {
        Label "label" (object: ObjectId),
        Status "status" (player: Seat),
    }
    /// May write variables and call effects.
    Reaction {
        OnSetup "on_setup" (),
        OnRound "on_round" (),
        OnTurn "on_turn" (player: Seat),
        OnTurnEnd "on_turn_end" (player: Seat),
        OnRoll "on_roll" (player: Seat, big: u8, small: u8),
        OnPass "on_pass" (player: Seat, square: Square),
        OnLand "on_land" (player: Seat, square: Square),
        OnCard "on_card" (player: Seat, card: CardId),
        OnBuy "on_buy" (player: Seat, object: ObjectId),
        OnInvest "on_invest" (player: Seat, object: ObjectId),
        OnSell "on_sell" (player: Seat, object: ObjectId),
        OnDecline "on_decline" (player: Seat, object: ObjectId, why: Refusal),
        OnOwner "on_owner" (object: ObjectId, old_owner: Option<Seat>),
        OnPay "on_pay" (player: Seat, amount: Euro, why: Cause, creditor: Option<Seat>),
        OnShort "on_short" (player: Seat, amount: Euro, why: Cause, creditor: Option<Seat>),
        OnRuin "on_ruin" (player: Seat, creditor: Option<Seat>),
        OnBankrupt "on_bankrupt" (player: Seat, creditor: Option<Seat>),
        OnAnswer "on_answer" (player: Seat, option: (ChoiceId, OptionId), step: Ask),
        OnAnswers "on_answers" (answers: (ChoiceId, Answers), step: Ask),
        OnUse "on_use" (player: Seat, how: ActionUse),
        OnResult "on_result" (player: Option<Seat>, face: OwnFace),
    }
}

/// What a hook is given after the game.
pub(crate) type Arguments = ArrayVec<Argument, 4>;

#[derive(Clone, Copy, From)]
pub(crate) enum Argument {
    Player(Seat),
    PlayerOrNobody(Option<Seat>),
    Object(ObjectId),
    Square(Square),
    Card(CardId),
    Number(i64),
    Sum(Euro),
    Face(u8),
    Flag(bool),
    Cause(Cause),
    Refusal(Refusal),
    Option(ChoiceId, OptionId),
    Answers(ChoiceId, Answers),
    Ask(Ask),
    Draft(Draft),
    Ending(Ending),
    Players(Set<Seat>),
}

/// An action, and what it is used with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ActionUse {
    Option(ChoiceId, OptionId),
    Arguments(Draft),
}

impl ActionUse {
    pub fn action(self) -> ChoiceId {
        match self {
            Self::Option(action, _) | Self::Arguments(Draft { action, .. }) => action,
        }
    }
}

impl From<ActionUse> for Argument {
    fn from(how: ActionUse) -> Self {
        match how {
            ActionUse::Option(action, option) => Self::Option(action, option),
            ActionUse::Arguments(draft) => Self::Draft(draft),
        }
    }
}

/// The face of a rule's own die. The hook is not told which, for it belongs to that die.
type OwnFace = (DieId, u8);

impl From<OwnFace> for Argument {
    fn from((_, face): OwnFace) -> Self {
        Self::Face(face)
    }
}

impl Hook {
    pub fn is_modifier(self) -> bool {
        Modifier::HOOKS.contains(&self)
    }

    pub fn is_reaction(self) -> bool {
        Reaction::HOOKS.contains(&self)
    }

    /// Whether it belongs to one of a rule's choices, actions or dice, rather than to the rule.
    pub fn is_own(self) -> bool {
        matches!(
            self,
            Self::OnAnswer | Self::OnAnswers | Self::OnUse | Self::OnResult
        )
    }
}
