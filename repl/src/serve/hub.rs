//! What the keeper of the session shares with the routes and the terminal.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};

use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::parallel::lock;
use europoly_core::{Error, Result};
use tokio::sync::{oneshot, watch};

use super::address::Address;
use super::moment::{Moment, TableStatus};
use super::record::{TableRecord, Ticket, place_of};
use super::rejection::Rejection;

/// What the keeper is asked to do.
pub enum KeeperCall {
    /// A line that the host typed, or the end of their input.
    Line(Option<String>),
    FromScreen {
        viewer: Option<Seat>,
        wish: ScreenWish,
        language: Language,
        answer: oneshot::Sender<Result<(), Rejection>>,
    },
    /// A rule failed at something that is only shown, such as a label.
    Complaint(Error),
}

/// An `at` is that of the view on which the wish was made.
pub enum ScreenWish {
    Move {
        text: String,
        at: i64,
    },
    NewGame {
        at: i64,
    },
    /// The bots are to play to the end without pausing.
    Finish,
}

pub struct Hub {
    pub address: Address,
    /// The host's language, which serves a request that names none.
    pub language: Language,
    /// For the training that a review may need.
    pub threads: Option<usize>,
    pub calls: mpsc::Sender<KeeperCall>,
    /// It stops the work of the routes, once the table closes.
    pub is_closing: Arc<AtomicBool>,
    /// Each open stream holds a copy.
    pub stream_counter: Arc<()>,
    /// Views are made one at a time. Each thread that made a view beside another thread would first
    /// have to load the rules into a VM of its own, which takes far longer than the view.
    pub view_making: tokio::sync::Mutex<()>,
    /// How many links the host has replaced.
    reissued: AtomicU64,
    /// There is no moment until the game has been set up, or its expert begins to train.
    moments: watch::Sender<Option<Arc<Moment>>>,
    record: Mutex<TableRecord>,
    /// It is locked while the file is written, so the record itself can be read meanwhile.
    record_file: Mutex<Option<PathBuf>>,
}

impl Hub {
    pub fn new(
        address: Address,
        record: TableRecord,
        language: Language,
        threads: Option<usize>,
    ) -> (Arc<Self>, mpsc::Receiver<KeeperCall>) {
        let (calls, received) = mpsc::channel();
        let hub = Self {
            address,
            language,
            threads,
            calls,
            is_closing: Arc::default(),
            stream_counter: Arc::default(),
            view_making: Default::default(),
            reissued: AtomicU64::new(0),
            moments: watch::Sender::new(None),
            record: Mutex::new(record),
            record_file: Mutex::new(None),
        };
        (Arc::new(hub), received)
    }

    pub fn publish(&self, status: TableStatus) {
        self.moments.send_replace(Some(Moment::new(status)));
    }

    /// Publishes the latest status again, as `change` leaves it.
    pub fn amend(&self, change: impl FnOnce(&mut TableStatus)) {
        self.moments.send_modify(|latest| {
            if let Some(moment) = latest {
                let mut status = moment.status.clone();
                change(&mut status);
                *moment = Moment::new(status);
            }
        });
    }

    pub fn latest(&self) -> Option<Arc<Moment>> {
        self.moments.borrow().clone()
    }

    pub fn subscribe(&self) -> watch::Receiver<Option<Arc<Moment>>> {
        self.moments.subscribe()
    }

    /// The latest moment, once there is one.
    pub async fn moment(&self) -> Arc<Moment> {
        let mut moments = self.subscribe();
        loop {
            if let Some(moment) = moments.borrow_and_update().clone() {
                return moment;
            }
            moments.changed().await.ok();
        }
    }

    /// Whether any screen is following the game.
    pub fn is_watched(&self) -> bool {
        Arc::strong_count(&self.stream_counter) > 1
    }

    pub fn with_record<T>(&self, read: impl FnOnce(&TableRecord) -> T) -> T {
        read(&lock(&self.record))
    }

    /// Changes the record and saves it. If the saving fails, the change still holds.
    pub fn change_record(&self, change: impl FnOnce(&mut TableRecord)) -> Result<()> {
        let file = lock(&self.record_file);
        change(&mut lock(&self.record));
        let record = self.with_record(TableRecord::clone);
        file.as_ref().map_or(Ok(()), |file| record.write(file))
    }

    /// Keeps the record in `file` from now on. The links go with the table, so an earlier game
    /// loses them.
    pub fn move_record(&self, file: PathBuf) -> Result<()> {
        let earlier = lock(&self.record_file).replace(file.clone());
        if earlier.as_ref() == Some(&file) {
            return Ok(());
        }
        self.change_record(|_| {})?;
        if let Some(earlier) = earlier {
            std::fs::remove_file(earlier).ok();
        }
        Ok(())
    }

    /// Whether somebody has opened the link of `viewer`.
    pub fn is_taken(&self, viewer: Option<Seat>) -> bool {
        self.with_record(|record| record.ticket(viewer).is_taken)
    }

    pub fn link(&self, viewer: Option<Seat>) -> String {
        self.with_record(|record| self.address.link(&record.ticket(viewer).token))
    }

    /// Replaces a link. The streams of the old one end.
    pub fn reissue(&self, viewer: Option<Seat>) -> Result<()> {
        let ticket = Ticket::issue()?;
        let saved = self.change_record(|record| record.tickets[place_of(viewer)] = ticket);
        self.reissued.fetch_add(1, Ordering::Relaxed);
        self.amend(|_| {});
        saved
    }

    pub fn reissued(&self) -> u64 {
        self.reissued.load(Ordering::Relaxed)
    }
}
