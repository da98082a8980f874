use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use europoly_core::engine::{Event, Move};
use europoly_core::game::{self, Adviser};
use europoly_core::gym::{self, Spaces};
use europoly_core::lab::Rate;
use europoly_core::lua::Console;
use europoly_core::nouns::{Id, Seat};
use europoly_core::words::{RuleChange, Word};
use europoly_core::{Error, Result};
use europoly_repl::{Language, Picture};
use numpy::{PyArray1, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde_json::{Value as Json, json};

use crate::bridge::{attend, consult, natural, release};
use crate::setup::{Setup, seat, seed_or_fresh};

pub type Seen<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<i8>>);
/// Kind, seat, colour, moves, probabilities, object and amount.
type Pending = (String, usize, String, Vec<String>, Option<Vec<f64>>, Option<String>, Option<i64>);

#[pyclass(module = "europoly._native")]
pub struct Game {
    game: game::Game,
    spaces: Option<Arc<Spaces>>,
    /// The lock is never taken: it only makes the class `Sync`.
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    advisers: HashMap<String, Adviser>,
    console: Option<Console>,
}

impl Game {
    pub fn of(game: game::Game) -> Self {
        Self { game, spaces: None, kept: Mutex::default() }
    }

    fn spaces(&mut self) -> Arc<Spaces> {
        let ruleset = &self.game.rulebook().ruleset;
        let kept = self.spaces.take().filter(|spaces| Arc::ptr_eq(&spaces.ruleset, ruleset));
        self.spaces.insert(kept.unwrap_or_else(|| Arc::new(Spaces::new(ruleset)))).clone()
    }

    /// Makes a change and lets chance follow it, as one thing to undo.
    fn change(&mut self, work: impl FnOnce(&mut game::Game, &mut Kept) -> Result<Vec<Event>>) -> PyResult<String> {
        let (game, kept) = (&mut self.game, self.kept.get_mut().unwrap_or_else(PoisonError::into_inner));
        let before = game.history_len();
        let events = attend(|| {
            let mut events = work(game, kept)?;
            if !game.manual && game.history_len() > before {
                game.roll_on(&mut events)?;
            }
            Ok(events)
        });
        game.mark(before);
        Ok(events?.iter().map(|event| event.to_json(game.ruleset())).collect::<Json>().to_string())
    }
}

#[pymethods]
impl Game {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        attend(|| game::Game::from_text(text, "pickle")).map(Self::of)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.game.to_text(),))
    }

    #[staticmethod]
    #[pyo3(signature = (setup, seed, number, manual))]
    fn deal(setup: &Setup, seed: Option<i128>, number: i128, manual: bool) -> PyResult<Self> {
        let (seed, number) = (seed_or_fresh(seed)?, natural("game", number)?);
        let mut game = attend(|| game::Game::new(setup.0.clone(), seed, number))?;
        game.manual = manual;
        Ok(Self::of(game))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        release(py, || game::Game::load(&path)).map(Self::of)
    }

    fn save(&self, path: PathBuf) -> PyResult<()> {
        attend(|| self.game.save(&path))
    }

    fn copy(&self) -> Self {
        Self { spaces: self.spaces.clone(), ..Self::of(self.game.clone()) }
    }

    /// The seed, the game's number, and the last round.
    fn numbers(&self) -> (u64, u64, u32) {
        (self.game.seed(), self.game.number(), self.game.position().last_round())
    }

    fn pending(&self) -> Option<Pending> {
        let (ruleset, position) = (self.game.ruleset(), self.game.position());
        let (step, seat) = (position.step(), position.step().seat()?);
        let moves = position.legal_moves(ruleset).into_iter().map(|play| ruleset.spell(play)).collect();
        let odds = step.is_chance().then(|| position.odds(ruleset).into_iter().map(|(_, odds)| odds).collect());
        let (object, amount) = step.stake();
        let (colour, object) = (ruleset.edition[seat].id.clone(), object.map(|id| ruleset.edition[id].name.id.clone()));
        Some((ruleset.kind_of(step).into(), seat.index(), colour, moves, odds, object, amount.map(|sum| sum.0)))
    }

    fn state(&self) -> PyResult<String> {
        attend(|| self.game.state()).map(|state| state.to_string())
    }

    fn events(&self) -> PyResult<String> {
        let mut all = Vec::new();
        attend(|| {
            self.game.replay(|game, events| all.extend(events.iter().map(|event| event.to_json(game.ruleset()))))
        })?;
        Ok(Json::from(all).to_string())
    }

    fn roll_on(&mut self) -> PyResult<()> {
        attend(|| self.game.roll_on(&mut Vec::new()))
    }

    fn play(&mut self, text: &str) -> PyResult<String> {
        self.change(|game, _| game.play(game.parse(text)?))
    }

    fn change_rule(&mut self, change: &str, rule: &str) -> PyResult<String> {
        self.change(|game, _| game.change_rule(RuleChange::find("change", change).map_err(Error::usage)?, rule))
    }

    fn lua(&mut self, code: &str) -> PyResult<Vec<String>> {
        let mut printed = Vec::new();
        self.change(|game, kept| {
            let (lines, events) = game.evaluate(&mut kept.console, code)?;
            printed = lines;
            Ok(events)
        })?;
        Ok(printed)
    }

    fn undo(&mut self) -> PyResult<()> {
        attend(|| if self.game.undo()? { Ok(()) } else { Err(Error::usage("there is nothing to undo")) })
    }

    fn advice(&mut self, bot: String) -> PyResult<String> {
        let (game, kept) = (&self.game, self.kept.get_mut().unwrap_or_else(PoisonError::into_inner));
        attend(|| {
            let adviser = match kept.advisers.entry(bot) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let adviser = Adviser::new(new.key().parse()?, game)?;
                    new.insert(adviser)
                }
            };
            adviser.advise(game).map(|play| game.ruleset().spell(play))
        })
    }

    fn hint(&self, py: Python, games: i128) -> PyResult<String> {
        let games: u32 = natural("games", games)?;
        let prospects = release(py, || self.game.prospects(games, Duration::from_secs(u32::MAX.into())))?;
        let rate =
            |it: &game::Prospect| (self.game.ruleset().spell(it.play), json!(Rate::new(it.wins, it.games.into())));
        Ok(prospects.iter().map(rate).collect::<Json>().to_string())
    }

    /// The names of the actions and of the observation's entries.
    fn names(&mut self) -> (Vec<String>, Vec<String>) {
        let spaces = self.spaces();
        (spaces.action_names.clone(), spaces.observation_names.clone())
    }

    fn observe<'py>(&mut self, py: Python<'py>, seat: i128) -> PyResult<Seen<'py>> {
        let (spaces, seat) = (self.spaces(), natural("seat", seat)?);
        let (observation, mask) = attend(|| spaces.observe(&self.game, seat))?;
        Ok((PyArray1::from_vec(py, observation), PyArray1::from_vec(py, mask)))
    }

    fn returns(&self) -> Vec<f64> {
        gym::returns(self.game.position(), self.game.ruleset().players)
    }

    fn board(&self, language: &str) -> PyResult<String> {
        attend(|| europoly_repl::draw_board(&self.game, language.parse()?))
    }

    fn picture<'py>(&self, py: Python<'py>, language: &str) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let Picture { width, height, pixels } = attend(|| Picture::of(&self.game, language.parse()?))?;
        PyArray1::from_vec(py, pixels).reshape([height, width, 3])
    }

    fn png(&self) -> PyResult<Vec<u8>> {
        attend(|| Picture::of(&self.game, Language::En)?.to_png())
    }

    /// Plays a copy at the prompt, with these players if any are given, and returns it as it was left.
    #[pyo3(signature = (players, language, minutes, ask))]
    fn at_prompt(
        &self,
        py: Python,
        players: Option<Vec<Option<String>>>,
        language: Option<&str>,
        minutes: Option<f64>,
        ask: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let (mut game, players) = (self.game.clone(), players.map(seat).transpose()?);
        let left = release(py, || {
            players.map(|players| game.reseat(players)).transpose()?;
            game.clock = minutes.map(europoly_repl::duration).transpose()?.or(game.clock);
            let mut policy = ask.map(|ask| move |game: &game::Game, seat: Seat| decide(&ask, game, seat));
            let language = language.map_or_else(|| Ok(Language::of_locale()), str::parse)?;
            europoly_repl::play(game, language, policy.as_mut().map(|policy| policy as _))
        });
        left.map(Self::of)
    }
}

fn decide(ask: &Py<PyAny>, game: &game::Game, seat: Seat) -> Result<Move> {
    let spaces = Spaces::new(&game.rulebook().ruleset);
    let (observation, mask) = spaces.observe(game, seat.index())?;
    let actions = consult(ask)(seat.index(), 1, observation, mask)?;
    spaces.decode(game, actions.first().copied().unwrap_or(-1)).map(|(play, _)| play)
}
