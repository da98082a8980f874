//! A saved game that is kept up to date by adding a line for each change.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;

use super::Game;
use crate::text::MAX_SAVE;
use crate::{Error, Result};

/// The file is written afresh when the lines have doubled it, so the mean cost of a change does not
/// grow. A short game is left this many bytes.
const LEAST_ROOM: u64 = 1 << 18;

pub struct Journal {
    path: PathBuf,
    open: Option<Open>,
}

struct Open {
    file: File,
    /// The game as the file has it.
    game: Game,
    /// How many more bytes may be added.
    room: u64,
}

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self { path, open: None }
    }

    /// `game` is the one that was last written, as it has changed since. After a failure the file
    /// is still sound.
    pub fn write(&mut self, game: &Game) -> Result<()> {
        let failed = |error: io::Error| Error::io(&self.path, &error);
        let (file, room) = match self
            .open
            .take()
            .map(|open| (game.addendum(&open.game), open.file, open.room))
        {
            Some((line, mut file, room)) if line.len() as u64 <= room => {
                file.write_all(line.as_bytes())
                    .and_then(|()| file.sync_data())
                    .map_err(failed)?;
                (file, room - line.len() as u64)
            }
            full => {
                drop(full);
                game.save(&self.path)?;
                let file = File::options()
                    .append(true)
                    .open(&self.path)
                    .map_err(failed)?;
                let size = file.metadata().map_err(failed)?.len();
                (
                    file,
                    size.max(LEAST_ROOM).min(MAX_SAVE.saturating_sub(size)),
                )
            }
        };
        self.open = Some(Open {
            file,
            game: game.clone(),
            room,
        });
        Ok(())
    }

    /// Has the next write be of the whole game, as plain JSON.
    pub fn start_afresh(&mut self) {
        self.open = None;
    }
}
