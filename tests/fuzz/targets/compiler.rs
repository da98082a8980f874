//! Compiled house rules against Luau, call by call.
#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| europoly_core::internal::lua::fuzz_compiler(input));
