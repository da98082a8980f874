//! Asking the processor for memory that is about to be used.
//!
//! Thousands of lanes do not fit in its cache: without this, a lane's step took 30% to 45% longer
//! among 10,240 than among 1024; with it, about 10%. Nor do hundreds of setups.

const LINE: usize = 64;

/// The first `most` bytes of `items`, or all of them if they are fewer.
#[inline(always)]
pub(crate) fn prefetch_some<T>(items: &[T], most: usize) {
    let start = items.as_ptr().cast::<i8>();
    let reach = start.addr() % LINE + size_of_val(items).min(most);
    for offset in (0..reach).step_by(LINE) {
        prefetch_address(start.addr() + offset);
    }
}

/// The cache line at an address, which need not be valid.
#[inline(always)]
pub(crate) fn prefetch_address(address: usize) {
    let line = std::ptr::without_provenance::<i8>(address);
    #[cfg(target_arch = "x86_64")]
    #[allow(unsafe_code)]
    // SAFETY: a prefetch is a hint that touches no memory, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(line)
    };
    let _ = line;
}

#[inline(always)]
pub(crate) fn prefetch<T>(items: &[T]) {
    prefetch_some(items, usize::MAX);
}
