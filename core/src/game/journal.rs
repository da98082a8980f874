//! A saved game that is kept up to date by appending a line for each change.

use std::path::PathBuf;

use super::Game;
use crate::Result;
use crate::internal::output::Appender;
use crate::internal::text::MAX_SAVE;

/// The file is rewritten when the appended lines have doubled it, so the amortised cost of a change
/// is constant. A short game may append at least this many bytes.
const MIN_BYTES_TO_APPEND: u64 = 1 << 18;

pub struct Journal {
    path: PathBuf,
    open: Option<OpenJournal>,
}

struct OpenJournal {
    file: Appender,
    /// The game as the file has it.
    game: Game,
    /// How many more bytes may be appended.
    bytes_left: u64,
}

impl Journal {
    pub fn new(path: PathBuf) -> Self {
        Self { path, open: None }
    }

    /// `game` must be a later version of the game that was last written. If this fails, the file
    /// still holds that earlier version.
    pub fn write(&mut self, game: &Game) -> Result<()> {
        if let Some(mut open) = self.open.take() {
            let line = game.addendum(&open.game);
            if let Some(bytes_left) = open.bytes_left.checked_sub(line.len() as u64) {
                open.file.append(&line)?;
                self.open = Some(OpenJournal {
                    file: open.file,
                    game: game.clone(),
                    bytes_left,
                });
                return Ok(());
            }
        }
        self.rewrite(game)
    }

    fn rewrite(&mut self, game: &Game) -> Result<()> {
        game.save(&self.path)?;
        let (file, size) = Appender::open(&self.path)?;
        let bytes_left = size
            .max(MIN_BYTES_TO_APPEND)
            .min(MAX_SAVE.saturating_sub(size));
        self.open = Some(OpenJournal {
            file,
            game: game.clone(),
            bytes_left,
        });
        Ok(())
    }

    /// Makes the next write replace the file with the whole game, as plain JSON.
    pub fn start_afresh(&mut self) {
        self.open = None;
    }
}
