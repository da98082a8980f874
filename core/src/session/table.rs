//! The session: a game, the bots that play in it, and who may do what.

use std::time::{Duration, Instant};

use super::early_answers::EarlyAnswers;
use super::execute::Execution;
use super::typed_moves::refusal_without_quote;
use super::{Actor, Command, PlayerCommand, Reply, SeatView, Subscriber};
use crate::internal::agent::Agent;
use crate::internal::game::{Adviser, Game, Review};
use crate::internal::lua::Console;
use crate::internal::narration::{Language, Message, Narrator, StyledText};
use crate::internal::nouns::{Id, Seat};
use crate::internal::rulebook::Company;
use crate::internal::words::{CommandWord, Verb, Word};
use crate::{Error, Fault, Result, tr, tr_styled};

pub struct Session {
    pub(super) game: Game,
    pub(super) language: Language,
    pub(super) mode: Mode,
    /// Whether each person has a screen of their own, rather than one keyboard for all.
    has_own_screens: bool,
    /// By seat: who plays for a policy that a saved game could not carry.
    stand_ins: Vec<Option<Agent>>,
    /// By seat: the player's bot, or for a person the bot that stands in.
    pub(super) advisers: Vec<Adviser>,
    pub(super) narrator: Narrator,
    /// The games as they were before each `undo`, from the earliest `undo`.
    pub(super) redo_stack: Vec<Game>,
    pub(super) early_answers: EarlyAnswers,
    /// It keeps the globals of the host's Lua.
    pub(super) console: Option<Console>,
    /// When the game's clock was last brought up to date.
    clock_read_at: Instant,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// People play. Bots move by themselves, people throw their own dice, the clock runs, and all
    /// that happens is narrated.
    Table,
    /// A program plays. It makes every decision, dice and cards play themselves unless the game is
    /// manual, and the replies hold events but no narration.
    Scripted,
}

impl Session {
    /// A session for people, in which bots move by themselves.
    pub fn new(game: Game, language: Language) -> Result<Self> {
        Self::with_stand_ins(game, language, Vec::new())
    }

    /// As [`Session::new`]. In any seat that has an absent policy, now or after a `Load`, that
    /// seat's entry of `stand_ins` plays. `shrewd` plays if there is none.
    pub fn with_stand_ins(
        game: Game,
        language: Language,
        stand_ins: Vec<Option<Agent>>,
    ) -> Result<Self> {
        let mut session = Self {
            language,
            mode: Mode::Table,
            stand_ins,
            narrator: Narrator::new(language),
            ..Self::scripted(game)
        };
        session.advisers = session.advisers_for(&session.game)?;
        Ok(session)
    }

    /// A session for a program, which makes every decision itself and gets events without
    /// narration.
    pub fn scripted(game: Game) -> Self {
        Self {
            game,
            language: Language::En,
            mode: Mode::Scripted,
            has_own_screens: false,
            stand_ins: Vec::new(),
            advisers: Vec::new(),
            narrator: Narrator::new(Language::En),
            redo_stack: Vec::new(),
            early_answers: EarlyAnswers::default(),
            console: None,
            clock_read_at: Instant::now(),
        }
    }

    /// The same session, for people who each have a screen of their own.
    pub fn with_own_screens(mut self) -> Self {
        self.has_own_screens = true;
        self
    }

    pub fn has_own_screens(&self) -> bool {
        self.has_own_screens
    }

    /// See [`Adviser::play_out`]. It is for a scripted session, since it narrates nothing.
    pub fn play_out(&mut self, adviser: &mut Adviser) -> Result<()> {
        debug_assert!(self.mode == Mode::Scripted);
        adviser.play_out(&mut self.game)
    }

    /// Carries out a command. `actor` is a [`Seat`], or the host.
    ///
    /// A command that is refused changes nothing. If a script fails on the way, the moves before it
    /// stay, and one `Undo` takes them back.
    pub fn apply(&mut self, actor: impl Into<Actor>, command: impl Into<Command>) -> Result<Reply> {
        let mut reply = Reply::default();
        reply.changed = self.apply_streaming(actor.into(), command.into(), &mut reply)?;
        Ok(reply)
    }

    /// [`Session::apply`], with the reply handed to `subscriber` as it arises. So the subscriber
    /// also hears of the moves before a failure. Returns whether the game has changed.
    pub fn apply_streaming(
        &mut self,
        actor: Actor,
        command: Command,
        subscriber: &mut dyn Subscriber,
    ) -> Result<bool> {
        if let Some(seat) = actor.seat() {
            self.check_permission(seat, &command)?;
        }
        Execution {
            session: self,
            actor,
            subscriber,
        }
        .run(command)
    }

    /// The table as `seat` may see it. With `None`, it is for one screen that all the players
    /// share: it has nobody's secrets, and no move that depends on one.
    pub fn view(&self, seat: impl Into<Option<Seat>>) -> SeatView<'_> {
        SeatView {
            session: self,
            viewer: seat.into(),
            language: self.language,
        }
    }

    /// The whole game, secrets included. It is for the host, and not for showing to players.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The edition, the seed, the players and the house rules. It is for the host, because the seed
    /// foretells every throw.
    pub fn introduction(&self) -> Vec<Message> {
        let language = self.language;
        let game = &self.game;
        let ruleset = game.ruleset();
        let agents = game.setup().players();

        let seated = ruleset.seats().zip(agents).map(|(seat, agent)| {
            let name = if agent.is_human() {
                tr!(language, "human")
            } else {
                agent.name()
            };
            let edition = &ruleset.edition;
            let aside = match edition.player_name(seat) {
                Some(_) => format!(" ({}, {name})", language.colour(edition, seat)),
                None => format!(" ({name})"),
            };
            language.player(edition, seat).and(aside)
        });
        let players = StyledText::join(seated, ", ");
        let edition = language.name(&ruleset.edition.name);
        let opening = tr_styled!(language, "opening", edition, seed = game.seed(), players);
        let mut messages = vec![Message::Sentence(opening)];

        if !ruleset.rules.is_empty() {
            let names: Vec<&str> = ruleset
                .rules
                .iter()
                .map(|rule| language.word(&rule.name))
                .collect();
            let sentence = tr_styled!(language, "opening_rules", rules = names.join(", "));
            messages.push(Message::Sentence(sentence));
        }
        if ruleset.hides() && self.view(None).has_several_humans() && !self.has_own_screens {
            let secret = language.spell(CommandWord::Secret);
            let sentence = tr_styled!(language, "opening_secrets", secret);
            messages.push(Message::Sentence(sentence));
        }
        let lacks_policy =
            |seat: usize| agents[seat].is_absent_policy() && self.stand_in(seat).is_none();
        if (0..agents.len()).any(lacks_policy) {
            messages.push(Message::Line(tr_styled!(language, "no_policy")));
        }
        messages
    }

    /// An expert's review of the game so far. It is for the host, because it may first train the
    /// expert and write it to a file.
    pub fn review(&self, on_progress: &mut dyn FnMut(f64)) -> Result<Review> {
        // The other players' best moves would give their secrets away.
        if self.game.has_something_hidden() {
            return Err(Error::new(Fault::Move, tr!(self.language, "review_later")));
        }
        self.game.review(None, on_progress)
    }

    pub fn language(&self) -> Language {
        self.language
    }

    /// Ends the session. The game's clock then shows the time that is left.
    pub fn into_game(mut self) -> Game {
        self.read_clock();
        self.game
    }

    fn check_permission(&self, seat: Seat, command: &Command) -> Result<()> {
        let language = self.language;
        let Command::Player(command) = command else {
            return Err(Error::usage(tr!(language, "host_only")));
        };
        if self.early_answers.is_welcome_from(seat, &self.game) {
            return Ok(());
        }
        self.require_turn_of(seat)?;
        if !self.game.is_human(seat) {
            return Err(self.not_your_move(seat));
        }
        let &PlayerCommand::Play(play) = command else {
            return Ok(());
        };
        let position = self.game.position();
        if position.step().is_chance() && !self.game.manual {
            let roll = language.word(Verb::Roll.word());
            let why = tr!(language, "dice_are_thrown", roll);
            return Err(Error::new(Fault::Move, why));
        }
        // The move is not quoted, since it may name an object or a choice that does not exist.
        if !position.is_legal(self.game.ruleset(), play) {
            return Err(refusal_without_quote(
                &self.game.view(Some(seat)),
                seat,
                language,
            ));
        }
        Ok(())
    }

    pub(super) fn require_turn_of(&self, seat: Seat) -> Result<()> {
        match self.game.position().step().seat() {
            None => Err(Error::new(Fault::Move, tr!(self.language, "game_over"))),
            Some(mover) if mover != seat => Err(self.not_your_move(mover)),
            Some(_) => Ok(()),
        }
    }

    fn not_your_move(&self, mover: Seat) -> Error {
        let player = self
            .language
            .player_name(&self.game.ruleset().edition, mover);
        Error::new(Fault::Move, tr!(self.language, "not_your_move", player))
    }

    fn stand_in(&self, seat: usize) -> Option<&Agent> {
        self.stand_ins.get(seat)?.as_ref()
    }

    /// Whether a bot moves in `seat` in place of the player who belongs there.
    pub(super) fn has_stand_in(&self, seat: Seat) -> bool {
        let agent = &self.game.setup().players()[seat.index()];
        agent.is_human() || (agent.is_absent_policy() && self.stand_in(seat.index()).is_none())
    }

    /// In a scripted session, a person's seat is a program's.
    pub(super) fn company(&self, game: &Game) -> Company {
        if self.mode == Mode::Table && game.human_seats().next().is_some() {
            Company::People
        } else {
            Company::Programs
        }
    }

    pub(super) fn advisers_for(&self, game: &Game) -> Result<Vec<Adviser>> {
        let mut advisers = Vec::new();
        for (seat, agent) in game.setup().players().iter().enumerate() {
            let agent = match self.stand_in(seat) {
                _ if agent.plays_itself() => agent,
                Some(stand_in) if agent.is_absent_policy() => stand_in,
                _ => &Agent::SHREWD,
            };
            advisers.push(Adviser::among(self.company(game), agent.clone(), game)?);
        }
        Ok(advisers)
    }

    /// Puts another game in place of the current one, and returns the current one.
    pub(super) fn replace_game(&mut self, game: Game) -> Result<Game> {
        self.advisers = self.advisers_for(&game)?;
        self.narrator = Narrator::new(self.language);
        self.redo_stack.clear();
        self.early_answers = EarlyAnswers::default();
        self.console = None;
        self.clock_read_at = Instant::now();
        Ok(std::mem::replace(&mut self.game, game))
    }

    /// What is left of the agreed minutes.
    pub(super) fn time_left(&self) -> Option<Duration> {
        let at_last_reading = self.game.clock?;
        Some(match self.mode {
            Mode::Table => at_last_reading.saturating_sub(self.clock_read_at.elapsed()),
            Mode::Scripted => at_last_reading,
        })
    }

    /// Takes the time that has passed off the game's clock.
    pub(super) fn read_clock(&mut self) {
        if let Some(left) = self.time_left() {
            self.game.clock = Some(left);
            self.clock_read_at = Instant::now();
        }
    }
}
