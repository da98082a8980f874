//! Differential testing of the compiler: every call of some games is answered by Luau, by the
//! register machine and by machine code, and all must agree. The tests and the fuzzer use it.

mod grammar;
#[cfg(test)]
mod tests;
mod twin;

use std::sync::Arc;

use self::twin::{CallCounts, compare_in_games};
use super::{LuaRules, Script, ScriptText};
use crate::Result;
use crate::internal::chance::Stream;
use crate::internal::edition::Edition;

/// Editions with levels, with groups, and with cards that are kept.
const EDITIONS: [&str; 3] = ["investor", "tycoon", "classic"];

fn script(name: &str, source: &str, library: usize) -> Result<Arc<Script>> {
    Script::new(
        ScriptText {
            library,
            ..ScriptText::fresh(name, source)
        },
        true,
    )
}

/// Makes up two rules by `choose`, which picks a number below the one that it is given, and compares
/// their calls. It panics if any differ.
fn compare_random_rules(choose: &mut dyn FnMut(usize) -> usize) -> Result<CallCounts> {
    let edition = Edition::load(EDITIONS[choose(EDITIONS.len())], &[])?;
    let players = 2 + choose(3);
    let library = if choose(8) == 0 { 1 } else { 2 };
    let made = script("made.lua", &grammar::expand("$G", choose), library)?;
    let other = script("other.lua", &grammar::expand("$H", choose), library)?;
    let rules = LuaRules::new(edition, players, Some(6), vec![made, other], &[])?;
    Ok(compare_in_games(&rules, choose(1 << 8) as u64, 2))
}

/// Takes `input` as the source of a rule if it is one, and else as the choices of the grammar.
pub fn fuzz_compiler(input: &[u8]) {
    let written = str::from_utf8(input).ok().and_then(|source| {
        let edition = Edition::load(EDITIONS[input.len() % EDITIONS.len()], &[]).ok()?;
        LuaRules::new(
            edition,
            4,
            Some(6),
            vec![script("written.lua", source, 2).ok()?],
            &[],
        )
        .ok()
    });
    if let Some(rules) = written {
        compare_in_games(&rules, 1, 1);
        return;
    }
    let mut bytes = input.iter();
    let mut stream = Stream::new(input.len() as u64);
    let mut choose = |count| {
        bytes
            .next()
            .map_or_else(|| stream.below(count), |&byte| usize::from(byte) % count)
    };
    compare_random_rules(&mut choose).expect("the grammar makes rules that load");
}
