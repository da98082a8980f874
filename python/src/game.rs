use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use europoly_core::engine::{Move, News};
use europoly_core::game::{self, Adviser, Judge};
use europoly_core::gym::{self, Spaces};
use europoly_core::lab::Rate;
use europoly_core::lua::Console;
use europoly_core::nouns::{Id, Seat};
use europoly_core::words::{RuleChange, Word};
use europoly_core::{Error, Result};
use europoly_repl::{Language, Picture};
use numpy::{PyArray1, PyArray2, PyArray3, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyType;
use serde_json::{Value as Json, json};

use crate::bridge::{attend, consult, natural, release, warn};
use crate::gil_aware_mutex::GilAwareMutex;
use crate::policy::{Layout, shared};
use crate::setup::{Seated, Setup, seat, seed_or_fresh};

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

#[pyclass(frozen, module = "europoly._native")]
pub struct Game(GilAwareMutex<Kept>);

struct Kept {
    game: game::Game,
    /// With the layout that they were made for.
    spaces: Option<(Arc<Spaces>, Option<Arc<gym::Layout>>)>,
    advisers: HashMap<String, Adviser>,
    console: Option<Console>,
}

impl Kept {
    fn spaces(&mut self, layout: Option<&Layout>) -> Result<Arc<Spaces>> {
        let ruleset = &self.game.rulebook().ruleset;
        let layout = shared(layout);
        let fits = |(spaces, of): &(Arc<Spaces>, Option<Arc<_>>)| {
            Arc::ptr_eq(&spaces.ruleset, ruleset)
                && of.as_ref().map(Arc::as_ptr) == layout.as_ref().map(Arc::as_ptr)
        };
        let spaces = match self.spaces.take().filter(fits) {
            Some((spaces, _)) => spaces,
            None => Arc::new(Spaces::within(layout.as_deref(), ruleset)?),
        };
        Ok(self.spaces.insert((spaces, layout)).0.clone())
    }
}

impl Game {
    pub fn of(mut game: game::Game) -> Self {
        game.keep_news();
        Self(GilAwareMutex::new(Kept {
            game,
            spaces: None,
            advisers: HashMap::new(),
            console: None,
        }))
    }

    pub fn snapshot(&self, py: Python) -> PyResult<game::Game> {
        Ok(self.0.take(py)?.game.clone())
    }

    /// Short work, in this thread's turn.
    fn with<T>(&self, py: Python, work: impl FnOnce(&mut Kept) -> Result<T>) -> PyResult<T> {
        let mut kept = self.0.take(py)?;
        attend(|| work(&mut kept))
    }

    /// Long work that only reads, on a copy and without the GIL, so that it keeps nobody waiting.
    fn aside<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(game::Game) -> Result<T> + Send,
    ) -> PyResult<T> {
        let game = self.snapshot(py)?;
        release(py, || work(game))
    }

    /// Work with the given expert, or else with one that is seated, if any is.
    fn judged<T: Send>(
        &self,
        py: Python,
        expert: Option<&Seated>,
        work: impl FnOnce(&game::Game, &Judge) -> Result<T> + Send,
    ) -> PyResult<Option<T>> {
        let (done, warning) = self.aside(py, |game| {
            let judge = match expert {
                Some(expert) => Some(Judge::new(&game, &expert.player()?)?),
                None => Judge::seated(&game),
            };
            Ok((
                judge.as_ref().map(|judge| work(&game, judge)).transpose()?,
                judge.and_then(|judge| judge.warning),
            ))
        })?;
        warn(py, warning.as_slice()).map(|()| done)
    }

    fn viewer(&self, py: Python, seat: Option<i128>) -> PyResult<Option<Seat>> {
        let Some(seat): Option<usize> = seat.map(|seat| natural("seat", seat)).transpose()? else {
            return Ok(None);
        };
        self.with(py, |kept| kept.game.ruleset().seat(seat).map(Some))
    }

    /// Makes a change and lets chance follow it, as one thing to undo.
    fn change<T>(&self, py: Python, work: impl FnOnce(&mut Kept) -> Result<T>) -> PyResult<String> {
        self.with(py, |kept| {
            let before = kept.game.history_len();
            let done = work(kept);
            let game = &mut kept.game;
            let rolls_on = !game.manual && game.history_len() > before;
            let done = done.and_then(|_| {
                if rolls_on {
                    game.roll_on(&mut Vec::new())
                } else {
                    Ok(())
                }
            });
            game.mark(before);
            let news = game.take_news();
            done.map(|()| told(game, &news, None).collect::<Json>().to_string())
        })
    }
}

#[pymethods]
impl Game {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        attend(|| game::Game::from_text(text, "pickle")).map(Self::of)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyType>, (String,))> {
        Ok((
            py.get_type::<Self>(),
            (self.with(py, |kept| Ok(kept.game.to_text()))?,),
        ))
    }

    #[staticmethod]
    #[pyo3(signature = (setup, seed, number, manual))]
    fn deal(setup: &Setup, seed: Option<i128>, number: i128, manual: bool) -> PyResult<Self> {
        let seed = seed_or_fresh(seed)?;
        let number = natural("game", number)?;
        let mut game = attend(|| game::Game::new(setup.0.clone(), seed, number))?;
        game.manual = manual;
        Ok(Self::of(game))
    }

    #[staticmethod]
    fn load(py: Python, path: PathBuf) -> PyResult<Self> {
        release(py, || game::Game::load(&path)).map(Self::of)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.aside(py, |game| game.save(&path))
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        let copy = |it: &mut Kept| {
            Ok(Kept {
                game: it.game.clone(),
                spaces: it.spaces.clone(),
                advisers: HashMap::new(),
                console: None,
            })
        };
        self.with(py, copy)
            .map(|kept| Self(GilAwareMutex::new(kept)))
    }

    /// The seed, the game's number, and the last round.
    fn numbers(&self, py: Python) -> PyResult<(u64, u64, u32)> {
        self.with(py, |Kept { game, .. }| {
            Ok((game.seed(), game.number(), game.position().last_round()))
        })
    }

    fn pending(&self, py: Python) -> PyResult<Option<Pending>> {
        self.with(py, |kept| Ok(pending(&kept.game)))
    }

    fn state(&self, py: Python, seat: Option<i128>) -> PyResult<String> {
        let seat = self.viewer(py, seat)?;
        self.with(py, |kept| Ok(kept.game.shown_to(seat).state()?.to_string()))
    }

    fn hides(&self, py: Python) -> PyResult<bool> {
        self.with(py, |kept| Ok(kept.game.ruleset().hides()))
    }

    /// Of what a seat can know, or with none of everything.
    fn fingerprint(&self, py: Python, seat: Option<i128>) -> PyResult<u64> {
        let seat = self.viewer(py, seat)?;
        self.with(py, |Kept { game, .. }| {
            Ok(seat.map_or(game.fingerprint(), |_| game.shown_to(seat).fingerprint()))
        })
    }

    /// Every move that chance can ever make in this game.
    fn outcomes(&self, py: Python) -> PyResult<Vec<String>> {
        self.with(py, |kept| {
            Ok(Vec::from_iter(
                kept.game
                    .ruleset()
                    .outcomes()
                    .map(|it| kept.game.ruleset().spell(it)),
            ))
        })
    }

    fn events(&self, py: Python, seat: Option<i128>) -> PyResult<String> {
        let seat = self.viewer(py, seat)?;
        self.aside(py, |game| {
            let mut all = Vec::new();
            game.replay_news(|game, news| all.extend(told(game, news, seat)))?;
            Ok(Json::from(all).to_string())
        })
    }

    fn roll_on(&self, py: Python) -> PyResult<()> {
        self.with(py, |Kept { game, .. }| {
            game.roll_on(&mut Vec::new())
                .map(|()| drop(game.take_news()))
        })
    }

    fn play(&self, py: Python, text: &str) -> PyResult<String> {
        self.change(py, |Kept { game, .. }| game.play(game.parse(text)?))
    }

    #[pyo3(signature = (action, layout))]
    fn act(&self, py: Python, action: i64, layout: Option<&Layout>) -> PyResult<String> {
        self.change(py, |kept| {
            kept.spaces(layout)?
                .decode_legal(&kept.game, action)
                .and_then(|play| kept.game.play(play))
        })
    }

    /// The move that `line` would be at the prompt.
    fn read(&self, py: Python, line: &str, language: &str) -> PyResult<String> {
        self.with(py, |Kept { game, .. }| {
            europoly_repl::read_move(game, line, language.parse()?)
                .map(|play| game.ruleset().spell(play))
        })
    }

    fn prompt(&self, py: Python) -> PyResult<Option<String>> {
        self.with(py, |kept| {
            europoly_repl::pending_question(&kept.game, Language::En)
        })
    }

    fn describe(&self, py: Python, seat: i128, language: &str) -> PyResult<String> {
        let seat = natural("seat", seat)?;
        self.aside(py, |game| {
            europoly_repl::describe(&game, game.ruleset().seat(seat)?, language.parse()?)
        })
    }

    #[pyo3(signature = (seed, seat))]
    fn reseed(&self, py: Python, seed: Option<i128>, seat: Option<i128>) -> PyResult<()> {
        let seed = seed_or_fresh(seed)?;
        let seat = self.viewer(py, seat)?;
        self.with(py, |Kept { game, .. }| {
            let was_asked = game.position().step().decider().is_some();
            game.reseed(seed, seat)?;
            // A new secret may have closed another's only action.
            if was_asked && !game.manual {
                game.roll_on(&mut Vec::new())?;
            }
            game.take_news();
            Ok(())
        })
    }

    fn change_rule(&self, py: Python, change: &str, rule: &str) -> PyResult<String> {
        self.change(py, |kept| {
            kept.game.change_rule(
                RuleChange::find("change", change).map_err(Error::usage)?,
                rule,
            )
        })
    }

    fn lua(&self, py: Python, code: &str) -> PyResult<Vec<String>> {
        let mut printed = Vec::new();
        self.change(py, |kept| {
            kept.game
                .evaluate(&mut kept.console, code)
                .map(|(lines, _)| printed = lines)
        })?;
        Ok(printed)
    }

    fn undo(&self, py: Python) -> PyResult<()> {
        self.with(py, |kept| {
            if kept.game.undo()? {
                Ok(())
            } else {
                Err(Error::usage("there is nothing to undo"))
            }
        })
    }

    fn advice(&self, py: Python, bot: Seated) -> PyResult<String> {
        let bot = match bot {
            Seated::Named(name) if !name.ends_with(".expert") => name,
            expert => {
                let advise = |game: &game::Game, _: &Judge| {
                    Adviser::new(expert.player()?, game)?
                        .advise(game)
                        .map(|it| game.ruleset().spell(it))
                };
                return self
                    .judged(py, Some(&expert), advise)
                    .map(Option::unwrap_or_default);
            }
        };
        let Kept { game, advisers, .. } = &mut **self.0.take(py)?;
        let is_slow = ["search", "expert"]
            .iter()
            .any(|slow| bot.trim().to_lowercase().starts_with(slow));
        let advise = || {
            let adviser = match advisers.entry(bot) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(new) => {
                    let adviser = Adviser::new(new.key().parse()?, game)?;
                    new.insert(adviser)
                }
            };
            adviser.advise(game).map(|play| game.ruleset().spell(play))
        };
        if is_slow {
            release(py, advise)
        } else {
            attend(advise)
        }
    }

    /// Each seat's chance, as far as `seat` or the whole table can tell.
    #[pyo3(signature = (expert, seat))]
    fn chances(
        &self,
        py: Python,
        expert: Seated,
        seat: Option<i128>,
    ) -> PyResult<Option<Vec<f64>>> {
        let viewer = self.viewer(py, seat)?;
        self.judged(py, Some(&expert), |game, judge| judge.chances(game, viewer))
    }

    /// Each move's chance, if an expert is given or seated.
    #[pyo3(signature = (expert))]
    fn expert_hint(
        &self,
        py: Python,
        expert: Option<Seated>,
    ) -> PyResult<Option<Vec<(String, f64)>>> {
        self.judged(py, expert.as_ref(), |game, judge| {
            Ok(judge
                .moves(game)?
                .into_iter()
                .map(|(play, chance)| (game.ruleset().spell(play), chance))
                .collect())
        })
    }

    fn hint(&self, py: Python, games: i128) -> PyResult<String> {
        let games: u32 = natural("games", games)?;
        self.aside(py, |game| {
            let rate = |it: &game::Prospect| {
                (
                    game.ruleset().spell(it.play),
                    json!(Rate::new(it.wins, it.games.into())),
                )
            };
            Ok(game
                .prospects(games, Duration::from_secs(u32::MAX.into()))?
                .iter()
                .map(rate)
                .collect::<Json>()
                .to_string())
        })
    }

    fn at(&self, py: Python, moves: i128) -> PyResult<Self> {
        let moves = natural("the number of moves", moves)?;
        self.aside(py, |game| game.at(moves)).map(Self::of)
    }

    #[pyo3(signature = (expert, html, language))]
    fn review(
        &self,
        py: Python,
        expert: Option<Seated>,
        html: Option<PathBuf>,
        language: &str,
    ) -> PyResult<String> {
        let review = self.aside(py, |game| {
            let expert = expert.map(|expert| expert.player()).transpose()?;
            europoly_repl::review(
                &game,
                expert.as_ref(),
                html.as_deref(),
                language.parse()?,
                &mut drop,
            )
        })?;
        warn(py, &review.warnings).map(|()| json!(review).to_string())
    }

    /// The names of the actions and of the observation's entries.
    #[pyo3(signature = (layout))]
    fn names(&self, py: Python, layout: Option<&Layout>) -> PyResult<(Vec<String>, Vec<String>)> {
        let spaces = self.with(py, |kept| kept.spaces(layout))?;
        Ok((
            spaces.action_names.clone(),
            spaces.observation_names.clone(),
        ))
    }

    #[pyo3(signature = (seat, layout))]
    fn observe<'py>(
        &self,
        py: Python<'py>,
        seat: i128,
        layout: Option<&Layout>,
    ) -> PyResult<Seen<'py>> {
        let seat = natural("seat", seat)?;
        let (observation, mask) =
            self.with(py, |kept| kept.spaces(layout)?.observe(&kept.game, seat))?;
        Ok((
            PyArray1::from_vec(py, observation),
            PyArray1::from_vec(py, mask),
        ))
    }

    #[pyo3(signature = (layout))]
    fn successors<'py>(
        &self,
        py: Python<'py>,
        layout: Option<&Layout>,
    ) -> PyResult<Bound<'py, PyArray2<f32>>> {
        let (rows, size) = self.with(py, |kept| {
            let spaces = kept.spaces(layout)?;
            Ok((
                spaces.successors(&kept.game)?,
                spaces.observation_names.len(),
            ))
        })?;
        let shape = [rows.len() / size, size];
        PyArray1::from_vec(py, rows).reshape(shape)
    }

    fn returns(&self, py: Python) -> PyResult<Vec<f64>> {
        self.with(py, |Kept { game, .. }| {
            Ok(gym::returns(game.position(), game.ruleset().players))
        })
    }

    fn board(&self, py: Python, language: &str) -> PyResult<String> {
        self.with(py, |kept| {
            europoly_repl::draw_board(&kept.game, language.parse()?)
        })
    }

    fn picture<'py>(&self, py: Python<'py>, language: &str) -> PyResult<Bound<'py, PyArray3<u8>>> {
        let Picture {
            width,
            height,
            pixels,
        } = self.aside(py, |game| Picture::of(&game, language.parse()?))?;
        PyArray1::from_vec(py, pixels).reshape([height, width, 3])
    }

    fn png(&self, py: Python) -> PyResult<Vec<u8>> {
        self.aside(py, |game| Picture::of(&game, Language::En)?.to_png())
    }

    /// Plays a copy at the prompt, with these players if any are given, and returns it as it was
    /// left.
    #[pyo3(signature = (players, language, minutes, ask))]
    fn at_prompt(
        &self,
        py: Python,
        players: Option<Vec<Option<Seated>>>,
        language: Option<&str>,
        minutes: Option<f64>,
        ask: Option<Py<PyAny>>,
    ) -> PyResult<Self> {
        let players = players.map(seat).transpose()?;
        let left = self.aside(py, |mut game| {
            players.map(|players| game.reseat(players)).transpose()?;
            game.clock = minutes
                .map(europoly_repl::duration)
                .transpose()?
                .or(game.clock);
            let mut policy =
                ask.map(|ask| move |game: &game::Game, seat: Seat| decide(&ask, game, seat));
            let language = language.map_or_else(|| Ok(Language::of_locale()), str::parse)?;
            europoly_repl::play(game, language, policy.as_mut().map(|policy| policy as _))
        });
        left.map(Self::of)
    }
}

fn told(game: &game::Game, news: &[News], viewer: Option<Seat>) -> impl Iterator<Item = Json> {
    news.iter()
        .filter_map(move |news| news.to_json(game.ruleset(), viewer))
}

fn pending(game: &game::Game) -> Option<Pending> {
    let ruleset = game.ruleset();
    let position = game.position();
    let step = position.step();
    let seat = position.step().seat()?;
    let moves = position
        .legal_moves(ruleset)
        .into_iter()
        .map(|play| ruleset.spell(play))
        .collect();
    let odds = step.is_chance().then(|| {
        position
            .odds(ruleset)
            .into_iter()
            .map(|(_, odds)| odds)
            .collect()
    });
    let (object, amount) = step.stake();
    let colour = ruleset.edition[seat].id.clone();
    let object = object.map(|id| ruleset.edition[id].name.id.clone());
    let range = position
        .range(ruleset)
        .map(|range| [range.min, range.max, range.step]);
    Some((
        ruleset.kind_of(step).into(),
        seat.index(),
        colour,
        moves,
        odds,
        object,
        amount.map(|sum| sum.0),
        range,
    ))
}

fn decide(ask: &Py<PyAny>, game: &game::Game, seat: Seat) -> Result<Move> {
    let spaces = Spaces::new(&game.rulebook().ruleset);
    let (observation, mask) = spaces.observe(game, seat.index())?;
    let actions = consult(ask)(seat.index(), 1, observation, mask)?;
    spaces
        .decode(game, actions.first().copied().unwrap_or(-1))
        .map(|(play, _)| play)
}
