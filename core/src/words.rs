//! The words that people and scripts type, as enums, so that a `match` on one is checked.

use crate::internal::suggest::Unknown;

/// One of a fixed set of words.
pub trait Word: Copy + 'static {
    const ALL: &[Self];

    fn word(self) -> &'static str;

    fn words() -> impl Iterator<Item = &'static str> + Clone {
        Self::ALL.iter().map(|known| known.word())
    }

    /// `what` the word should name is for the error.
    fn find(what: &str, word: &str) -> Result<Self, Unknown> {
        let found = Self::ALL.iter().copied().find(|known| known.word() == word);
        found.ok_or_else(|| Unknown::new(what, word, Self::words()))
    }
}

/// Makes an enum and its [`Word`] from one table.
macro_rules! words {
    ($($(#[$doc:meta])* $vis:vis enum $name:ident { $($(#[$own:meta])* $variant:ident $word:literal),* $(,)? })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name { $($(#[$own])* $variant),* }

        impl $crate::internal::words::Word for $name {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn word(self) -> &'static str {
                match self { $(Self::$variant => $word),* }
            }
        }
    )*};
}
pub(crate) use words;

words! {
    /// The first word of a move.
    pub enum Verb { Roll "roll", Card "card", Pass "pass", Buy "buy", Invest "invest", Sell "sell" }

    /// The kinds of step that need no house rule.
    pub enum StepKind { Order "order", Dice "dice", Card "card", Buy "buy", Invest "invest", Sell "sell", Over "over" }

    /// The prompt's commands. They are here because a house rule's choice may not take one's name.
    pub enum CommandWord {
        Roll "roll", Next "next", Auto "auto", Board "board", State "state", Log "log", Undo "undo", Redo "redo",
        Hint "hint", Review "review", New "new",
        Secret "secret", Save "save", Load "load", Rule "rule", Lua "lua", Help "help", Quit "quit",
    }

    /// The further commands of a served table's host. They leave their names to any choice.
    pub enum LinkWord { Links "links", Invite "invite" }

    /// What `help` explains beside the commands.
    pub enum Topic { Rules "rules", House "house" }

    /// What can be done to the house rules in mid-game.
    pub enum RuleChange { Add "add", Remove "remove", Reload "reload" }
}

impl CommandWord {
    /// Whether it was a command in format 1 of scripts. A later one leaves its name to any choice
    /// that has it.
    pub(crate) fn is_reserved(self) -> bool {
        !matches!(self, Self::Secret | Self::Review | Self::New)
    }
}

/// The kind of step at which a player may take house rules' actions.
pub const ACT: &str = "act";

/// The move that gives up an action before its last argument.
pub const CANCEL: &str = "cancel";
/// Another word for [`CommandWord::Quit`].
pub const EXIT: &str = "exit";
