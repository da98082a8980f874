//! One game, played move by move: a scripted session, in which Python is the host.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use europoly_core::internal::engine::Move;
use europoly_core::internal::game::{Adviser, Analyst, Game, GameView, Prospect};
use europoly_core::internal::gym::final_returns;
use europoly_core::internal::narration::{Language, Message, counsel};
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::session::{
    Account, Actor, Command, HostCommand, PlayerCommand, Reply, Session,
};
use europoly_core::internal::spaces::{Layout, Spaces};
use europoly_core::internal::statistics::Rate;
use europoly_core::internal::words::{RuleChange, Word};
use europoly_core::{Error, Result};
use europoly_repl::Picture;
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde_json::{Value as Json, json};

use crate::bridge::{Integer, Real, attend, natural, natural_or_none, release, warn};
use crate::gil_aware_mutex::GilAwareMutex;
use crate::policy::{PyLayout, shared};
use crate::setup::{AgentArgument, PySetup, agent_or_none, seed_or_fresh};
use crate::table::TableArguments;

const BOARD_WIDTHS: RangeInclusive<usize> = 20..=1000;

/// An observation and its mask.
pub type Seen<'py> = (Bound<'py, PyArray1<f32>>, Bound<'py, PyArray1<i8>>);
/// Kind, seat, colour, moves, probabilities, object, amount, and a range's ends and step.
type Pending = (
    String,
    usize,
    String,
    Vec<String>,
    Option<Vec<f64>>,
    Option<String>,
    Option<i64>,
    Option<[i64; 3]>,
);

#[pyclass(frozen, name = "Game", module = "europoly._native")]
pub struct PyGame(GilAwareMutex<GameState>);

/// The session, with what is costly to make again for each call.
struct GameState {
    session: Session,
    /// With the layout that they were made for.
    spaces: Option<(Arc<Spaces>, Option<Arc<Layout>>)>,
    /// By the name of their bot.
    advisers: HashMap<String, Adviser>,
}

impl GameState {
    fn new(game: Game) -> Self {
        Self {
            session: Session::scripted(game),
            spaces: None,
            advisers: HashMap::new(),
        }
    }

    fn game(&self) -> &Game {
        self.session.game()
    }

    fn spaces(&mut self, layout: Option<&PyLayout>) -> Result<Arc<Spaces>> {
        let ruleset = &self.session.game().rulebook().ruleset;
        let layout = shared(layout);
        if let Some((spaces, made_for)) = &self.spaces
            && Arc::ptr_eq(&spaces.ruleset, ruleset)
            && made_for.as_ref().map(Arc::as_ptr) == layout.as_ref().map(Arc::as_ptr)
        {
            return Ok(spaces.clone());
        }
        let spaces = Arc::new(Spaces::within(layout.as_deref(), ruleset)?);
        self.spaces = Some((spaces.clone(), layout));
        Ok(spaces)
    }

    fn apply(&mut self, command: impl Into<Command>) -> Result<Reply> {
        self.session.apply(Actor::Host { viewer: None }, command)
    }

    /// Applies a command, and returns the events that the whole table saw, as JSON.
    fn events_of(&mut self, command: impl Into<Command>) -> Result<String> {
        let reply = self.apply(command)?;
        Ok(Json::from(reply.events.to_json(self.game().ruleset())).to_string())
    }

    /// The moves that `text` names in the engine's notation, or else by the names in a description.
    fn moves_in(&self, text: &str) -> Result<Vec<Move>> {
        self.game().parse_moves(text).or_else(|illegal| {
            let view = self.session.view(self.game().position().step().seat());
            let is_as_described = |moves: &Vec<Move>| view.spells(moves, text);
            view.read_move(text)
                .ok()
                .filter(is_as_described)
                .ok_or(illegal)
        })
    }

    fn advice(&mut self, bot: String) -> Result<String> {
        let game = self.session.game();
        let adviser = match self.advisers.entry(bot) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                let adviser = Adviser::new(new.key().parse()?, game)?;
                new.insert(adviser)
            }
        };
        Ok(game.ruleset().spell(adviser.advise(game)?))
    }
}

impl PyGame {
    pub fn of(game: Game) -> Self {
        Self(GilAwareMutex::new(GameState::new(game)))
    }

    pub fn snapshot(&self, py: Python) -> PyResult<Game> {
        Ok(self.0.lock(py)?.game().clone())
    }

    /// Does short work, with the lock and the GIL held.
    fn locked<T>(&self, py: Python, work: impl FnOnce(&mut GameState) -> Result<T>) -> PyResult<T> {
        let mut state = self.0.lock(py)?;
        attend(|| work(&mut state))
    }

    /// Does long work on a copy, with neither the lock nor the GIL, so that no thread waits for it.
    fn on_copy<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(Game) -> Result<T> + Send,
    ) -> PyResult<T> {
        let game = self.snapshot(py)?;
        release(py, || work(game))
    }

    /// Works with `expert`, or else with an expert at the table. Returns `None` if there is
    /// neither.
    fn with_analyst<T: Send>(
        &self,
        py: Python,
        expert: Option<&AgentArgument>,
        work: impl FnOnce(&Game, &Analyst) -> Result<T> + Send,
    ) -> PyResult<Option<T>> {
        let (result, warning) = self.on_copy(py, |game| {
            let analyst = match expert {
                Some(expert) => Some(Analyst::new(&game, &expert.agent()?)?),
                None => Analyst::seated(&game),
            };
            match analyst {
                Some(analyst) => Ok((Some(work(&game, &analyst)?), analyst.warning)),
                None => Ok((None, None)),
            }
        })?;
        warn(py, warning.as_slice())?;
        Ok(result)
    }

    fn viewer(&self, py: Python, seat: Option<Integer>) -> PyResult<Option<Seat>> {
        let Some(number) = natural_or_none("seat", seat)? else {
            return Ok(None);
        };
        self.locked(py, |state| state.game().ruleset().seat(number).map(Some))
    }
}

#[pymethods]
impl PyGame {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        attend(|| Game::from_text(text, "pickle")).map(Self::of)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        let text = self.locked(py, |state| Ok(state.game().to_text()))?;
        Ok((py.get_type::<Self>(), (text,)))
    }

    #[staticmethod]
    #[pyo3(signature = (setup, seed, number, manual))]
    fn deal(
        setup: &PySetup,
        seed: Option<Integer>,
        number: Integer,
        manual: bool,
    ) -> PyResult<Self> {
        let seed = seed_or_fresh(seed)?;
        let number = natural("game", number)?;
        let mut game = attend(|| Game::new(setup.0.clone(), seed, number))?;
        game.manual = manual;
        Ok(Self::of(game))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        release(py, || Game::load(&path)).map(Self::of)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.on_copy(py, |game| game.save(&path))
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        let state = self.0.lock(py)?;
        let copy = GameState {
            spaces: state.spaces.clone(),
            ..GameState::new(state.game().clone())
        };
        Ok(Self(GilAwareMutex::new(copy)))
    }

    /// The seed, the game's number, and the last round.
    fn numbers(&self, py: Python) -> PyResult<(u64, u64, u32)> {
        let state = self.0.lock(py)?;
        let game = state.game();
        Ok((game.seed(), game.number(), game.position().last_round()))
    }

    fn pending(&self, py: Python) -> PyResult<Option<Pending>> {
        Ok(pending(self.0.lock(py)?.game()))
    }

    fn state(&self, py: Python, seat: Option<Integer>) -> PyResult<String> {
        let viewer = self.viewer(py, seat)?;
        self.locked(py, |state| {
            Ok(state.session.view(viewer).state()?.to_string())
        })
    }

    fn hides(&self, py: Python) -> PyResult<bool> {
        Ok(self.0.lock(py)?.game().ruleset().hides())
    }

    /// Whether a rule deals secrets or cards that only their holder sees.
    fn has_secrets(&self, py: Python) -> PyResult<bool> {
        Ok(self.0.lock(py)?.game().ruleset().has_private_knowledge())
    }

    /// The seat that is to move, and whether its move is one of chance. It is quicker than `pending`.
    fn mover(&self, py: Python) -> PyResult<Option<(usize, bool)>> {
        let state = self.0.lock(py)?;
        let step = state.game().position().step();
        Ok(step.seat().map(|seat| (seat.index(), step.is_chance())))
    }

    /// The winners' colours.
    fn winners(&self, py: Python) -> PyResult<Vec<String>> {
        let state = self.0.lock(py)?;
        let game = state.game();
        let colour = |seat: Seat| game.ruleset().edition[seat].id.clone();
        Ok(game.position().winners().iter().map(colour).collect())
    }

    fn play_out(&self, py: Python, bot: AgentArgument) -> PyResult<()> {
        let warning = {
            let session = &mut self.0.lock(py)?.session;
            release(py, || {
                let mut adviser = Adviser::new(bot.agent()?, session.game())?;
                session.play_out(&mut adviser)?;
                Ok(adviser.warning())
            })?
        };
        warn(py, warning.as_slice())
    }

    /// A hash of what `seat` knows, or of everything if no seat is given.
    fn fingerprint(&self, py: Python, seat: Option<Integer>) -> PyResult<u64> {
        let viewer = self.viewer(py, seat)?;
        let state = self.0.lock(py)?;
        Ok(match viewer {
            Some(seat) => state.session.view(seat).board().state_hash(),
            None => state.game().state_hash(),
        })
    }

    /// A hash of what the whole table knows.
    fn public_fingerprint(&self, py: Python) -> PyResult<u64> {
        self.locked(py, |state| Ok(state.game().view(None).state_hash()))
    }

    /// Whether the pending move is to be hidden from the other players.
    fn is_sealed(&self, py: Python) -> PyResult<bool> {
        let state = self.0.lock(py)?;
        Ok(state.game().position().is_sealed(state.game().ruleset()))
    }

    fn max_decisions(&self, py: Python) -> PyResult<u64> {
        Ok(self.0.lock(py)?.game().ruleset().max_decisions())
    }

    /// Every move that chance can ever make in this game.
    fn outcomes(&self, py: Python) -> PyResult<Vec<String>> {
        let state = self.0.lock(py)?;
        let ruleset = state.game().ruleset();
        Ok(ruleset.outcomes().map(|play| ruleset.spell(play)).collect())
    }

    fn events(&self, py: Python, seat: Option<Integer>) -> PyResult<String> {
        let viewer = self.viewer(py, seat)?;
        let events = self.on_copy(py, |game| Session::scripted(game).view(viewer).events())?;
        Ok(Json::from(events).to_string())
    }

    /// Plays a new game's dice and cards up to its first decision.
    fn roll_on(&self, py: Python) -> PyResult<()> {
        self.locked(py, |state| state.apply(HostCommand::Start).map(drop))
    }

    fn play(&self, py: Python, text: &str) -> PyResult<String> {
        self.locked(py, |state| {
            let moves = state.moves_in(text)?;
            state.events_of(HostCommand::Moves(moves))
        })
    }

    #[pyo3(signature = (action, layout))]
    fn act(&self, py: Python, action: Integer, layout: Option<&PyLayout>) -> PyResult<String> {
        let action = action.to_action()?;
        self.locked(py, |state| {
            let (play, _) =
                state
                    .spaces(layout)?
                    .read_action(state.game().position(), action, true)?;
            state.events_of(PlayerCommand::Play(play))
        })
    }

    /// The moves that `line` would be at the prompt: one, or an action with its arguments.
    fn read(&self, py: Python, line: &str, language: &str) -> PyResult<Vec<String>> {
        self.locked(py, |state| {
            let mover = state.game().position().step().seat();
            let view = state.session.view(mover).in_language(language.parse()?);
            let moves = view.read_move(line)?.into_iter();
            Ok(moves
                .map(|play| state.game().ruleset().spell(play))
                .collect())
        })
    }

    /// The pending step in words, as its player may know it. There is none at the end.
    fn prompt(&self, py: Python) -> PyResult<Option<String>> {
        self.locked(py, |state| {
            let Some(mover) = state.game().position().step().seat() else {
                return Ok(None);
            };
            Ok(Some(
                state.session.view(mover).question_or_default()?.plain(),
            ))
        })
    }

    fn describe(&self, py: Python, seat: Integer, language: &str, rules: bool) -> PyResult<String> {
        let account = if rules {
            Account::Whole
        } else {
            Account::Changes
        };
        let number = natural("seat", seat)?;
        self.on_copy(py, |game| {
            let seat = game.ruleset().seat(number)?;
            Session::scripted(game)
                .view(seat)
                .in_language(language.parse()?)
                .describe(account)
        })
    }

    #[pyo3(signature = (seed, seat))]
    fn reseed(&self, py: Python, seed: Option<Integer>, seat: Option<Integer>) -> PyResult<()> {
        let seed = seed_or_fresh(seed)?;
        let viewer = self.viewer(py, seat)?;
        self.locked(py, |state| {
            state.apply(HostCommand::Reseed { seed, viewer }).map(drop)
        })
    }

    fn change_rule(&self, py: Python, change: &str, rule: String) -> PyResult<String> {
        self.locked(py, |state| {
            let change = RuleChange::find("change", change).map_err(Error::usage)?;
            state.events_of(HostCommand::Rule { change, rule })
        })
    }

    /// Returns the lines that the code printed.
    fn lua(&self, py: Python, code: String) -> PyResult<Vec<String>> {
        let reply = self.locked(py, |state| state.apply(HostCommand::Lua(code)))?;
        Ok(reply.messages.iter().map(Message::plain).collect())
    }

    fn undo(&self, py: Python) -> PyResult<()> {
        self.locked(py, |state| state.apply(HostCommand::Undo).map(drop))
    }

    fn advice(&self, py: Python, bot: AgentArgument) -> PyResult<String> {
        if let AgentArgument::Named(name) = &bot
            && !name.ends_with(".expert")
        {
            let word = name.trim().to_lowercase();
            let is_slow = word.starts_with("search") || word.starts_with("expert");
            let state = &mut **self.0.lock(py)?;
            let advise = || state.advice(name.clone());
            return if is_slow {
                release(py, advise)
            } else {
                attend(advise)
            };
        }
        // An expert's file may change, and may need a warning, so its adviser is not kept.
        let advice = self.with_analyst(py, Some(&bot), |game, _| {
            let play = Adviser::new(bot.agent()?, game)?.advise(game)?;
            Ok(game.ruleset().spell(play))
        })?;
        Ok(advice.unwrap_or_default())
    }

    /// Each seat's chance, as far as `seat` or the whole table can tell.
    #[pyo3(signature = (expert, seat))]
    fn chances(
        &self,
        py: Python,
        expert: AgentArgument,
        seat: Option<Integer>,
    ) -> PyResult<Option<Vec<f64>>> {
        let viewer = self.viewer(py, seat)?;
        self.with_analyst(py, Some(&expert), |game, analyst| {
            analyst.chances(game, viewer)
        })
    }

    /// Each move's chance, if an expert is given or seated.
    #[pyo3(signature = (expert))]
    fn expert_hint(
        &self,
        py: Python,
        expert: Option<AgentArgument>,
    ) -> PyResult<Option<Vec<(String, f64)>>> {
        self.with_analyst(py, expert.as_ref(), |game, analyst| {
            let spelt = |(play, chance): (Move, f64)| (game.ruleset().spell(play), chance);
            Ok(analyst.moves(game)?.into_iter().map(spelt).collect())
        })
    }

    /// What the prompt's `hint` says, if an expert is given or seated.
    #[pyo3(signature = (expert, language))]
    fn explain(
        &self,
        py: Python,
        expert: Option<AgentArgument>,
        language: &str,
    ) -> PyResult<Option<String>> {
        self.with_analyst(py, expert.as_ref(), |game, analyst| {
            if game.position().step().decider().is_none() {
                return Err(Error::usage(
                    "no decision is pending, so there is nothing to explain",
                ));
            }
            let messages = counsel::hint(game, analyst, language.parse()?)?;
            Ok(Vec::from_iter(messages.iter().map(Message::plain)).join("\n"))
        })
    }

    /// Each move's win rate in `games` rollouts, as JSON.
    fn hint(&self, py: Python, games: Integer) -> PyResult<String> {
        let games: u32 = natural("games", games)?;
        let no_time_limit = Duration::from_secs(u32::MAX.into());
        self.on_copy(py, |game| {
            let entry = |prospect: &Prospect| {
                let rate = Rate::new(prospect.wins, prospect.games.into());
                (game.ruleset().spell(prospect.play), json!(rate))
            };
            let rates: Json = game
                .prospects(games, no_time_limit)?
                .iter()
                .map(entry)
                .collect();
            Ok(rates.to_string())
        })
    }

    fn at(&self, py: Python, moves: Integer) -> PyResult<Self> {
        let moves = natural("the number of moves", moves)?;
        self.on_copy(py, |game| game.at(moves)).map(Self::of)
    }

    #[pyo3(signature = (expert, html, language))]
    fn review(
        &self,
        py: Python,
        expert: Option<AgentArgument>,
        html: Option<PathBuf>,
        language: &str,
    ) -> PyResult<String> {
        let expert = agent_or_none(expert)?;
        let review = self.on_copy(py, |game| {
            europoly_repl::review(
                &game,
                expert.as_ref(),
                html.as_deref(),
                language.parse()?,
                &mut drop,
            )
        })?;
        warn(py, &review.warnings)?;
        Ok(json!(review).to_string())
    }

    /// The names of the actions and of the observation's entries.
    #[pyo3(signature = (layout))]
    fn names(&self, py: Python, layout: Option<&PyLayout>) -> PyResult<(Vec<String>, Vec<String>)> {
        let spaces = self.locked(py, |state| state.spaces(layout))?;
        Ok((
            spaces.action_names.clone(),
            spaces.observation_names.clone(),
        ))
    }

    #[pyo3(signature = (seat, layout))]
    fn observe<'py>(
        &self,
        py: Python<'py>,
        seat: Integer,
        layout: Option<&PyLayout>,
    ) -> PyResult<Seen<'py>> {
        let seat = natural("seat", seat)?;
        let (observation, mask) = self.locked(py, |state| {
            let spaces = state.spaces(layout)?;
            state.game().observation(&spaces, seat)
        })?;
        Ok((
            PyArray1::from_vec(py, observation),
            PyArray1::from_vec(py, mask),
        ))
    }

    #[pyo3(signature = (layout))]
    fn successors<'py>(
        &self,
        py: Python<'py>,
        layout: Option<&PyLayout>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (rows, size) = self.locked(py, |state| {
            let spaces = state.spaces(layout)?;
            Ok((
                state.game().afterstates(&spaces)?,
                spaces.observation_names.len(),
            ))
        })?;
        let shape = [rows.len() / size, size];
        PyArray1::from_vec(py, rows).reshape(shape)
    }

    fn returns(&self, py: Python) -> PyResult<Vec<f64>> {
        let state = self.0.lock(py)?;
        Ok(final_returns(
            state.game().position(),
            state.game().ruleset().players,
        ))
    }

    #[pyo3(signature = (language, width))]
    fn board(&self, py: Python, language: &str, width: Option<Integer>) -> PyResult<String> {
        let columns: Option<usize> = natural_or_none("width", width)?;
        self.locked(py, |state| {
            if let Some(columns) = columns.filter(|columns| !BOARD_WIDTHS.contains(columns)) {
                let (least, most) = BOARD_WIDTHS.into_inner();
                return Err(Error::usage(format!(
                    "a board is {least} to {most} columns wide, not {columns}"
                )));
            }
            europoly_repl::draw_board(on_screen(state.game()), language.parse()?, columns)
        })
    }

    fn picture<'py>(&self, py: Python<'py>, language: &str) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let picture = self.on_copy(py, |game| Picture::of(on_screen(&game), language.parse()?))?;
        PyArray1::from_vec(py, picture.pixels).reshape([picture.height, picture.width, 3])
    }

    fn png(&self, py: Python) -> PyResult<Vec<u8>> {
        self.on_copy(py, |game| {
            Picture::of(on_screen(&game), Language::En)?.to_png()
        })
    }

    /// Plays a copy at the prompt, and returns it as it was left. `players` replace the game's own,
    /// and `ask` holds the policies among them.
    #[pyo3(signature = (players, language, minutes, ask))]
    fn at_prompt(
        &self,
        py: Python,
        players: Option<Vec<Option<AgentArgument>>>,
        language: Option<&str>,
        minutes: Option<Real>,
        ask: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let table = TableArguments::new(players, language, minutes, ask)?;
        let left = self.on_copy(py, |mut game| {
            table.seat(&mut game)?;
            europoly_repl::play(Session::with_stand_ins(
                game,
                table.language,
                table.stand_ins,
            )?)
        })?;
        Ok(Self::of(left))
    }
}

/// A board shows what the one person at the table knows, or else what everyone does.
fn on_screen(game: &Game) -> GameView<'_> {
    game.view(game.only_human())
}

fn pending(game: &Game) -> Option<Pending> {
    let ruleset = game.ruleset();
    let position = game.position();
    let step = position.step();
    let seat = step.seat()?;
    let moves = position.legal_moves(ruleset).into_iter();
    let probabilities = position
        .odds(ruleset)
        .into_iter()
        .map(|(_, probability)| probability);
    let (object, amount) = step.stake();
    Some((
        ruleset.step_name(step).into(),
        seat.index(),
        ruleset.edition[seat].id.clone(),
        moves.map(|play| ruleset.spell(play)).collect(),
        step.is_chance().then(|| probabilities.collect()),
        object.map(|id| ruleset.edition[id].name.id.clone()),
        amount.map(|sum| sum.0),
        position
            .range(ruleset)
            .map(|range| [range.min, range.max, range.step]),
    ))
}
