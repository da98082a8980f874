//! Tables of people: what `play` and `serve` are given, and `serve` itself.

use std::time::Duration;

use europoly_core::Result;
use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::postpone_first_use;
use europoly_core::internal::game::Game;
use europoly_core::internal::narration::Language;
use europoly_core::internal::nouns::{Id, Seat};
use europoly_repl::{Autosave, ServeOptions, duration, language_of_locale, resume_table};
use pyo3::prelude::*;

use crate::bridge::{Integer, Real, forget_raised, natural_or_none, raise, release};
use crate::game::PyGame;
use crate::policy::policies_by_seat;
use crate::setup::{AgentArgument, agents};

pub struct TableArguments {
    players: Option<Vec<Agent>>,
    clock: Option<Duration>,
    pub language: Language,
    pub stand_ins: Vec<Option<Agent>>,
}

impl TableArguments {
    /// `players` replace the game's own, and `ask` holds the policies among them.
    pub fn new(
        players: Option<Vec<Option<AgentArgument>>>,
        language: Option<&str>,
        minutes: Option<Real>,
        ask: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let clock = minutes.map(|minutes| duration(minutes.0));
        let language = language.map_or_else(|| Ok(language_of_locale()), str::parse);
        let stand_ins = ask.map(|ask| policies_by_seat(ask, Seat::LIMIT));
        Ok(Self {
            players: players.map(agents).transpose()?,
            clock: clock.transpose().map_err(raise)?,
            language: language.map_err(raise)?,
            stand_ins: stand_ins.unwrap_or_default(),
        })
    }

    /// Gives `game` the players and the clock.
    pub fn seat(&self, game: &mut Game) -> Result<()> {
        game.clock = self.clock.or(game.clock);
        match &self.players {
            Some(players) => game.reseat(players.clone()),
            None => Ok(()),
        }
    }
}

/// The keywords that `serve` has beyond those of `play`, and `threads`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct ServerArguments {
    port: Option<Integer>,
    host: Option<String>,
    lan: bool,
    hints: bool,
    json: bool,
    browser: bool,
    threads: Option<Integer>,
}

/// Sets whether `expert` trains only once it must play, on this thread, and returns what the setting was.
#[pyfunction]
pub fn postpone_training(is_postponed: bool) -> bool {
    postpone_first_use(is_postponed)
}

/// Serves a copy of `game`, or with none the last served game, and returns it as it was left.
#[pyfunction]
#[pyo3(signature = (game, players, language, minutes, ask, server))]
pub fn serve(
    py: Python,
    game: Option<&PyGame>,
    players: Option<Vec<Option<AgentArgument>>>,
    language: Option<&str>,
    minutes: Option<Real>,
    ask: Option<Py<PyAny>>,
    server: ServerArguments,
) -> PyResult<PyGame> {
    let table = TableArguments::new(players, language, minutes, ask)?;
    let options = ServeOptions {
        language: table.language,
        port: natural_or_none("port", server.port)?,
        host: server.host,
        lan: server.lan,
        hints: server.hints,
        json: server.json,
        opens_browser: server.browser,
        threads: natural_or_none("threads", server.threads)?,
        stand_ins: table.stand_ins.clone(),
    };
    let given = game.map(|game| game.snapshot(py)).transpose()?;
    let left = release(py, || {
        let (mut game, autosave) = match given {
            Some(game) => (game, Autosave::default()),
            None => resume_table(table.language)?,
        };
        table.seat(&mut game)?;
        europoly_repl::serve(game, autosave, options)
    })?;
    forget_raised();
    Ok(PyGame::of(left))
}
