//! What can be asked of a session, and by whom.

use std::path::PathBuf;

use derive_more::From;

use crate::internal::engine::Move;
use crate::internal::nouns::Seat;
use crate::internal::words::RuleChange;

/// Who gives a command. The reply tells them only what they may know.
#[derive(Clone, Copy, Debug, PartialEq, Eq, From)]
#[non_exhaustive]
pub enum Actor {
    /// The person in a seat. They may give a [`PlayerCommand`], and only on their own move. At a
    /// sealed question, it is the move of all who have not answered.
    #[from]
    Player(Seat),
    /// The same, where the host passes the command on. The reply is for the host's own screen, and
    /// tells what `viewer` may know.
    Relayed { seat: Seat, viewer: Option<Seat> },
    /// Whoever runs the session. They may give any command, and may move for any seat. They are
    /// told what `viewer` may know, or with `None` what the whole table knows.
    Host { viewer: Option<Seat> },
}

impl Actor {
    pub(super) fn viewer(self) -> Option<Seat> {
        match self {
            Self::Player(seat) => Some(seat),
            Self::Relayed { viewer, .. } | Self::Host { viewer } => viewer,
        }
    }

    /// The seat of an actor who is not the host.
    pub(super) fn seat(self) -> Option<Seat> {
        match self {
            Self::Player(seat) | Self::Relayed { seat, .. } => Some(seat),
            Self::Host { .. } => None,
        }
    }

    pub(super) fn is_host(self) -> bool {
        matches!(self, Self::Host { .. })
    }
}

#[derive(Clone, Debug, From)]
#[non_exhaustive]
pub enum Command {
    Player(PlayerCommand),
    Host(HostCommand),
}

/// A move in the game. None of these reaches a file or runs code of the sender's.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum PlayerCommand {
    Play(Move),
    /// A move or `roll` as a person types it, in either language.
    Type(String),
    /// Throws the game's own dice. It passes over any actions that are open.
    Roll,
}

/// A command that concerns the whole table, or the machine that the session runs on.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum HostCommand {
    /// Plays a new game up to the point where somebody is needed. It cannot be undone.
    Start,
    /// Plays these moves as one: an action, and its arguments.
    Moves(Vec<Move>),
    /// Plays one turn, up to a person's decision.
    Next,
    /// Plays what needs nobody, if [`Session::can_play_on`](super::Session::can_play_on). At a table
    /// of bots alone, that is one turn.
    PlayOn,
    /// Plays this many turns, or to the end. A bot stands in for each person.
    Auto {
        turns: Option<u64>,
    },
    Undo,
    Redo,
    /// Begins another game, with the same setup and fresh dice.
    New,
    Save(PathBuf),
    Load(PathBuf),
    /// `rule` is a name or a file.
    Rule {
        change: RuleChange,
        rule: String,
    },
    Lua(String),
    /// See [`Game::reseed`](crate::internal::game::Game::reseed).
    Reseed {
        seed: u64,
        viewer: Option<Seat>,
    },
}
