//! A game in play: its setup, its streams, its history, and undo.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::history::{Checkpoint, Entry, History};
use super::{Player, Setup};
use crate::bots::{Prospect, Search};
use crate::chance::Run;
use crate::engine::{
    Event, Listener, Move, News, NoEvents, Position, RuleStorage, Ruleset, StateView,
};
use crate::lua::Rulebook;
use crate::nouns::Seat;
use crate::{Error, Result};

/// A seed for a game that was given none, short enough to type again. It comes from the system each
/// time, because forked workers would all inherit a generator's state.
pub fn fresh_seed() -> u64 {
    let clock = |_| {
        std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .subsec_nanos()
    };
    rand::TryRng::try_next_u32(&mut rand::rngs::SysRng)
        .unwrap_or_else(clock)
        .into()
}

/// A game is its setup plus its history; everything else follows from those.
#[derive(Clone)]
pub struct Game {
    setup: Setup,
    seed: u64,
    number: u64,
    /// Dice and cards are typed in rather than drawn.
    pub manual: bool,
    /// What is left of the agreed minutes. Whoever keeps the time calls [`Game::call_time`].
    pub clock: Option<Duration>,
    /// The rules in force, which may no longer be the setup's.
    pub(super) rulebook: Arc<Rulebook>,
    pub(super) run: Run<RuleStorage>,
    pub(super) history: History,
    news: Option<Vec<News>>,
}

impl Game {
    /// Game `number` of `seed`, before its first move.
    pub fn new(setup: Setup, seed: u64, number: u64) -> Result<Self> {
        Self::begin(setup, seed, number, &mut NoEvents)
    }

    fn begin(setup: Setup, seed: u64, number: u64, listener: &mut impl Listener) -> Result<Self> {
        let rulebook = setup.rulebook.clone();
        let run = Run::new(&*rulebook.vm()?, seed, number, listener)?;
        let mut history = History::default();
        history.keep(&run, &rulebook, true);
        Ok(Self {
            setup,
            seed,
            number,
            manual: false,
            clock: None,
            rulebook,
            run,
            history,
            news: None,
        })
    }

    pub fn seed(&self) -> u64 {
        self.seed
    }

    pub fn number(&self) -> u64 {
        self.number
    }

    /// The setup that the game began with.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Seats other players, as many as before.
    pub fn reseat(&mut self, players: Vec<Player>) -> Result<()> {
        self.setup = self.setup.with_players(players)?;
        Ok(())
    }

    /// A copy with these players, who are known to fit.
    pub(crate) fn with_seats(&self, players: Vec<Player>) -> Self {
        Self {
            setup: self.setup.shuffled(players),
            ..self.clone()
        }
    }

    pub(crate) fn run(&self) -> &Run<RuleStorage> {
        &self.run
    }

    pub fn rulebook(&self) -> &Arc<Rulebook> {
        &self.rulebook
    }

    pub fn ruleset(&self) -> &Ruleset {
        &self.rulebook.ruleset
    }

    pub fn position(&self) -> &Position {
        self.run.position()
    }

    pub(crate) fn view(&self) -> StateView<'_> {
        self.run.state.view()
    }

    /// Throws of both dice so far.
    pub fn turns(&self) -> u64 {
        self.run.turns
    }

    /// How many moves and other changes the game has had.
    pub fn history_len(&self) -> usize {
        self.history.entries.len()
    }

    /// From now on, keeps all that happens for [`Game::take_news`].
    pub fn keep_news(&mut self) {
        self.news.get_or_insert_default();
    }

    pub fn take_news(&mut self) -> Vec<News> {
        self.news.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// The legal move that `text` names.
    pub fn parse(&self, text: &str) -> Result<Move> {
        self.position().parse(self.ruleset(), text)
    }

    /// What the game's own dice or piles give, if the pending step is one of chance.
    pub(crate) fn chance(&self) -> Option<Move> {
        self.run
            .streams
            .clone()
            .draw(self.ruleset(), self.position())
    }

    /// Plays one move. If it is illegal, or sets off a hook that fails, nothing changes.
    pub fn play(&mut self, play: Move) -> Result<Vec<Event>> {
        if !self.position().is_legal(self.ruleset(), play) {
            return Err(self
                .position()
                .refuse(self.ruleset(), &self.ruleset().spell(play)));
        }
        self.record(Entry::Move(play))
    }

    /// Lets chance play up to a decision or the end.
    pub fn roll_on(&mut self, events: &mut Vec<Event>) -> Result<()> {
        while let Some(drawn) = self.chance() {
            events.extend(self.record(Entry::Move(drawn))?);
            crate::interrupt::poll()?;
        }
        Ok(())
    }

    /// Each legal move's chance of winning if `shrewd` plays on for everyone, from up to `games`
    /// games.
    pub fn prospects(&self, games: u32, patience: Duration) -> Result<Vec<Prospect>> {
        let search = Search::new(&self.ruleset().edition, games);
        search.prospects(
            (&*self.rulebook.vm()?, &self.run.state),
            self.run.bot_seed(),
            Instant::now() + patience,
        )
    }

    /// The same for each seat as things stand, as far as `viewer` can tell: its wins, and the
    /// number of games.
    pub fn outlook(
        &self,
        viewer: Option<Seat>,
        games: u32,
        patience: Duration,
    ) -> Result<(Vec<f64>, u32)> {
        let search = Search::new(&self.ruleset().edition, games);
        search.wins(
            (&*self.rulebook.vm()?, &self.run.state),
            viewer,
            Instant::now() + patience,
        )
    }

    /// Makes all that has happened since the game had this [`Game::history_len`] one thing to undo.
    pub fn mark(&mut self, len: usize) {
        if len < self.history_len() {
            self.history.marks.push_back_mut(len);
        }
    }

    /// Goes back to the last mark, streams and all; false if there is none.
    pub fn undo(&mut self) -> Result<bool> {
        let Some(&len) = self.history.marks.last() else {
            return Ok(false);
        };
        let Checkpoint {
            len: from,
            rulebook,
            run,
        } = self.history.checkpoint(len);
        let run = run.map(RuleStorage::unpack);
        let history = History::default();
        let mut earlier = Self {
            setup: self.setup.clone(),
            rulebook: rulebook.clone(),
            run,
            history,
            news: self.news.clone(),
            ..*self
        };
        for index in *from..len {
            earlier.enact(&self.history.entries[index], &mut NoEvents)?;
        }
        earlier.history = self.history.cut(len);
        earlier.history.marks.drop_last_mut();
        earlier.history.keep(&earlier.run, &earlier.rulebook, true);
        *self = earlier;
        Ok(true)
    }

    /// Tells the whole game again: the events of each change, with the game as it then stood.
    pub fn replay(&self, mut show: impl FnMut(&Self, &[Event])) -> Result<()> {
        self.replay_news(|game, news| show(game, &game.events(news)))
    }

    /// The same, with all that happened.
    pub fn replay_news(&self, mut show: impl FnMut(&Self, &[News])) -> Result<()> {
        let shown = self.walk(|game, news, _| {
            show(game, news);
            Ok(true)
        });
        shown.map(drop)
    }

    /// Plays the game again for as long as `visit` says so, and returns it as it then stands. That
    /// is shown each position, with the news that led to it and the entry that came next.
    pub(super) fn walk(
        &self,
        mut visit: impl FnMut(&Self, &[News], Option<&Entry>) -> Result<bool>,
    ) -> Result<Self> {
        let mut news = Vec::new();
        let mut entries = self.history.entries.iter();
        let mut game = Self::begin(self.setup.clone(), self.seed, self.number, &mut news)?;
        loop {
            let next = entries.next();
            let (true, Some(entry)) = (visit(&game, &news, next)?, next) else {
                return Ok(game);
            };
            crate::interrupt::poll()?;
            news.clear();
            game.apply(entry.clone(), &mut news)?;
        }
    }

    /// The game after the players' first `moves` decisions and all that followed, up to the next.
    pub fn at(&self, moves: u64) -> Result<Self> {
        if moves > self.run.decisions {
            return Err(Error::usage(format!(
                "the players have made {} moves, not {moves}; throws do not count",
                self.run.decisions
            )));
        }
        let mut game = self.walk(|game, _, next| {
            let decides =
                matches!(next, Some(Entry::Move(_))) && game.position().step().decider().is_some();
            Ok(!decides || game.run.decisions < moves)
        })?;
        game.history.marks = self
            .history
            .marks
            .iter()
            .copied()
            .filter(|&mark| mark < game.history_len())
            .collect();
        Ok(Self {
            manual: self.manual,
            clock: self.clock,
            ..game
        })
    }

    fn events(&self, news: &[News]) -> Vec<Event> {
        news.iter()
            .filter_map(|news| news.event(&self.ruleset().edition))
            .collect()
    }

    #[doc(hidden)]
    pub fn age(&self) -> usize {
        self.history_len()
    }

    #[doc(hidden)]
    pub fn recount(&self, show: impl FnMut(&Self, &[Event])) -> Result<()> {
        self.replay(show)
    }

    /// Applies `entry` whole or not at all.
    pub(super) fn record(&mut self, entry: Entry) -> Result<Vec<Event>> {
        let before = self.run.clone();
        let mut news = Vec::new();
        self.apply(entry, &mut news)
            .inspect_err(|_| self.run = before)?;
        let events = self.events(&news);
        self.news.iter_mut().for_each(|kept| kept.append(&mut news));
        Ok(events)
    }

    pub(super) fn apply(&mut self, entry: Entry, listener: &mut impl Listener) -> Result<()> {
        self.enact(&entry, listener)?;
        self.history.entries.push_back_mut(entry);
        self.history.keep(&self.run, &self.rulebook, false);
        Ok(())
    }

    fn enact(&mut self, entry: &Entry, listener: &mut impl Listener) -> Result<()> {
        match entry {
            Entry::Move(play) => self.run.play(&*self.rulebook.vm()?, *play, listener)?,
            Entry::Lua(asked) => self.run.state.intervene(
                &*self.rulebook.vm()?,
                &asked.writes,
                &asked.effects,
                listener,
            )?,
            Entry::Rules(rulebook) => {
                self.run
                    .state
                    .adopt(&self.rulebook.ruleset, &*rulebook.vm()?, listener)?;
                self.rulebook = rulebook.clone();
            }
            Entry::TimeUp => self.run.state.call_time(),
            &Entry::Reseed(seed, viewer) => {
                self.run
                    .reseed(&*self.rulebook.vm()?, seed, viewer, listener)?
            }
        }
        Ok(())
    }
}
