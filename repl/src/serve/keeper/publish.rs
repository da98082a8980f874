//! Saving the table, and then showing it to the screens.

use std::time::Instant;

use europoly_core::Result;
use europoly_core::internal::interrupt;
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::Id;

use super::Keeper;
use crate::serve::moment::{Notice, PerReader};
use crate::serve::review::ReviewJob;

impl Keeper {
    /// Has the screens say something, once the table is next published.
    pub(super) fn announce(&mut self, words: impl Fn(Language) -> String) {
        self.status.notice = Some(Notice {
            number: self
                .status
                .notice
                .as_ref()
                .map_or(1, |last| last.number + 1),
            texts: Language::ALL.map(words),
        });
    }

    /// Makes every `at` so far stale. It must come before the changed game is published.
    pub(super) fn leap(&mut self) {
        self.status.at_offset = self.status.at() + 1;
        self.is_hurried = false;
    }

    /// Saves what the session's own autosave does not, and then shows the game to every screen.
    /// The last game's review stays on offer if `keeps_review`, or if the game has only gone on.
    pub(super) fn publish(&mut self, keeps_review: bool) -> Result<()> {
        let game = self.interpreter.session.game();
        let news = game.entries_since(self.status.session.game());
        if game.position().ending().is_some() && (news != Some(0) || self.status.review.is_none()) {
            self.status.review = Some(ReviewJob::new(game.clone()));
        } else if news.is_none() && !keeps_review {
            self.status.review = None;
        }
        self.status.session = self.interpreter.session.freeze();
        self.status.is_saved = self.save();

        // A Ctrl-C must not cut this short, or the screens would miss a change.
        let game = self.interpreter.session.game();
        interrupt::watching(interrupt::Watcher::Ask(|| false), || {
            self.chronicle.follow(game)
        })?;
        self.status.beats = PerReader::beats_of(&self.chronicle);
        self.hub.publish(self.status.clone());
        self.published_at = Instant::now();
        Ok(())
    }

    /// Returns whether `--resume` would find the table as it stands.
    fn save(&mut self) -> bool {
        let Some(file) = self.interpreter.table_file() else {
            return false;
        };
        let at_offset = self.status.at_offset;
        let asked_at = *self.status.current_ats().start();
        let early = self.status.session.early_answers().into_iter();
        let early_answers = Vec::from_iter(early.map(|(seat, answer)| (seat.index(), answer)));
        let is_current = self.status.is_saved
            && self.hub.with_record(|record| {
                record.at_offset == at_offset && record.early_answers == early_answers
            });

        let mut saved = self.hub.move_record(file);
        if !is_current {
            saved = saved.and(self.hub.change_record(|record| {
                record.at_offset = at_offset;
                record.asked_at = asked_at;
                record.early_answers = early_answers;
            }));
        }
        if let Err(error) = &saved
            && self.status.is_saved
        {
            self.complain(error);
        }
        saved.is_ok()
    }
}
