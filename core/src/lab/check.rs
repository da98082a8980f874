//! `check`: trying a setup with everything verified, for the author of a rule, a bot or an edition.

use std::ops::{ControlFlow, Range};
use std::time::Instant;

use super::details::rule_usage;
use super::observers::EventCounts;
use super::worker::with_replay_command;
use crate::internal::agent::Bot;
use crate::internal::chance::Run;
use crate::internal::engine::{
    Caption, Ending, Event, Hook, HouseRules, Listener, LogLine, RuleStorage, Ruleset,
};
use crate::internal::game::Setup;
use crate::internal::heuristics::advised_move;
use crate::internal::interrupt;
use crate::internal::lua::{FromLuaRules, Vm};
use crate::internal::nouns::{ChoiceId, Id, Seat, numbered};
use crate::internal::playout::{Observer, play_out};
use crate::{Error, Fault, Result};

#[derive(Clone, Debug)]
pub struct Checkup {
    /// The numbers of the games that hit the cap.
    pub capped: Vec<u64>,
    /// The hooks, dice and choices that never came up.
    pub never_ran: Vec<String>,
}

/// Plays the games of `seed` with these numbers. The first failure names the game that replays it.
pub fn check(setup: &Setup, seed: u64, numbers: Range<u64>) -> Result<Checkup> {
    check_until(setup, seed, numbers, None).map(|(checkup, _)| checkup)
}

/// [`check`], but no game after the first is begun once `deadline` has passed. It also returns how
/// many games were played.
pub fn check_until(
    setup: &Setup,
    seed: u64,
    numbers: Range<u64>,
    deadline: Option<Instant>,
) -> Result<(Checkup, u64)> {
    let rulebook = &setup.rulebook;
    let bots: Vec<Bot> = setup
        .players()
        .iter()
        .map(|agent| Bot::new(agent, rulebook))
        .collect::<Result<_>>()?;
    let vm = Vm::open(rulebook)?;
    let mut observer = CheckObserver {
        counts: EventCounts::new(&rulebook.ruleset),
        wording: FirstWordingError(None),
    };
    let mut capped = Vec::new();
    let mut played = 0;
    for number in numbers {
        interrupt::poll()?;
        let ending = play_game(&vm, &bots, seed, number, &mut observer)
            .map_err(|error| with_replay_command(error, setup, seed, number, 0))?;
        if ending == Some(Ending::Cap) {
            capped.push(number);
        }
        played += 1;
        if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            break;
        }
    }
    let never_ran = never_ran(&observer.counts, &rulebook.ruleset);
    Ok((Checkup { capped, never_ran }, played))
}

fn play_game(
    vm: &Vm,
    bots: &[Bot],
    seed: u64,
    number: u64,
    observer: &mut CheckObserver,
) -> Result<Option<Ending>> {
    let mut run = Run::new(vm, seed, number, &mut observer.listener())?;
    let decide = |run: &Run<RuleStorage>, seat: Seat| bots[seat.index()].decide(vm, run);
    play_out(vm, &mut run, decide, observer)?;
    Ok(run.position().ending())
}

fn never_ran(counts: &EventCounts, ruleset: &Ruleset) -> Vec<String> {
    let mut names = Vec::new();
    for usage in rule_usage(counts, ruleset, 1.0) {
        if usage.kind != "option" && usage.count == 0 {
            names.push(usage.name);
        }
    }
    for (id, choice) in numbered::<ChoiceId, _>(&ruleset.choices) {
        let was_answered = counts.answers(id).iter().any(|&count| count > 0);
        if !choice.options.is_empty() && !was_answered && ruleset.argument(id).is_none() {
            names.push(choice.name.clone());
        }
    }
    names
}

/// Verifies the engine's invariants at every position. At every decision it also calls what a batch
/// would not: each choice's prompt, advice and log, and the hooks `worth`, `status` and `label`.
struct CheckObserver {
    counts: EventCounts,
    wording: FirstWordingError,
}

/// Has the rules word their lines for the log, and keeps the first failure.
struct FirstWordingError(Option<Error>);

impl Listener for FirstWordingError {
    fn on_event(&mut self, _: Event) {}

    fn reads_log_lines(&self) -> bool {
        self.0.is_none()
    }

    fn on_log_line(&mut self, line: &Result<LogLine>) {
        self.0 = line.as_ref().err().cloned();
    }
}

impl Observer<Vm> for CheckObserver {
    fn listener(&mut self) -> impl Listener {
        (&mut self.counts, &mut self.wording)
    }

    fn on_position(&mut self, vm: &Vm, run: &Run<RuleStorage>) -> Result<ControlFlow<()>> {
        let ruleset = vm.ruleset();
        if let Some(error) = self.wording.0.take() {
            return Err(error);
        }
        if let Err(broken) = run.position().verify(ruleset) {
            return Err(Error::new(
                Fault::File,
                format!("a bug in Europoly: {broken}"),
            ));
        }
        let step = run.position().step();
        let Some(seat) = step.decider() else {
            return Ok(ControlFlow::Continue(()));
        };

        // Texts are shown to the whole table, so they are asked for with the secrets taken out.
        let public = run.state.as_seen_by(ruleset, None, |_| None);
        if step.is_from_house_rule() {
            vm.hooks()?.prompt(public.view())?;
            advised_move(vm, run.state.view())?;
        }
        // Nothing changes while an action's arguments are chosen.
        if run.position().draft().is_some() {
            return Ok(ControlFlow::Continue(()));
        }
        run.state.view().worth(vm, seat)?;
        // `worth` was just asked with no listener, so its hooks are counted here.
        for rule in ruleset.defining(Hook::Worth).iter() {
            self.counts.on_hook(rule, Hook::Worth);
        }
        vm.hooks()?.captions(Caption::Status(seat), public.view())?;
        for (object, _) in ruleset.edition.objects() {
            vm.hooks()?
                .captions(Caption::Label(object), public.view())?;
        }
        Ok(ControlFlow::Continue(()))
    }
}
