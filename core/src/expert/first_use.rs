//! Training the expert of a rule set when the name `expert` is first used.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use super::{Expert, ExpertStore, Training, assess, train};
use crate::internal::lua::{Fingerprint, LuaRules, with_house_rules};
use crate::internal::parallel::{check_threads, lock};
use crate::{Error, Fault, Result, phrase};

const SEED: u64 = 1;

/// How a door tells its user about such a training.
pub trait Announcer: Send + Sync {
    /// A training begins. The function that is returned is told the share that is done, from 0 to 1.
    fn begin(&self) -> Box<dyn FnMut(f64)>;

    fn warn(&self, warning: &Error);
}

static ANNOUNCER: Mutex<Option<Arc<dyn Announcer>>> = Mutex::new(None);
/// The experts that the store could not take. They serve for as long as the process lives.
static UNSTORED: Mutex<Vec<Expert>> = Mutex::new(Vec::new());

thread_local! {
    static THREADS: Cell<Option<usize>> = const { Cell::new(None) };
    static IS_POSTPONED: Cell<bool> = const { Cell::new(false) };
    static ONLOOKER: RefCell<Option<Onlooker>> = const { RefCell::new(None) };
}

/// It is told the share of a training that is done, from 0 to 1.
type Onlooker = Rc<dyn Fn(f64)>;

/// Does `work`. If that first uses an expert on this thread, `onlooker` follows the training.
pub fn following_training<T>(onlooker: impl Fn(f64) + 'static, work: impl FnOnce() -> T) -> T {
    let outer = ONLOOKER.replace(Some(Rc::new(onlooker)));
    let _restore = scopeguard::guard(outer, |outer| ONLOOKER.set(outer));
    work()
}

fn tell_onlooker(done: f64) {
    if let Some(onlooker) = ONLOOKER.with_borrow(Clone::clone) {
        onlooker(done);
    }
}

/// Sets the announcer for the whole process.
pub fn announce_with(announcer: impl Announcer + 'static) {
    *lock(&ANNOUNCER) = Some(Arc::new(announcer));
}

/// Sets the threads of any first use on this thread, and returns what they were. `None` is one for
/// each core.
pub fn set_first_use_threads(threads: Option<usize>) -> Result<Option<usize>> {
    Ok(THREADS.replace(threads.map(check_threads).transpose()?))
}

/// Sets whether, on this thread, `expert` is trained only once it must play, and not as soon as a setup
/// names it. A served table opens in between. Returns what the setting was.
pub fn postpone_first_use(is_postponed: bool) -> bool {
    IS_POSTPONED.replace(is_postponed)
}

pub(crate) fn is_first_use_postponed() -> bool {
    IS_POSTPONED.get()
}

/// The finished expert of `rules`, if there is one already.
pub(crate) fn cached_expert(rules: &LuaRules) -> Option<Expert> {
    let stored = ExpertStore::open(rules)
        .ok()
        .and_then(|store| store.load_finished());
    stored.or_else(|| unstored(rules.fingerprint()))
}

fn unstored(fingerprint: &Fingerprint) -> Option<Expert> {
    let experts = lock(&UNSTORED);
    experts
        .iter()
        .find(|expert| expert.fingerprint == *fingerprint)
        .cloned()
}

/// The expert of `rules`, after training it if need be. A training that Ctrl-C cut short is kept,
/// and the next call goes on with it. If the store cannot be written, that is only a warning.
pub(crate) fn cached_or_trained_expert(rules: &LuaRules) -> Result<Expert> {
    if let Some(expert) = cached_expert(rules) {
        return Ok(expert);
    }
    let announcer = lock(&ANNOUNCER).clone();
    let mut show_progress = match &announcer {
        Some(announcer) => announcer.begin(),
        None => Box::new(drop),
    };
    tell_onlooker(0.0);
    let store = ExpertStore::open(rules);
    let mut turn = None;
    let mut begun = None;
    if let Ok(store) = &store {
        turn = store.wait_for_turn_to_train()?;
        begun = store.load();
    }
    let mut expert = match begun {
        Some(expert) if expert.is_finished() => return Ok(expert),
        Some(expert) => Expert {
            progress: expert.progress,
            ..expert.restarted(rules, SEED, false)
        },
        None => Expert::untrained(rules, SEED, false),
    };

    let training = Training::new(None, None, SEED, THREADS.get())?;
    let mut on_progress = |done| {
        show_progress(done);
        tell_onlooker(done);
        if let Some(lock) = &turn {
            lock.beat();
        }
    };
    let trained = with_house_rules!(rules.has_scripts(), H => {
        train::<H>(&mut expert, rules, &training, &|| Ok(None), &mut on_progress)
            .and_then(|record| assess::<H>(&mut expert, record, rules, &training, &mut on_progress))
    });
    drop(show_progress);
    let has_failed = trained
        .as_ref()
        .is_err_and(|error| error.fault() != Fault::Interrupted);
    if has_failed || expert.games() == 0 {
        return trained.map(|()| expert);
    }

    match store.and_then(|store| store.offer(&expert)) {
        Ok(better) => expert = better.unwrap_or(expert),
        Err(error) => {
            if trained.is_ok() {
                lock(&UNSTORED).push(expert.clone());
            }
            if let Some(announcer) = announcer {
                announcer.warn(&error.noting(phrase!("the expert is not kept for the next time")));
            }
        }
    }
    trained.map(|()| expert)
}
