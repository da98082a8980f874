//! `check --profile`: where the time of a setup's house rules goes.

use std::time::Instant;

use super::worker::with_replay_command;
use crate::Result;
use crate::internal::agent::Bot;
use crate::internal::chance::Run;
use crate::internal::engine::{NoEvents, RuleStorage};
use crate::internal::game::Setup;
use crate::internal::interrupt;
use crate::internal::lua::{FromLuaRules, FunctionProfile, Stage, Vm};
use crate::internal::nouns::{Id, Seat};
use crate::internal::playout::{NoObserver, play_out};

/// Plays `games` games of `seed` as a batch would, but begins none after `deadline`. Returns each
/// function that ran, with its dump at `stage`, and how many games were played.
pub fn profile(
    setup: &Setup,
    seed: u64,
    games: u64,
    deadline: Option<Instant>,
    stage: Option<Stage>,
) -> Result<(Vec<FunctionProfile>, u64)> {
    let rulebook = &setup.rulebook;
    let bots: Vec<Bot> = setup
        .players()
        .iter()
        .map(|agent| Bot::new(agent, rulebook))
        .collect::<Result<_>>()?;
    let vm = Vm::open(rulebook)?.profiled();
    let decide = |run: &Run<RuleStorage>, seat: Seat| bots[seat.index()].decide(&vm, run);
    let mut played = 0;
    while played < games
        && (played == 0 || deadline.is_none_or(|deadline| Instant::now() < deadline))
    {
        interrupt::poll()?;
        Run::new(&vm, seed, played, &mut NoEvents)
            .and_then(|mut run| play_out(&vm, &mut run, decide, &mut NoObserver))
            .map_err(|error| with_replay_command(error, setup, seed, played, 0))?;
        played += 1;
    }
    Ok((vm.profile(stage), played))
}
