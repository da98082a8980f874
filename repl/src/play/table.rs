//! A game with its players seated: who moves by themselves, and how far.

use std::time::{Duration, Instant};

use europoly_core::engine::{Move, Step};
use europoly_core::game::{Adviser, Game, Player};
use europoly_core::nouns::{Id, Seat};
use europoly_core::{Result, interrupt};

use crate::language::{Language, tr};
use crate::render::Narrator;
use crate::terminal::say;

/// Decides for the seats of [`Player::Policy`].
pub type Policy<'a> = &'a mut dyn FnMut(&Game, Seat) -> Result<Move>;

pub struct Table<'a> {
    pub game: Game,
    pub language: Language,
    pub policy: Option<Policy<'a>>,
    /// By seat: the player's bot, or `shrewd` to stand in.
    bots: Vec<Adviser>,
    narrator: Narrator,
    /// When the game's clock was last read.
    read_at: Instant,
}

impl<'a> Table<'a> {
    pub fn new(mut game: Game, language: Language, policy: Option<Policy<'a>>) -> Result<Self> {
        game.keep_news();
        game.take_news();
        let bot = |player: &Player| match player {
            Player::Human | Player::Policy => Adviser::new(Player::Shrewd, &game),
            bot => Adviser::new(bot.clone(), &game),
        };
        let bots = game
            .setup()
            .players()
            .iter()
            .map(bot)
            .collect::<Result<_>>()?;
        Ok(Self {
            game,
            language,
            policy,
            bots,
            narrator: Narrator::new(language),
            read_at: Instant::now(),
        })
    }

    pub fn is_human(&self, seat: Seat) -> bool {
        matches!(self.game.setup().players()[seat.index()], Player::Human)
    }

    pub fn has_humans(&self) -> bool {
        self.game
            .position()
            .still_in()
            .iter()
            .any(|seat| self.is_human(seat))
    }

    /// Whether a person must make the pending decision.
    pub fn asks_a_human(&self) -> bool {
        self.waits_on_a_human() && !self.step().is_act()
    }

    /// Whether a person may use actions, which is shown as part of their throw.
    pub fn offers_actions(&self) -> bool {
        self.waits_on_a_human() && self.step().is_act()
    }

    fn waits_on_a_human(&self) -> bool {
        self.step()
            .decider()
            .is_some_and(|seat| self.is_human(seat))
    }

    fn awaits_throw(&self) -> bool {
        matches!(self.step(), Step::Dice(_)) || self.offers_actions()
    }

    /// Whether several people look at the one screen.
    pub fn is_shared(&self) -> bool {
        self.game
            .ruleset()
            .seats()
            .filter(|&seat| self.is_human(seat))
            .count()
            > 1
    }

    pub fn step(&self) -> Step {
        *self.game.position().step()
    }

    /// What is left of the agreed minutes.
    pub fn time_left(&self) -> Option<Duration> {
        self.game
            .clock
            .map(|left| left.saturating_sub(self.read_at.elapsed()))
    }

    /// Takes the time that has passed off the game's clock.
    pub fn read_clock(&mut self) {
        self.game.clock = self.time_left();
        self.read_at = Instant::now();
    }

    pub fn play(&mut self, play: Move) -> Result<()> {
        self.read_clock();
        if self.game.clock.is_some_and(|left| left.is_zero()) && self.game.call_time()? {
            self.narrator.note(&tr!(self.language, "time_up"));
        }
        self.game.play(play)?;
        self.tell()
    }

    /// Prints the lines that the latest news completes.
    pub fn tell(&mut self) -> Result<()> {
        let news = self.game.take_news();
        self.narrator.narrate(&self.game, &news);
        self.narrator.take_lines().iter().try_for_each(say)
    }

    pub fn finish_telling(&mut self) -> Result<()> {
        // A question may be the first thing in its round.
        if self.asks_a_human() {
            self.narrator.begin_line()
        } else {
            self.narrator.end_line()
        }
        self.tell()
    }

    /// Plays the pending step with the game's own dice, or the seat's bot.
    fn play_for_seat(&mut self) -> Result<()> {
        interrupt::poll()?;
        let seat = self.step().seat().unwrap_or_default();
        let decides = self.step().decider().is_some();
        let play = match (&self.game.setup().players()[seat.index()], &mut self.policy) {
            (Player::Policy, Some(policy)) if decides => policy(&self.game, seat)?,
            _ => self.bots[seat.index()].advise(&self.game)?,
        };
        self.bots[seat.index()]
            .remarks()
            .iter()
            .for_each(|remark| self.narrator.note(remark));
        self.play(play)
    }

    /// Plays all that needs no person. Bots alone stop before each throw, so that they can be
    /// watched.
    pub fn settle(&mut self) -> Result<()> {
        loop {
            let waits = match self.step() {
                Step::Over(_) => true,
                step if step.is_chance() && self.game.manual => true,
                Step::Dice(seat) => self.is_human(seat) || !self.has_humans(),
                _ => self.waits_on_a_human(),
            };
            if waits {
                return Ok(());
            }
            self.play_for_seat()?;
        }
    }

    /// Plays whole turns, of which one under way is the first. Unless bots `stand_in`, a person's
    /// decision stops it.
    pub fn play_turns(&mut self, turns: u64, stand_in: bool) -> Result<()> {
        let under_way = !self.awaits_throw() && !matches!(self.step(), Step::Order(_));
        let last = self
            .game
            .turns()
            .saturating_add(turns - u64::from(under_way));
        loop {
            match self.step() {
                Step::Over(_) => return Ok(()),
                _ if self.awaits_throw() && self.game.turns() >= last => return self.settle(),
                _ if !stand_in && self.offers_actions() => self.play(Move::Pass)?,
                _ if !stand_in && self.asks_a_human() => return Ok(()),
                _ => self.play_for_seat()?,
            }
        }
    }
}
