//! Counting and timing the calls of the rules' functions.

use std::collections::BTreeMap;
use std::time::Duration;

use super::call::Call;
use super::compiler::{Programs, Reason, Stage};
use crate::internal::engine::Ruleset;

/// What one function of a rule has cost.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct FunctionProfile {
    pub rule: String,
    /// Such as `fee` or `build.when`.
    pub name: String,
    /// The file and the line where it is defined.
    pub place: String,
    /// A `when` counts once for all the options of its action or choice.
    pub calls: u64,
    pub compiled_calls: u64,
    pub time: Duration,
    /// Why Luau has run it, by the line and the reason, with the calls for each. The most come first.
    pub reasons: Vec<(String, u64)>,
    /// The function at the stage that was asked for.
    pub dump: Option<String>,
}

struct CallRecord {
    sample: Call,
    calls: u64,
    compiled_calls: u64,
    time: Duration,
    reasons: Vec<(Reason, u64)>,
}

/// By the index of the function.
#[derive(Default)]
pub struct Profiler(BTreeMap<usize, CallRecord>);

impl Profiler {
    fn record(&mut self, ruleset: &Ruleset, call: &Call) -> &mut CallRecord {
        self.0
            .entry(call.routine().index(ruleset))
            .or_insert(CallRecord {
                sample: *call,
                calls: 0,
                compiled_calls: 0,
                time: Duration::ZERO,
                reasons: Vec::new(),
            })
    }

    /// Notes that compiled code has answered a call, or why it has not.
    pub fn note_attempt(
        &mut self,
        ruleset: &Ruleset,
        call: &Call,
        time: Duration,
        outcome: Result<(), &Reason>,
    ) {
        let record = self.record(ruleset, call);
        record.calls += 1;
        record.time += time;
        let Err(reason) = outcome else {
            record.compiled_calls += 1;
            return;
        };
        match record.reasons.iter_mut().find(|(known, _)| known == reason) {
            Some((_, calls)) => *calls += 1,
            None => record.reasons.push((reason.clone(), 1)),
        }
    }

    pub fn note_time_in_luau(&mut self, ruleset: &Ruleset, call: &Call, time: Duration) {
        self.record(ruleset, call).time += time;
    }

    /// The costliest come first. A function that a rule leaves out is not among them.
    pub fn report(
        &self,
        ruleset: &Ruleset,
        programs: &Programs,
        stage: Option<Stage>,
    ) -> Vec<FunctionProfile> {
        let mut functions = Vec::new();
        for record in self.0.values() {
            let routine = record.sample.routine();
            let place = match programs.definition(routine) {
                Some((source, line)) => format!("{source}:{line}"),
                None if record.reasons.is_empty() => continue,
                None => String::new(),
            };
            let mut reasons = Vec::from_iter(
                record
                    .reasons
                    .iter()
                    .map(|(reason, calls)| (reason.to_string(), *calls)),
            );
            reasons.sort_by_key(|&(_, calls)| std::cmp::Reverse(calls));
            functions.push(FunctionProfile {
                rule: ruleset[routine.rule(ruleset)].name.clone(),
                name: routine.name(ruleset),
                place,
                calls: record.calls,
                compiled_calls: record.compiled_calls,
                time: record.time,
                reasons,
                dump: stage
                    .map(|stage| programs.dump(routine, &record.sample.arguments(ruleset), stage)),
            });
        }
        functions.sort_by_key(|function| std::cmp::Reverse(function.time));
        functions
    }
}
