//! A session at one moment, for other threads to look at while the game goes on.

use std::ops::RangeInclusive;
use std::time::SystemTime;

use super::early_answers::{EarlyAnswers, when_asked};
use super::table::Mode;
use super::{Session, Waiting};
use crate::Result;
use crate::internal::engine::Step;
use crate::internal::game::Game;
use crate::internal::narration::Language;
use crate::internal::nouns::{Seat, Set};

/// It costs the same to make in any round, and has no bots.
#[derive(Clone)]
pub struct FrozenSession {
    game: Game,
    language: Language,
    early_answers: EarlyAnswers,
    deadline: Option<SystemTime>,
}

impl Session {
    pub fn freeze(&self) -> FrozenSession {
        FrozenSession {
            game: self.game.clone(),
            language: self.language,
            early_answers: self.early_answers,
            deadline: self.time_left().map(|left| SystemTime::now() + left),
        }
    }
}

impl FrozenSession {
    /// For a game whose session is still to be made. Its clock is not running.
    pub fn of(game: Game, language: Language) -> Self {
        Self {
            game,
            language,
            early_answers: EarlyAnswers::default(),
            deadline: None,
        }
    }

    /// The whole game, secrets included.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// When the agreed minutes run out.
    pub fn deadline(&self) -> Option<SystemTime> {
        self.deadline
    }

    /// The people who may move now. There are several only at a sealed question.
    pub fn awaited(&self) -> Set<Seat> {
        let game = &self.game;
        if let Some(missing) = self.early_answers.missing(game) {
            return missing;
        }
        let is_own_throw = matches!(game.position().step(), Step::Dice(_)) && !game.manual;
        match Waiting::of(game) {
            Waiting::Actions(seat) | Waiting::Decision(seat) => Set::only(seat),
            Waiting::Chance(seat) if is_own_throw && game.is_human(seat) => Set::only(seat),
            _ => Set::EMPTY,
        }
    }

    /// The lengths that the history has had since the pending question was put, with early answers
    /// counted in. A move that was chosen at any of these lengths still answers that question.
    pub fn current_lengths(&self) -> RangeInclusive<usize> {
        let early = self.early_answers.iter().count();
        self.game.length_when_asked()..=self.game.history_len() + early
    }

    /// The sealed answers that wait for their turn. They are secrets.
    pub fn early_answers(&self) -> Vec<(Seat, String)> {
        let spelt = |(seat, answer)| (seat, self.game.ruleset().spell(answer));
        self.early_answers.iter().map(spelt).collect()
    }

    /// Whether nothing has happened since `earlier`.
    pub fn is_unchanged_since(&self, earlier: &Self) -> bool {
        self.game.entries_since(&earlier.game) == Some(0)
            && self.early_answers == earlier.early_answers
    }

    /// A session to take views of.
    pub fn thaw(&self) -> Session {
        self.session_of(self.game.clone())
    }

    /// [`FrozenSession::thaw`] for one viewer. If they have a sealed question to answer, the session
    /// stands at their answer, whoever else has yet to give one.
    pub fn thaw_for(&self, viewer: Option<Seat>) -> Result<Session> {
        match viewer {
            Some(seat) if self.early_answers.is_welcome_from(seat, &self.game) => {
                Ok(self.session_of(when_asked(&self.game, seat)?))
            }
            _ => Ok(self.thaw()),
        }
    }

    fn session_of(&self, game: Game) -> Session {
        let mut session = Session::scripted(game);
        session.mode = Mode::Table;
        session.language = self.language;
        session
    }
}
