//! Playing a few games with the network as it stands, and finding by TD(λ) how it should change.

use std::ops::Range;
use std::time::Instant;

use crate::bots::{
    Bot, Chances, Eyes, Habit, Inputs, Look, Mind, Network, Plan, Shrewd, pick, result,
};
use crate::chance::{Run, Stream};
use crate::engine::{HouseRules, Move, NoEvents, Step};
use crate::nouns::{ChoiceId, Id, Seat};
use crate::{Result, interrupt};

/// The tries that each kind of decision may have for each turn, and the turns' worth that it begins
/// with. A kind that has had more is left to `shrewd` for a while, so that a dear one, such as a
/// deal before each throw, leaves time to learn.
const TRIES: u64 = 5;
const HEAD_START: u64 = 100;
const RANDOM_MOVES: f64 = 0.03;
/// The most positions that wait for their targets.
const MAX_WAITING: usize = 2048;

/// What some games taught.
pub(super) struct Lesson {
    pub gradient: Network,
    pub habits: Vec<Habit>,
    pub games: u64,
}

/// A thread's own table.
pub(super) struct Pupil<H: HouseRules> {
    house: H,
    /// Whoever sits in the other seats, if not the expert itself.
    against: Option<Bot>,
    eyes: Eyes,
    run: Run<H::Storage>,
    /// The position before each throw, since the last that was learnt from.
    seen: Inputs,
}

#[derive(Clone, Copy)]
pub(super) struct Class<'a> {
    pub mind: &'a Mind,
    pub seed: u64,
    /// How far a result reaches back, for each turn.
    pub lambda: f32,
    pub deadline: Option<Instant>,
}

/// Learns from the waiting positions, of which the last led to `target`.
fn learn(
    Class { mind, lambda, .. }: Class,
    seen: &mut Inputs,
    mut target: Chances,
    gradient: &mut Network,
) {
    for at in (0..seen.len()).rev() {
        let chances = mind.network.teach(seen.sample(at), target, gradient);
        target = std::array::from_fn(|seat| lambda * target[seat] + (1.0 - lambda) * chances[seat]);
    }
    seen.clear();
}

fn kind_of(step: &Step) -> usize {
    match step {
        Step::Choice(question) => question.choice.index(),
        Step::Sell(_) => ChoiceId::LIMIT,
        _ => ChoiceId::LIMIT + 1,
    }
}

impl<H: HouseRules> Pupil<H> {
    pub fn new(house: H, against: Option<Bot>, mind: &Mind) -> Self {
        let eyes = mind.eyes(house.ruleset());
        let run = Run::blank(house.ruleset());
        Self {
            house,
            against,
            eyes,
            run,
            seen: Inputs::default(),
        }
    }

    pub fn attend(&mut self, class: Class, games: Range<u64>) -> Result<Lesson> {
        let mut lesson = Lesson {
            gradient: Network::zeros(class.mind.network.rows()),
            habits: Vec::new(),
            games: 0,
        };
        for number in games {
            lesson.games += u64::from(self.play(class, number, &mut lesson)?);
        }
        Ok(lesson)
    }

    /// False if time ran out first.
    fn play(
        &mut self,
        class @ Class { mind, seed, .. }: Class,
        number: u64,
        lesson: &mut Lesson,
    ) -> Result<bool> {
        let Self {
            house,
            against,
            eyes,
            run,
            seen,
        } = self;
        let (house, ruleset, usual) = (
            &*house,
            house.ruleset(),
            Shrewd::new(&house.ruleset().edition),
        );
        let learner = against
            .as_ref()
            .map(|_| Seat::at(number as usize % ruleset.players));
        let mut look = Look::new(house, mind, eyes, usual);
        let mut plan = Plan::default();
        let mut spent = [0; ChoiceId::LIMIT + 2];
        run.restart(house, seed, number)?;
        seen.clear();
        loop {
            let step = *run.position().step();
            let state = &run.state;
            let bot_seed = run.bot_seed();
            if let Step::Dice(_) = step {
                if run.turns.is_multiple_of(64) {
                    interrupt::poll()?;
                    if class
                        .deadline
                        .is_some_and(|deadline| Instant::now() >= deadline)
                    {
                        return Ok(false);
                    }
                }
                if seen.len() == MAX_WAITING {
                    learn(
                        class,
                        seen,
                        look.weigh(state, learner, None, bot_seed)?.0,
                        &mut lesson.gradient,
                    );
                }
                eyes.read(house, state.view(), learner, seen)?;
            }
            let Some(seat) = step.decider() else {
                match run.streams.clone().draw(ruleset, run.position()) {
                    Some(drawn) => run.play(house, drawn, &mut NoEvents)?,
                    None => break,
                }
                continue;
            };
            let spent = &mut spent[kind_of(&step)];
            let opponent = against.as_ref().filter(|_| learner != Some(seat));
            let (play, then) = match (opponent, look.follow(plan)) {
                (Some(bot), _) => (bot.decide(house, state, bot_seed)?, Plan::default()),
                (None, Some(planned)) => planned,
                _ if *spent > TRIES * (run.turns + HEAD_START) => {
                    (usual.decide(house, state.view())?, Plan::default())
                }
                _ => {
                    let before = look.tries;
                    let best = look.choose(state, bot_seed)?;
                    *spent += look.tries - before;
                    if Stream::new(!bot_seed).fraction() < RANDOM_MOVES {
                        // What follows a random move says nothing of the positions before it.
                        learn(class, seen, best.chances, &mut lesson.gradient);
                        (
                            pick(state.position.legal_decisions(), bot_seed),
                            Plan::default(),
                        )
                    } else {
                        (best.play, best.then)
                    }
                }
            };
            if let (Some(ask), Move::Answer(_, answer)) = (state.position.ask(), play)
                && state.position.is_sealed(ruleset)
                && learner != Some(seat)
            {
                lesson.habits.push(Habit::of(ruleset, ask, answer));
            }
            plan = then;
            run.decide(house, play, &mut NoEvents)?;
        }
        learn(class, seen, result(run.position()), &mut lesson.gradient);
        Ok(true)
    }
}
