//! A game in play: moves, undo and replay.

use std::borrow::Cow;
use std::ops::ControlFlow;
use std::sync::Arc;
use std::time::Duration;

use rand::TryRng;
use rand::rngs::SysRng;

use super::Setup;
use super::history::{History, HistoryEntry, PrivateSpeech};
use crate::internal::agent::Agent;
use crate::internal::chance::Run;
use crate::internal::engine::{
    EventLog, Listener, Move, NoEvents, NoSynonyms, Position, RuleStorage, Ruleset, Text,
};
use crate::internal::interrupt;
use crate::internal::nouns::{Euro, Seat};
use crate::internal::rulebook::Rulebook;
use crate::{Error, Fault, Result};

/// A seed for a game that was given none, short enough to type again. It comes from the system each
/// time, because forked workers would all inherit a generator's state.
pub fn fresh_seed() -> u64 {
    let from_clock = |_| {
        std::time::UNIX_EPOCH
            .elapsed()
            .unwrap_or_default()
            .subsec_nanos()
    };
    SysRng.try_next_u32().unwrap_or_else(from_clock).into()
}

/// A game is its setup plus its history; everything else follows from those.
#[derive(Clone)]
pub struct Game {
    setup: Setup,
    seed: u64,
    number: u64,
    /// Whether dice and cards are typed in, rather than drawn.
    pub manual: bool,
    /// What is left of the agreed minutes. Whoever keeps the time calls [`Game::call_time`].
    pub clock: Option<Duration>,
    /// The rules in force, which may no longer be the setup's.
    pub(super) rulebook: Arc<Rulebook>,
    pub(super) run: Run<RuleStorage>,
    pub(super) history: History,
}

impl Game {
    /// Game `number` of `seed`, before its first move.
    pub fn new(setup: Setup, seed: u64, number: u64) -> Result<Self> {
        Self::begin(setup, seed, number, &mut NoEvents)
    }

    fn begin(setup: Setup, seed: u64, number: u64, listener: &mut impl Listener) -> Result<Self> {
        let rulebook = setup.rulebook.clone();
        let mut speech = PrivateSpeech::default();
        let run = Run::new(&*rulebook.vm()?, seed, number, &mut (listener, &mut speech))?;
        let mut history = History::default();
        history.add_speech(speech);
        history.add_checkpoint(&run, &rulebook);
        Ok(Self {
            setup,
            seed,
            number,
            manual: false,
            clock: None,
            rulebook,
            run,
            history,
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
    pub fn reseat(&mut self, players: Vec<Agent>) -> Result<()> {
        self.setup = self.setup.with_players(players)?;
        Ok(())
    }

    /// A copy with other players, who must be known to fit the rules.
    pub(crate) fn with_players_unchecked(&self, players: Vec<Agent>) -> Self {
        Self {
            setup: self.setup.with_players_unchecked(players),
            ..self.clone()
        }
    }

    pub(crate) fn run(&self) -> &Run<RuleStorage> {
        &self.run
    }

    /// The rules in force.
    pub fn rulebook(&self) -> &Arc<Rulebook> {
        &self.rulebook
    }

    pub fn ruleset(&self) -> &Ruleset {
        &self.rulebook.ruleset
    }

    pub fn position(&self) -> &Position {
        self.run.position()
    }

    /// How often both dice have been thrown.
    pub fn turns(&self) -> u64 {
        self.run.turns
    }

    /// How many moves and other changes the game has had.
    pub fn history_len(&self) -> usize {
        self.history.entries.len()
    }

    /// How many entries the history has gained, if this game is `earlier` played on.
    pub fn entries_since(&self, earlier: &Self) -> Option<usize> {
        self.history
            .continues(&earlier.history)
            .then(|| self.history_len() - earlier.history_len())
    }

    /// The legal move that `text` names.
    pub fn parse(&self, text: &str) -> Result<Move> {
        self.position().parse(self.ruleset(), text)
    }

    /// The moves that `text` names: one, or an action with its arguments, as in `lend blue 300`.
    /// They can all be played, one after another.
    pub fn parse_moves(&self, text: &str) -> Result<Vec<Move>> {
        let moves = self
            .position()
            .parse_moves(self.ruleset(), text, &NoSynonyms)?;
        if let Some((game, play)) = self.first_illegal(&moves)? {
            game.check_move(play)?;
        }
        Ok(moves)
    }

    /// The first of `moves` that is not legal in its turn, with the game as it would then stand.
    pub(crate) fn first_illegal(&self, moves: &[Move]) -> Result<Option<(Self, Move)>> {
        let mut game = Cow::Borrowed(self);
        for (index, &play) in moves.iter().enumerate() {
            match game.check_move(play) {
                Err(error) if error.fault() == Fault::Move => {
                    return Ok(Some((game.into_owned(), play)));
                }
                checked => checked?,
            }
            if index + 1 < moves.len() {
                game.to_mut()
                    .append(HistoryEntry::Move(play), &mut NoEvents)?;
            }
        }
        Ok(None)
    }

    fn check_move(&self, play: Move) -> Result<()> {
        if self.position().draft().is_none() {
            return self.position().check_legal(self.ruleset(), play);
        }
        self.run
            .state
            .view()
            .check_move(&*self.rulebook.vm()?, play)
    }

    /// What the game's own dice or piles give next, if the pending step is one of chance.
    pub(crate) fn next_draw(&self) -> Option<Move> {
        self.run
            .streams
            .clone()
            .draw(self.ruleset(), self.position())
    }

    /// Plays one move. If it is illegal, or sets off a hook that fails, nothing changes.
    pub fn play(&mut self, play: Move) -> Result<EventLog> {
        self.check_move(play)?;
        self.record(HistoryEntry::Move(play))
    }

    /// Plays all of `moves`, or none if one fails.
    pub fn play_all(&mut self, moves: &[Move]) -> Result<EventLog> {
        if let &[only] = moves {
            return self.play(only);
        }
        let mut game = self.clone();
        let mut events = EventLog::default();
        for &play in moves {
            events.append(game.play(play)?);
        }
        *self = game;
        Ok(events)
    }

    /// [`Game::play`] for a bot that moves in place of the seat's own player. A review tells such
    /// moves apart.
    pub(crate) fn play_as_stand_in(&mut self, play: Move) -> Result<EventLog> {
        self.check_move(play)?;
        self.record(HistoryEntry::StandIn(play))
    }

    /// Whether the entry at `index` of the history is a stand-in's move.
    pub(super) fn is_by_stand_in(&self, index: usize) -> bool {
        matches!(self.history.entries[index], HistoryEntry::StandIn(_))
    }

    /// What the house rules have said to `seat` alone, from the latest.
    pub(crate) fn said_in_private(&self, seat: Seat) -> impl Iterator<Item = &Text> {
        self.history.said_in_private(seat)
    }

    /// Makes all that has happened since the history had length `len` one thing to undo.
    pub fn mark(&mut self, len: usize) {
        if len < self.history_len() {
            self.history.undo_marks.push_back_mut(len);
        }
    }

    /// The length of the history to which [`Game::undo`] would go back.
    pub(crate) fn last_mark(&self) -> Option<usize> {
        self.history.undo_marks.last().copied()
    }

    /// The length of the history when the pending question was put. A sealed one may have had answers
    /// since, and the time may have been called just before any of those.
    pub(crate) fn length_when_asked(&self) -> usize {
        let entries = &self.history.entries;
        let given = self.sealed_answers_given().map_or(0, |seats| seats.len());
        let moves = (0..entries.len())
            .rev()
            .filter(|&index| entries[index].as_move().is_some());
        match moves.take(given).last() {
            None => entries.len(),
            Some(first @ 1..) if matches!(entries[first - 1], HistoryEntry::TimeUp) => first - 1,
            Some(first) => first,
        }
    }

    /// What `play` would at once add to the cash of `seat`. It tells nothing in a game where that could
    /// depend on a secret, or if a rule would fail.
    pub(crate) fn cash_change_by(&self, play: Move, seat: Seat) -> Option<Euro> {
        if self.ruleset().has_private_knowledge() {
            return None;
        }
        let mut after = self.run.clone();
        after
            .play(&*self.rulebook.vm().ok()?, play, &mut NoEvents)
            .ok()?;
        Some(after.position().cash(seat) - self.position().cash(seat))
    }

    /// Goes back to the last mark, random streams and all. Returns false if there is no mark.
    pub fn undo(&mut self) -> Result<bool> {
        let Some(len) = self.last_mark() else {
            return Ok(false);
        };
        let checkpoint = self.history.checkpoint_before(len);
        let mut rulebook = checkpoint.rulebook.clone();
        let mut run = checkpoint.run.clone();
        for index in checkpoint.len..len {
            enact(
                &self.history.entries[index],
                &mut run,
                &mut rulebook,
                &mut NoEvents,
            )?;
        }
        self.history = self.history.truncated(len);
        self.history.undo_marks.drop_last_mut();
        self.history.add_checkpoint(&run, &rulebook);
        self.rulebook = rulebook;
        self.run = run;
        Ok(true)
    }

    /// Replays the whole game. `visit` is given each position, and the events that led to it.
    pub fn replay(&self, mut visit: impl FnMut(&Self, &EventLog) -> Result<()>) -> Result<()> {
        self.replay_until(&mut |game, events, _| {
            visit(game, events)?;
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(())
    }

    /// [`Game::replay`], but `visit` is given only the last `count` positions. It begins at a
    /// checkpoint, so it costs the same in any round.
    pub(crate) fn replay_last(
        &self,
        count: usize,
        mut visit: impl FnMut(&Self, &EventLog) -> Result<()>,
    ) -> Result<()> {
        let Some(first_entry) = self.history_len().checked_sub(count) else {
            return self.replay(visit);
        };
        let checkpoint = self.history.checkpoint_before(first_entry);
        let mut game = Self {
            rulebook: checkpoint.rulebook.clone(),
            run: checkpoint.run.clone(),
            history: self.history.truncated(checkpoint.len),
            ..self.clone()
        };
        let mut events = EventLog::default();
        for index in checkpoint.len..self.history_len() {
            interrupt::poll()?;
            events.clear();
            game.append(self.history.entries[index].clone(), &mut events)?;
            if index >= first_entry {
                visit(&game, &events)?;
            }
        }
        Ok(())
    }

    /// Replays the game until `visit` breaks, and returns the game as it then stands. `visit` is
    /// given each position, the events that led to it, and the move that came next, if one did.
    pub(super) fn replay_until(&self, visit: &mut Visitor) -> Result<Self> {
        let mut events = EventLog::default();
        let mut game = Self::begin(self.setup.clone(), self.seed, self.number, &mut events)?;
        for entry in &self.history.entries {
            if visit(&game, &events, entry.as_move())?.is_break() {
                return Ok(game);
            }
            interrupt::poll()?;
            events.clear();
            game.append(entry.clone(), &mut events)?;
        }
        let _ = visit(&game, &events, None)?;
        Ok(game)
    }

    /// The game after the players' first `decisions` moves, and all that followed up to the next.
    pub fn at(&self, decisions: u64) -> Result<Self> {
        let made = self.run.decisions;
        if decisions > made {
            return Err(Error::usage(format!(
                "the players have made {made} moves, not {decisions}; throws do not count"
            )));
        }
        let mut game = self.replay_until(&mut |game, _, next_move| {
            let is_decision = next_move.is_some() && game.position().step().decider().is_some();
            let has_arrived = is_decision && game.run.decisions >= decisions;
            Ok(if has_arrived {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            })
        })?;
        let marks = self.history.undo_marks.iter().copied();
        game.history.undo_marks = marks.filter(|&mark| mark < game.history_len()).collect();
        game.manual = self.manual;
        game.clock = self.clock;
        Ok(game)
    }

    /// Applies `entry` whole or not at all, and returns its events.
    pub(super) fn record(&mut self, entry: HistoryEntry) -> Result<EventLog> {
        let before = self.run.clone();
        let mut events = EventLog::default();
        if let Err(error) = self.append(entry, &mut events) {
            self.run = before;
            return Err(error);
        }
        Ok(events)
    }

    /// Applies `entry` and adds it to the history. If it fails, the state is left half changed.
    pub(super) fn append(
        &mut self,
        entry: HistoryEntry,
        listener: &mut impl Listener,
    ) -> Result<()> {
        let mut speech = PrivateSpeech::default();
        enact(
            &entry,
            &mut self.run,
            &mut self.rulebook,
            &mut (listener, &mut speech),
        )?;
        self.history.push(entry, &self.run, &self.rulebook);
        self.history.add_speech(speech);
        Ok(())
    }
}

type Visitor<'a> = dyn FnMut(&Game, &EventLog, Option<Move>) -> Result<ControlFlow<()>> + 'a;

/// Applies `entry` to a game's run and rules.
fn enact(
    entry: &HistoryEntry,
    run: &mut Run<RuleStorage>,
    rulebook: &mut Arc<Rulebook>,
    listener: &mut impl Listener,
) -> Result<()> {
    match entry {
        HistoryEntry::Move(play) | HistoryEntry::StandIn(play) => {
            run.play(&*rulebook.vm()?, *play, listener)?
        }
        HistoryEntry::Lua(intervention) => {
            let vm = rulebook.vm()?;
            run.state
                .intervene(&*vm, &intervention.writes, &intervention.effects, listener)?;
        }
        HistoryEntry::Rules(new_rulebook) => {
            run.state
                .change_rules(&rulebook.ruleset, &*new_rulebook.vm()?, listener)?;
            *rulebook = new_rulebook.clone();
        }
        HistoryEntry::TimeUp => run.state.call_time(),
        HistoryEntry::Reseed { seed, viewer } => {
            run.reseed(&*rulebook.vm()?, *seed, *viewer, listener)?
        }
    }
    Ok(())
}
