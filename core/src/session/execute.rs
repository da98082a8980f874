//! Carrying out one command, and then playing all that needs no person.

use std::path::Path;

use super::chronicle::ends_a_beat;
use super::early_answers::EarlyAnswers;
use super::table::Mode;
use super::{
    Actor, Command, HostCommand, PlayerCommand, SeatView, Session, Subscriber, Waiting, typed_moves,
};
use crate::internal::engine::{EventLog, Move, Step};
use crate::internal::game::{Game, fresh_seed};
use crate::internal::interrupt;
use crate::internal::narration::{Language, Message};
use crate::internal::nouns::{Id, Seat};
use crate::internal::text::{printable, tidy};
use crate::internal::words::{CommandWord, RuleChange, Word};
use crate::{Error, Fault, Result, tr, tr_styled};

/// One command under way.
pub(super) struct Execution<'a> {
    pub session: &'a mut Session,
    pub actor: Actor,
    pub subscriber: &'a mut dyn Subscriber,
}

/// Who makes people's decisions while whole turns are played.
#[derive(Clone, Copy, PartialEq, Eq)]
enum People {
    Decide,
    AreReplaced,
}

// The commands.
impl Execution<'_> {
    /// Returns whether the game has changed.
    pub fn run(mut self, command: Command) -> Result<bool> {
        match command {
            Command::Player(command) => self.run_for_player(command),
            Command::Host(command) => self.run_for_host(command),
        }
    }

    fn run_for_player(&mut self, command: PlayerCommand) -> Result<bool> {
        if let Some(seat) = self.actor.seat()
            && self
                .session
                .early_answers
                .is_welcome_from(seat, self.game())
        {
            return self.answer_early(seat, command);
        }
        let language = self.session.language;
        let moves = match command {
            PlayerCommand::Roll => return self.roll(language.spell(CommandWord::Roll)),
            PlayerCommand::Type(text) if typed_moves::is_bare_roll(&text) => {
                return self.roll(&tidy(&text));
            }
            PlayerCommand::Type(text) => {
                typed_moves::parse_with_throw(&self.view().board(), &text, language)?
            }
            PlayerCommand::Play(play) => {
                let game = self.game();
                game.position().check_legal(game.ruleset(), play)?;
                vec![play]
            }
        };
        self.play_as_one(&moves)
    }

    fn answer_early(&mut self, seat: Seat, command: PlayerCommand) -> Result<bool> {
        let line = match command {
            PlayerCommand::Play(play) => self.game().ruleset().spell(play),
            PlayerCommand::Type(line) => line,
            PlayerCommand::Roll => CommandWord::Roll.word().into(),
        };
        self.session.keep_early_answer(seat, &line)?;
        Ok(true)
    }

    fn play_as_one(&mut self, moves: &[Move]) -> Result<bool> {
        self.as_one_undo(|this| {
            this.keep_time()?;
            let mover = this.game().position().step().seat().unwrap_or_default();
            let events = this.session.game.play_all(moves)?;
            this.session.early_answers.forget(mover);
            this.publish(events)?;
            this.settle()
        })
    }

    /// `typed` is the word for a refusal to quote.
    fn roll(&mut self, typed: &str) -> Result<bool> {
        if !self.view().can_roll() {
            let language = self.session.language;
            return Err(typed_moves::refusal(&self.view().board(), typed, language));
        }
        // The turn that follows a roll-off may be another person's, which only the host may play.
        if !self.actor.is_host() && !self.is_before_throw() {
            return self.as_one_undo(Self::settle);
        }
        self.next_turn()
    }

    fn run_for_host(&mut self, command: HostCommand) -> Result<bool> {
        match command {
            HostCommand::Start => self.start(),
            HostCommand::Moves(moves) => self.play_as_one(&moves),
            HostCommand::Next => self.next_turn(),
            HostCommand::PlayOn if !self.session.can_play_on() => Ok(false),
            HostCommand::PlayOn if self.session.needs_somebody() => self.next_turn(),
            HostCommand::PlayOn => self.as_one_undo(Self::settle),
            HostCommand::Auto { turns } => {
                self.require_unfinished()?;
                self.as_one_undo(|this| {
                    this.play_turns(turns.unwrap_or(u64::MAX), People::AreReplaced)
                })
            }
            HostCommand::Undo => self.undo(),
            HostCommand::Redo => self.redo(),
            HostCommand::New => self.begin_another(),
            HostCommand::Save(file) => self.save(&file),
            HostCommand::Load(file) => self.load(&file),
            HostCommand::Rule { change, rule } => {
                self.as_one_undo(|this| this.change_rule(change, &rule))
            }
            HostCommand::Lua(code) => self.as_one_undo(|this| this.run_lua(&code)),
            HostCommand::Reseed { seed, viewer } => self.reseed(seed, viewer),
        }
    }

    fn start(&mut self) -> Result<bool> {
        if self.game().history_len() > 0 {
            return Ok(false);
        }
        if self.is_narrated() {
            // Setting the table up may have had events already.
            for message in self.view().log(None)? {
                self.send(message)?;
            }
        }
        let settled = if self.session.is_only_watched() {
            Ok(())
        } else {
            self.settle()
        };
        let narrated = self.finish_narration();
        settled.and(narrated)?;
        Ok(self.game().history_len() > 0)
    }

    fn next_turn(&mut self) -> Result<bool> {
        self.require_unfinished()?;
        if let Waiting::Decision(seat) = Waiting::of(self.game()) {
            let language = self.session.language;
            let player = language.player_name(&self.game().ruleset().edition, seat);
            let moves = typed_moves::summary(&self.view().board(), language);
            return Err(Error::new(
                Fault::Move,
                tr!(language, "decide_first", player, moves),
            ));
        }
        self.as_one_undo(|this| this.play_turns(1, People::Decide))
    }

    fn undo(&mut self) -> Result<bool> {
        if !self.session.early_answers.is_empty() {
            return self.reopen_sealed_question();
        }
        // A program may undo without end, and can copy a game that it wants to return to.
        let before = (self.session.mode == Mode::Table).then(|| self.game().clone());
        if !self.session.game.undo()? {
            return Err(self.refusal("nothing_to_undo"));
        }
        self.session.redo_stack.extend(before);
        self.report_progress();
        self.confirm(|language| tr!(language, "undone"))?;
        Ok(true)
    }

    /// Early answers are in no order with the others, so one undo takes back all the people's answers.
    fn reopen_sealed_question(&mut self) -> Result<bool> {
        self.forget_early_answers();
        self.session.redo_stack.clear();
        let asked_at = self.game().length_when_asked();
        while self.game().last_mark().is_some_and(|mark| mark >= asked_at) {
            self.session.game.undo()?;
        }
        self.report_progress();
        self.confirm(|language| tr!(language, "undone"))?;
        Ok(true)
    }

    fn redo(&mut self) -> Result<bool> {
        let Some(mut later) = self.session.redo_stack.pop() else {
            return Err(self.refusal("nothing_to_redo"));
        };
        later.clock = self.game().clock;
        self.forget_early_answers();
        self.session.game = later;
        self.report_progress();
        self.confirm(|language| tr!(language, "redone"))?;
        Ok(true)
    }

    fn begin_another(&mut self) -> Result<bool> {
        let mut game = Game::new(self.game().setup().clone(), fresh_seed(), 0)?;
        game.manual = self.game().manual;
        let old_game = self.session.replace_game(game)?;
        self.subscriber.on_leave(&old_game);
        self.introduce()?;
        self.start()?;
        Ok(true)
    }

    fn save(&mut self, file: &Path) -> Result<bool> {
        self.session.read_clock();
        self.game().save(file)?;
        let file = printable(&file.display().to_string());
        self.confirm(|language| tr!(language, "saved", file))?;
        Ok(false)
    }

    fn load(&mut self, file: &Path) -> Result<bool> {
        let old_game = self.session.replace_game(Game::load(file)?)?;
        self.subscriber.on_leave(&old_game);
        self.report_progress();
        self.introduce()?;
        Ok(true)
    }

    fn change_rule(&mut self, change: RuleChange, rule: &str) -> Result<()> {
        self.require_unfinished()?;
        let before = self.game().clone();
        let events = self.session.game.change_rule(change, rule)?;
        self.session.carry_early_answers_over(&before);
        let key = format!("rule_{}", change.word());
        self.confirm(|language| tr!(language, &key, rule = printable(language.word(rule))))?;
        self.publish(events)?;
        self.settle_after_intervention()
    }

    fn run_lua(&mut self, code: &str) -> Result<()> {
        let before = self.game().clone();
        let (lines, events) = self.session.game.run_lua(&mut self.session.console, code)?;
        let has_intervened = self.game().history_len() > before.history_len();
        if has_intervened {
            self.session.carry_early_answers_over(&before);
        }
        for line in lines {
            self.send(Message::line(line))?;
        }
        self.publish(events)?;
        if has_intervened {
            self.settle_after_intervention()?;
        }
        Ok(())
    }

    fn reseed(&mut self, seed: u64, viewer: Option<Seat>) -> Result<bool> {
        let was_decision = self.game().position().step().decider().is_some();
        let events = self.session.game.reseed(seed, viewer)?;
        self.session.redo_stack.clear();
        self.forget_early_answers();
        self.publish(events)?;
        // A redrawn secret may have closed another player's only action, and left a throw pending.
        if was_decision {
            self.settle()?;
        }
        self.report_progress();
        self.finish_narration()?;
        Ok(true)
    }

    /// Makes all that `work` gets done one thing to undo, even if `work` then fails. Returns
    /// whether it got anything done.
    fn as_one_undo(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<bool> {
        let len_before = self.game().history_len();
        let worked = work(self);
        let changed = self.game().history_len() > len_before;
        if changed {
            self.session.game.mark(len_before);
            self.session.redo_stack.clear();
            self.report_progress();
        }
        let narrated = self.finish_narration();
        worked.and(narrated)?;
        Ok(changed)
    }

    fn forget_early_answers(&mut self) {
        self.session.early_answers = EarlyAnswers::default();
    }

    fn require_unfinished(&self) -> Result<()> {
        match self.game().position().ending() {
            Some(_) => Err(self.refusal("game_over")),
            None => Ok(()),
        }
    }

    fn refusal(&self, key: &str) -> Error {
        Error::new(Fault::Move, tr!(self.session.language, key))
    }

    fn game(&self) -> &Game {
        &self.session.game
    }

    /// The view against which the actor's words are read, and refused.
    fn view(&self) -> SeatView<'_> {
        self.session.view(self.actor.seat().or(self.actor.viewer()))
    }
}

// Playing on.
impl Execution<'_> {
    fn play(&mut self, play: Move) -> Result<()> {
        self.keep_time()?;
        let mover = self.game().position().step().seat().unwrap_or_default();
        let events = self.session.game.play(play)?;
        self.session.early_answers.forget(mover);
        self.publish(events)
    }

    /// Makes the round under way the last, if the agreed minutes have run out.
    fn keep_time(&mut self) -> Result<()> {
        let session = &mut *self.session;
        session.read_clock();
        let is_out_of_time =
            session.mode == Mode::Table && session.game.clock.is_some_and(|left| left.is_zero());
        if is_out_of_time && session.game.call_time()? {
            session
                .narrator
                .note(tr_styled!(session.language, "time_up"));
        }
        Ok(())
    }

    /// Plays the pending step with the game's own dice, an early answer, or the seat's bot.
    fn play_automatically(&mut self) -> Result<()> {
        interrupt::poll()?;
        let seat = self.game().position().step().seat().unwrap_or_default();
        if self.game().setup().players()[seat.index()].may_be_slow() && ends_a_beat(self.game()) {
            self.subscriber.before_slow_bot(self.session);
        }
        if let Some(drawn) = self.game().next_draw() {
            return self.play(drawn);
        }
        if let Some(answer) = self.session.early_answers.of(seat) {
            // If a rule fails at it, it is kept for when the rule is mended.
            return self.play(answer);
        }
        let session = &mut *self.session;
        // A scripted session makes its bots only if it is told to play whole turns.
        if session.advisers.is_empty() {
            session.advisers = session.advisers_for(&session.game)?;
        }
        let adviser = &mut session.advisers[seat.index()];
        let play = adviser.advise(&session.game)?;
        let remarks = adviser.take_remarks();
        // What a Lua bot prints may show its secrets.
        if session.mode == Mode::Table && self.actor.is_host() {
            for remark in remarks {
                session.narrator.note(remark.into());
            }
        }
        if !session.has_stand_in(seat) {
            return self.play(play);
        }
        self.keep_time()?;
        let events = self.session.game.play_as_stand_in(play)?;
        self.publish(events)
    }

    /// Plays on until somebody is needed.
    fn settle(&mut self) -> Result<()> {
        while !self.session.needs_somebody() {
            self.play_automatically()?;
        }
        Ok(())
    }

    /// A game of bots does not begin just because the host has set a position up.
    fn settle_after_intervention(&mut self) -> Result<()> {
        let has_begun = !matches!(self.game().position().step(), Step::Order(_));
        if has_begun || !self.session.is_only_watched() {
            self.settle()?;
        }
        Ok(())
    }

    /// Plays whole turns. A turn that is under way counts as the first.
    fn play_turns(&mut self, turns: u64, people: People) -> Result<()> {
        let is_roll_off = matches!(self.game().position().step(), Step::Order(_));
        let is_under_way = !self.is_before_throw() && !is_roll_off;
        let throws = turns.saturating_sub(is_under_way.into());
        let last_throw = self.game().turns().saturating_add(throws);
        loop {
            if self.is_before_throw() && self.game().turns() >= last_throw {
                return self.settle();
            }
            match (Waiting::of(self.game()), people) {
                (Waiting::Nothing, _) | (Waiting::Decision(_), People::Decide) => return Ok(()),
                (Waiting::Actions(_), People::Decide) => self.play(Move::Pass)?,
                _ => self.play_automatically()?,
            }
        }
    }

    fn is_before_throw(&self) -> bool {
        let game = self.game();
        matches!(game.position().step(), Step::Dice(_))
            || matches!(Waiting::of(game), Waiting::Actions(_))
    }
}

// Telling the subscriber.
impl Execution<'_> {
    fn is_narrated(&self) -> bool {
        self.session.mode == Mode::Table
    }

    fn send(&mut self, message: Message) -> Result<()> {
        self.subscriber.on_message(&self.session.game, message)
    }

    /// Says that a command was carried out.
    fn confirm(&mut self, words: impl FnOnce(Language) -> String) -> Result<()> {
        if self.is_narrated() {
            self.send(Message::line(words(self.session.language)))?;
        }
        Ok(())
    }

    fn introduce(&mut self) -> Result<()> {
        if self.is_narrated() {
            for message in self.session.introduction() {
                self.send(message)?;
            }
        }
        Ok(())
    }

    fn report_progress(&mut self) {
        self.session.read_clock();
        self.subscriber.on_progress(&self.session.game);
    }

    /// Sends the events that have just happened, and the sentences that they complete.
    fn publish(&mut self, events: EventLog) -> Result<()> {
        let viewer = self.actor.viewer();
        self.subscriber.on_events(events.seen_by(viewer));
        if self.is_narrated() {
            self.session
                .narrator
                .narrate(&self.session.game, &events, viewer);
        }
        self.send_narration()
    }

    fn finish_narration(&mut self) -> Result<()> {
        // A question may be the first thing in its round, and then needs the round's heading.
        if let Waiting::Decision(_) = Waiting::of(self.game()) {
            self.session.narrator.prepare_sentence();
        } else {
            self.session.narrator.end_sentence();
        }
        self.send_narration()
    }

    fn send_narration(&mut self) -> Result<()> {
        for message in self.session.narrator.take_messages() {
            self.send(message)?;
        }
        Ok(())
    }
}
