//! A transposition table for the network's values.
//!
//! The moves of one auction, or of one plan, are searched one after another and meet the same
//! leaves. Under house rules, the features of a leaf cost far more than a hash of it.

use std::cell::RefCell;
use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::Result;
use crate::internal::eval::Prediction;

const ENTRIES: usize = 2048;

/// Each key has one place, where it replaces whatever was there. It is empty until it is first used.
#[derive(Default)]
pub(super) struct ValueCache(RefCell<Vec<Option<(u64, Prediction)>>>);

impl ValueCache {
    /// `key` must be all that `evaluate` depends on.
    #[inline]
    pub fn get_or(
        &self,
        key: impl Hash,
        evaluate: impl FnOnce() -> Result<Prediction>,
    ) -> Result<Prediction> {
        let hash = FxBuildHasher.hash_one(key);
        let mut entries = self.0.borrow_mut();
        entries.resize(ENTRIES, None);
        let entry = &mut entries[hash as usize % ENTRIES];
        if let Some((known, values)) = *entry
            && known == hash
        {
            return Ok(values);
        }
        let values = evaluate()?;
        *entry = Some((hash, values));
        Ok(values)
    }
}
