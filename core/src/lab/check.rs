//! Trying a setup out, with everything watched: for a rule's, a bot's or an edition's author.

use std::ops::Range;

use super::detail::Detail;
use super::worker::with_replay;
use crate::bots::{Bot, advised};
use crate::chance::Run;
use crate::engine::{Caption, Ending, HouseRules, Step};
use crate::game::Setup;
use crate::lua::{FromLuaRules, Vm};
use crate::nouns::Id;
use crate::{Error, Fault, Result, interrupt};

#[derive(Clone, Debug)]
pub struct Checkup {
    /// The numbers of the games that hit the cap.
    pub capped: Vec<u64>,
    /// The hooks, choices and dice that never came up.
    pub never_ran: Vec<String>,
}

/// Plays `games` of `seed`, verifying each position and calling even what a batch has no use for:
/// each choice's prompt and advice, `worth`, `label` and `status`. The first failure names the game
/// that replays it.
pub fn check(setup: &Setup, seed: u64, games: Range<u64>) -> Result<Checkup> {
    let rulebook = &setup.rulebook;
    let ruleset = &setup.rulebook.ruleset;
    let bots: Vec<Bot> = setup
        .players
        .iter()
        .map(|player| player.need_bot(rulebook))
        .collect::<Result<_>>()?;
    let vm = Vm::open(rulebook)?;
    let mut detail = Detail::new(ruleset);
    let mut capped = Vec::new();
    for number in games {
        interrupt::poll()?;
        let ending = play(&vm, &bots, seed, number, &mut detail)
            .map_err(|error| with_replay(error, setup, seed, number, 0))?;
        capped.extend((ending == Ending::Cap).then_some(number));
    }
    let usage = detail.usage(ruleset, 1);
    let answered = |name: &&String| {
        usage
            .iter()
            .any(|used| used.count > 0 && used.name.starts_with(&format!("{name} ")))
    };
    let idle = usage
        .iter()
        .filter(|used| used.kind != "option" && used.count == 0)
        .map(|used| &used.name);
    let unasked = ruleset
        .choices
        .iter()
        .filter(|it| !it.options.is_empty())
        .map(|choice| &choice.name)
        .filter(|name| !answered(name));
    Ok(Checkup {
        capped,
        never_ran: idle.chain(unasked).cloned().collect(),
    })
}

fn play(vm: &Vm, bots: &[Bot], seed: u64, number: u64, detail: &mut Detail) -> Result<Ending> {
    let mut run = Run::new(vm, seed, number, detail)?;
    loop {
        let bug = |broken| Error::new(Fault::File, format!("a bug in Europoly: {broken}"));
        run.position().verify(vm.ruleset()).map_err(bug)?;
        let step = *run.position().step();
        if let Step::Choice(question) = step {
            vm.hooks
                .prompt(run.state.as_seen_by(vm.ruleset(), None, |_| None).view())?;
            advised(vm, question, run.state.view())?;
        }
        let play = match (step, step.decider()) {
            (Step::Over(ending), _) => return Ok(ending),
            (_, Some(seat)) => {
                run.state.view().worth(vm, seat)?;
                let public = run.state.as_seen_by(vm.ruleset(), None, |_| None);
                vm.hooks.captions(Caption::Status(seat), public.view())?;
                for (object, _) in vm.ruleset().edition.objects() {
                    vm.hooks.captions(Caption::Label(object), public.view())?;
                }
                detail.asked_worth(vm.ruleset());
                Some(bots[seat.index()].decide(vm, &run.state, run.bot_seed())?)
            }
            _ => run.streams.clone().draw(vm.ruleset(), run.position()),
        };
        play.map(|play| run.play(vm, play, detail)).transpose()?;
    }
}
