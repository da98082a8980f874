//! Refusing work that would run out of memory. A failed allocation would abort the whole process.

use std::hint::black_box;
use std::io::ErrorKind;

use crate::{Error, Fault, Result};

/// What must be left over for the small allocations of any work.
const HEADROOM: usize = 32 << 20;
/// Work that needs less than this is not checked.
const NEGLIGIBLE: usize = 1 << 20;

/// Fails unless the system would now grant `bytes`. `what` names their use, for the error.
pub fn check_available(bytes: usize, what: &str) -> Result<()> {
    if bytes < NEGLIGIBLE || can_allocate(bytes.saturating_add(HEADROOM)) {
        return Ok(());
    }
    Err(shortage(bytes, what))
}

/// Makes room in `items` for `more`, or fails.
pub(crate) fn reserve<T>(items: &mut Vec<T>, more: usize, what: &str) -> Result<()> {
    if items.capacity() - items.len() >= more {
        return Ok(());
    }
    if items.try_reserve_exact(more).is_ok() && can_allocate(HEADROOM) {
        return Ok(());
    }
    let bytes = items
        .len()
        .saturating_add(more)
        .saturating_mul(size_of::<T>());
    Err(shortage(bytes, what))
}

/// The memory is never touched, so asking for it costs next to nothing.
fn can_allocate(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    black_box(probe);
    is_granted
}

fn shortage(bytes: usize, what: &str) -> Error {
    let megabytes = bytes.div_ceil(1_000_000);
    let why = format!("there is not enough memory for {what}, which would take {megabytes} MB");
    Error::new(Fault::Io(ErrorKind::OutOfMemory), why)
}
