//! Running Luau in the C locale.
//!
//! It reads and writes numbers, and sorts letters into classes, through the C library. So after a
//! host's `setlocale`, `0.5` would be malformed and `%.2f` would give a comma. No safe API sets one
//! thread's locale.
#![allow(unsafe_code)]

#[cfg(unix)]
pub fn in_c_locale<T>(work: impl FnOnce() -> T) -> T {
    use std::sync::atomic::{AtomicPtr, Ordering};
    static C: AtomicPtr<libc::c_void> = AtomicPtr::new(std::ptr::null_mut());
    if C.load(Ordering::Acquire).is_null() {
        // SAFETY: the name is a C string. With no category and no base, all are "C". The result is
        // never freed.
        C.store(
            unsafe { libc::newlocale(0, c"C".as_ptr(), std::ptr::null_mut()) }.cast(),
            Ordering::Release,
        );
    }
    // SAFETY: this sets the calling thread's locale to a live one, or if it is null only asks for
    // it; and the guard puts back what it was.
    let before = unsafe { libc::uselocale(C.load(Ordering::Acquire).cast()) };
    let _restore = scopeguard::guard(before, |before| _ = unsafe { libc::uselocale(before) });
    work()
}

#[cfg(windows)]
pub fn in_c_locale<T>(work: impl FnOnce() -> T) -> T {
    use std::ffi::{CStr, c_char, c_int};
    unsafe extern "C" {
        fn _configthreadlocale(mode: c_int) -> c_int;
        fn setlocale(category: c_int, locale: *const c_char) -> *const c_char;
    }
    const LC_ALL: c_int = 0;
    const PER_THREAD: c_int = 1;
    // SAFETY: asking for the locale gives a C string, which is copied at once. It is changed only
    // once this thread has a locale of its own, and the guard puts back both.
    let before = unsafe { CStr::from_ptr(setlocale(LC_ALL, std::ptr::null())) };
    if before == c"C" {
        return work();
    }
    let before = (before.to_owned(), unsafe {
        _configthreadlocale(PER_THREAD)
    });
    unsafe { setlocale(LC_ALL, c"C".as_ptr()) };
    let _restore = scopeguard::guard(before, |(locale, mode)| unsafe {
        setlocale(LC_ALL, locale.as_ptr());
        _configthreadlocale(mode);
    });
    work()
}
