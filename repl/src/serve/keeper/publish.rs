//! Saving the table, and then showing it to the screens.

use std::sync::Arc;
use std::time::Instant;

use europoly_core::Result;
use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::Id;
use europoly_core::internal::session::{Chronicle, Session};

use super::Keeper;
use crate::serve::hub::Hub;
use crate::serve::moment::{Notice, PerReader, TableStatus};
use crate::serve::review::ReviewJob;

/// Brings the chronicle and the status up to `session`, and publishes them.
pub(super) fn show(
    session: &Session,
    chronicle: &mut Chronicle,
    status: &mut TableStatus,
    hub: &Hub,
) -> Result<()> {
    // A Ctrl-C must not cut this short, or the screens would miss a change.
    interrupt::watching(Watcher::Ask(|| false), || chronicle.follow(session.game()))?;
    status.session = session.freeze();
    status.beats = PerReader::beats_of(chronicle);
    hub.publish(status.clone());
    Ok(())
}

impl Keeper {
    /// Has the screens say something, once the table is next published.
    pub(super) fn announce(&mut self, words: impl Fn(Language) -> String) {
        let last_number = self.status.notice.as_ref().map_or(0, |last| last.number);
        self.status.notice = Some(Notice {
            number: last_number + 1,
            texts: Language::ALL.map(words),
        });
    }

    /// Makes every `at` so far stale. It must come before the changed game is published.
    pub(super) fn invalidate_views(&mut self) {
        self.status.at_offset = self.status.at() + 1;
        self.is_hurried = false;
    }

    /// Saves what the session's own autosave does not, and then shows the game to every screen.
    pub(super) fn publish(&mut self) -> Result<()> {
        self.status.review = self.review_on_offer();
        self.status.session = self.interpreter.session.freeze();
        self.status.is_saved = self.save();

        show(
            &self.interpreter.session,
            &mut self.chronicle,
            &mut self.status,
            &self.hub,
        )?;
        self.published_at = Instant::now();
        Ok(())
    }

    /// The review of the last game that ended. It is withdrawn if that game is taken up again, since
    /// it would give the secrets away.
    fn review_on_offer(&self) -> Option<Arc<ReviewJob>> {
        let game = self.session().game();
        let earlier = self.status.review.clone();
        if game.position().ending().is_none() {
            return earlier.filter(|job| job.game.seed() != game.seed());
        }
        let same = earlier.filter(|job| game.entries_since(&job.game) == Some(0));
        Some(same.unwrap_or_else(|| ReviewJob::new(game.clone())))
    }

    /// From its first change on, the table is one to come back to.
    pub(super) fn note_play(&mut self) {
        if self.hub.with_record(|record| record.has_been_played) {
            return;
        }
        // A failure to save is told when the change itself is saved.
        self.hub
            .change_record(|record| record.has_been_played = true)
            .ok();
        if self.is_for_people {
            self.interpreter.keep_as_wanted();
        }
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
