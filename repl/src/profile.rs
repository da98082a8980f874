//! The report of `check --profile` and `check --dump`.

use std::time::Duration;

use europoly_core::internal::lua::FunctionProfile;
use europoly_core::internal::text::printable;

/// The most reasons that are told for one function.
const MAX_REASONS: usize = 3;

/// A table with a row for each function, and under it why Luau had to run it.
pub fn table(functions: &[FunctionProfile]) -> Vec<String> {
    if functions.is_empty() {
        return vec!["no function of a rule was called; a bot is not profiled".into()];
    }
    let names = Vec::from_iter(
        functions
            .iter()
            .map(|function| printable(&format!("{} ({})", function.name, function.place))),
    );
    let width = names
        .iter()
        .map(|name| name.chars().count())
        .max()
        .unwrap_or(0);
    let total: Duration = functions.iter().map(|function| function.time).sum();
    let mut lines = vec![format!(
        "{:width$} {:>10} {:>6} {:>9}",
        "function", "calls", "time", "compiled"
    )];
    for (function, name) in functions.iter().zip(names) {
        let share =
            100.0 * function.time.as_secs_f64() / total.as_secs_f64().max(f64::MIN_POSITIVE);
        // It is rounded down, so that 100% means every call.
        let compiled = 100 * function.compiled_calls / function.calls.max(1);
        lines.push(format!(
            "{name:width$} {:>10} {share:>5.1}% {compiled:>8}%",
            function.calls
        ));
        for (reason, calls) in function.reasons.iter().take(MAX_REASONS) {
            lines.push(printable(&format!("  Luau ran {calls} of them: {reason}")));
        }
    }
    lines
}

pub fn dumps(functions: &[FunctionProfile]) -> Vec<String> {
    let mut in_order = Vec::from_iter(functions);
    in_order.sort_by_key(|function| (&function.rule, &function.name));
    let mut lines = Vec::new();
    for function in in_order {
        lines.push(printable(&format!(
            "-- {} ({})",
            function.name, function.place
        )));
        lines.extend(
            function
                .dump
                .iter()
                .flat_map(|dump| dump.lines())
                .map(printable),
        );
    }
    lines
}
