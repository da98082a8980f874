//! The review of a finished game, made once for all the screens, beside the next game.

use std::sync::{Arc, Mutex};

use axum::body::Bytes;
use europoly_core::Result;
use europoly_core::internal::expert::{following_training, set_first_use_threads};
use europoly_core::internal::game::{Game, Review};
use europoly_core::internal::interrupt::{self, Watcher};
use europoly_core::internal::parallel::lock;
use tokio::sync::OnceCell;

use super::hub::Hub;
use super::moment::PerReader;

#[derive(Clone)]
pub enum ReviewProgress {
    /// These two have the share that is done.
    Training(f64),
    Reviewing(f64),
    Done(Result<Arc<Review>>),
}

pub struct ReviewJob {
    pub game: Game,
    pub pages: PerReader<OnceCell<Bytes>>,
    progress: Mutex<Option<ReviewProgress>>,
}

impl ReviewJob {
    pub fn new(game: Game) -> Arc<Self> {
        Arc::new(Self {
            game,
            pages: PerReader::default(),
            progress: Mutex::new(None),
        })
    }

    /// How far it has come. The first call begins it.
    pub fn poll(self: &Arc<Self>, hub: &Hub) -> ReviewProgress {
        let mut progress = lock(&self.progress);
        let begin = || {
            let job = self.clone();
            let threads = hub.threads;
            let closing = Watcher::Flag(hub.is_closing.clone());
            tokio::task::spawn_blocking(move || {
                let review = interrupt::watching(closing, || job.work(threads));
                job.report(ReviewProgress::Done(review.map(Arc::new)));
            });
            ReviewProgress::Reviewing(0.0)
        };
        progress.get_or_insert_with(begin).clone()
    }

    fn work(self: &Arc<Self>, threads: Option<usize>) -> Result<Review> {
        set_first_use_threads(threads)?;
        let job = self.clone();
        following_training(
            move |done| job.report(ReviewProgress::Training(done)),
            || {
                let mut on_progress = |done| self.report(ReviewProgress::Reviewing(done));
                self.game.review(None, &mut on_progress)
            },
        )
    }

    fn report(&self, progress: ReviewProgress) {
        *lock(&self.progress) = Some(progress);
    }
}
