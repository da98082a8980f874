//! The table between two changes. A moment never changes, so each of its views is made once, when the
//! first screen asks for it.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use europoly_core::Error;
use europoly_core::internal::game::{Deed, GameView};
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::{Seat, Set};
use europoly_core::internal::parallel::lock;
use europoly_core::internal::session::{Beat, Chronicle, FrozenSession};
use tokio::sync::OnceCell;

use super::record::{VIEWERS, all_viewers, place_of};
use super::rejection::Rejection;
use super::review::ReviewJob;

/// One value for each viewer in each language.
#[derive(Clone, Default)]
pub struct PerReader<T>([[T; Language::ALL.len()]; VIEWERS]);

impl<T> PerReader<T> {
    pub fn get(&self, viewer: Option<Seat>, language: Language) -> &T {
        &self.0[place_of(viewer)][language as usize]
    }
}

impl PerReader<Vec<Arc<Beat>>> {
    pub fn beats_of(chronicle: &Chronicle) -> Self {
        let mut all = Self::default();
        for viewer in all_viewers() {
            all.0[place_of(viewer)] =
                Language::ALL.map(|language| chronicle.beats(viewer, language));
        }
        all
    }
}

/// Why the game waits for the host.
#[derive(Clone)]
pub enum Hold {
    /// A rule or a bot failed.
    Failure(Error),
    /// The host took back or stopped what the bots would at once play again.
    Pause,
}

/// What the host has just done, for every screen to say.
#[derive(Clone)]
pub struct Notice {
    /// It tells one notice from the next.
    pub number: u64,
    /// By language.
    pub texts: [String; Language::ALL.len()],
}

#[derive(Clone)]
pub struct TableStatus {
    pub session: FrozenSession,
    pub beats: PerReader<Vec<Arc<Beat>>>,
    /// See [`TableRecord::at_offset`](super::record::TableRecord::at_offset).
    pub at_offset: u64,
    pub hold: Option<Hold>,
    pub notice: Option<Notice>,
    /// The share that is done of the training that the game waits for.
    pub training: Option<f64>,
    pub is_saved: bool,
    /// The review of the game that has just ended.
    pub review: Option<Arc<ReviewJob>>,
}

impl TableStatus {
    pub fn new(session: FrozenSession, at_offset: u64) -> Self {
        Self {
            session,
            beats: PerReader::default(),
            at_offset,
            hold: None,
            notice: None,
            training: None,
            is_saved: true,
            review: None,
        }
    }

    /// The `at` of each view since the pending question was put.
    pub fn current_ats(&self) -> RangeInclusive<u64> {
        let (first, last) = self.session.current_lengths().into_inner();
        self.at_offset + first as u64..=self.at_offset + last as u64
    }

    pub fn at(&self) -> u64 {
        *self.current_ats().end()
    }

    /// The people who may move now.
    pub fn awaited(&self) -> Set<Seat> {
        if self.hold.is_some() || self.training.is_some() {
            return Set::from_iter([]);
        }
        self.session.awaited()
    }

    /// The seat of `viewer`, if it may move now.
    pub fn mover(&self, viewer: Option<Seat>, language: Language) -> Result<Seat, Rejection> {
        let key = match viewer {
            Some(seat) if self.awaited().contains(seat) => return Ok(seat),
            None => "route_table",
            _ if self.session.game().position().ending().is_some() => "game_over",
            _ if self.training.is_some() => "route_training",
            _ if self.hold.is_some() => "route_held",
            _ => "route_not_yours",
        };
        Err(Rejection::conflict(key, language))
    }

    pub fn require_current(&self, at: i64, language: Language) -> Result<(), Rejection> {
        if u64::try_from(at).is_ok_and(|at| self.current_ats().contains(&at)) {
            return Ok(());
        }
        Err(Rejection::conflict("route_stale", language))
    }
}

pub type SharedDeeds = Arc<Result<Vec<Deed>, Error>>;

pub struct Moment {
    pub status: TableStatus,
    pub views: PerReader<OnceCell<Bytes>>,
    pub hints: PerReader<OnceCell<Bytes>>,
    /// By the hash of what a viewer knows.
    deeds: Mutex<HashMap<u64, SharedDeeds>>,
}

impl Moment {
    pub fn new(status: TableStatus) -> Arc<Self> {
        Arc::new(Self {
            status,
            views: PerReader::default(),
            hints: PerReader::default(),
            deeds: Mutex::default(),
        })
    }

    /// Asking the rules for every fee and label is most of a view's cost. So viewers who know the same
    /// share the answers, whatever their language.
    pub fn deeds_of(&self, board: &GameView) -> SharedDeeds {
        let mut known = lock(&self.deeds);
        let entry = known.entry(board.state_hash());
        entry.or_insert_with(|| Arc::new(board.deeds())).clone()
    }
}
