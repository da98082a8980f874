//! What a served game needs beyond its save: the links, and the sealed answers that came early. It
//! is kept beside the autosave, for `serve --resume`.

use std::net::SocketAddr;
use std::path::Path;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::output::write_private;
use europoly_core::{Error, Fault, Result};
use rand::TryRng;
use rand::rngs::SysRng;
use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

const FORMAT: u64 = 1;
const TOKEN_BYTES: usize = 18;
/// The table, and each seat that a game may have.
pub const VIEWERS: usize = 1 + Seat::LIMIT;

/// A viewer's place in any list of [`VIEWERS`]. The table comes first.
pub fn place_of(viewer: Option<Seat>) -> usize {
    viewer.map_or(0, |seat| 1 + seat.index())
}

pub fn all_viewers() -> impl Iterator<Item = Option<Seat>> {
    (0..VIEWERS).map(|place| place.checked_sub(1).map(Seat::at))
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Ticket {
    pub token: String,
    /// Whether a request has come with it.
    pub is_taken: bool,
}

impl Ticket {
    pub fn issue() -> Result<Self> {
        let mut bytes = [0; TOKEN_BYTES];
        SysRng
            .try_fill_bytes(&mut bytes)
            .map_err(|error| Error::new(Fault::File, error))?;
        Ok(Self {
            token: BASE64_URL_SAFE_NO_PAD.encode(bytes),
            is_taken: false,
        })
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TableRecord {
    format: u64,
    pub listening: SocketAddr,
    pub allows_hints: bool,
    /// Whether the game has changed since the table was opened.
    pub has_been_played: bool,
    /// By [`place_of`] their viewers.
    pub tickets: [Ticket; VIEWERS],
    /// A view's `at` is this, plus the length of the history. It is raised whenever the host changes the
    /// game, so that no `at` comes twice.
    pub at_offset: u64,
    /// The `at` at which the question of the early answers was put.
    pub asked_at: u64,
    /// Each has a seat and its move.
    pub early_answers: Vec<(usize, String)>,
}

impl TableRecord {
    pub fn new(listening: SocketAddr) -> Result<Self> {
        let [table, a, b, c, d] = std::array::from_fn(|_| Ticket::issue());
        Ok(Self {
            format: FORMAT,
            listening,
            allows_hints: false,
            has_been_played: false,
            tickets: [table?, a?, b?, c?, d?],
            at_offset: 0,
            asked_at: 0,
            early_answers: Vec::new(),
        })
    }

    /// The error is the reason alone.
    pub fn read(file: &Path) -> Result<Self, String> {
        let text = std::fs::read_to_string(file).map_err(|error| error.to_string())?;
        let record: Self = serde_json::from_str(&text).map_err(|error| error.to_string())?;
        if record.format > FORMAT {
            return Err(format!("format {} is newer than {FORMAT}", record.format));
        }
        Ok(record)
    }

    /// Whether anybody has sat down or played at the table in `file`. One that was only opened hides
    /// no other from `--resume`.
    pub fn was_used(file: &Path) -> bool {
        let is_seat_taken =
            |record: &Self| record.tickets[1..].iter().any(|ticket| ticket.is_taken);
        Self::read(file).map_or(true, |record| {
            record.has_been_played || is_seat_taken(&record)
        })
    }

    pub fn write(&self, file: &Path) -> Result<()> {
        write_private(file, &format!("{:#}\n", serde_json::json!(self)))
    }

    pub fn ticket(&self, viewer: Option<Seat>) -> &Ticket {
        &self.tickets[place_of(viewer)]
    }

    /// Whose token this is: a seat's, or with `Some(None)` the table's.
    pub fn holder_of(&self, token: &str) -> Option<Option<Seat>> {
        all_viewers().find(|&viewer| {
            let own = self.ticket(viewer).token.as_bytes();
            own.ct_eq(token.as_bytes()).into()
        })
    }
}
