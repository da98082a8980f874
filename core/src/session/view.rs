//! The table as one seat may see it.

use std::time::Duration;

use serde_json::Value as Json;

use super::{Session, Waiting, typed_moves};
use crate::internal::engine::{Move, Step};
use crate::internal::game::{Game, GameView};
use crate::internal::narration::{Language, Message, Narrator, moves, names};
use crate::internal::nouns::{Id, Seat};
use crate::internal::text::tidy;
use crate::{Result, tr, tr_styled};

/// Each method works out one part of what the viewer may know, so a door pays only for what it
/// shows.
///
/// More methods are in `question.rs`, `controls.rs`, `form.rs`, `hint.rs`, `help.rs` and
/// `describe.rs`.
#[derive(Clone, Copy)]
pub struct SeatView<'a> {
    pub(super) session: &'a Session,
    /// With `None`, it is one screen that all the players share.
    pub(super) viewer: Option<Seat>,
    pub(super) language: Language,
}

impl<'a> SeatView<'a> {
    /// The same view, worded in another language than the session's.
    pub fn in_language(self, language: Language) -> Self {
        Self { language, ..self }
    }

    pub fn language(&self) -> Language {
        self.language
    }

    pub(super) fn game(&self) -> &'a Game {
        &self.session.game
    }

    /// The position with the prices and fees in force, from which a board is drawn.
    pub fn board(&self) -> GameView<'a> {
        self.game().view(self.viewer)
    }

    pub fn state(&self) -> Result<Json> {
        self.board().state()
    }

    pub fn waiting(&self) -> Waiting {
        Waiting::of(self.game())
    }

    /// Whether [`PlayerCommand::Roll`](super::PlayerCommand::Roll) can be given now.
    pub fn can_roll(&self) -> bool {
        self.waiting().is_for_dice() && !self.game().manual
    }

    /// The legal moves of whoever is to move, as far as the viewer may know them.
    pub fn legal_moves(&self) -> Vec<Move> {
        self.board().legal_moves()
    }

    /// The moves that `line` names, if it were typed now: one, or an action with its arguments.
    /// Only the player who is to move may ask, since a refusal lists their moves.
    pub fn read_move(&self, line: &str) -> Result<Vec<Move>> {
        if let Some(viewer) = self.viewer {
            self.session.require_turn_of(viewer)?;
        }
        typed_moves::parse_without_commands(&self.board(), line, self.language)
    }

    /// Fails unless `line` is the viewer's throw or one of their moves.
    pub fn check_move(&self, line: &str) -> Result<()> {
        if typed_moves::is_bare_roll(line) && self.can_roll() {
            return Ok(());
        }
        self.read_move(line).map(drop)
    }

    /// Whether `line` is `moves` as a description lists them, rather than one of the short ways to
    /// type them. An action's arguments may be given in any of their words.
    pub fn spells(&self, moves: &[Move], line: &str) -> bool {
        let ruleset = self.game().ruleset();
        match *moves {
            [only] => tidy(&moves::spell(ruleset, only, self.language)) == tidy(line),
            _ => true,
        }
    }

    /// The lines that give an open action its first argument, as they are typed.
    pub fn action_openings(&self) -> Vec<String> {
        let ruleset = self.game().ruleset();
        let spell = |play| moves::spell(ruleset, play, self.language);
        let mut lines = Vec::new();
        for play in self.legal_moves() {
            let mut begun = self.game().clone();
            if matches!(play, Move::Answer(action, _) if ruleset.takes_arguments(action))
                && begun.play(play).is_ok()
            {
                let options = begun.view(self.viewer).legal_moves();
                lines.extend(
                    options
                        .into_iter()
                        .map(|option| format!("{} {}", spell(play), spell(option))),
                );
            }
        }
        lines
    }

    /// What is left of the agreed minutes.
    pub fn time_left(&self) -> Option<Duration> {
        self.session.time_left()
    }

    /// Whether several people play.
    pub fn has_several_humans(&self) -> bool {
        self.game().human_seats().count() > 1
    }

    /// The narration of the game so far, or only its `last` messages.
    pub fn log(&self, last: Option<usize>) -> Result<Vec<Message>> {
        // The first messages of a narration that begins in mid-game may lack their beginning.
        const DOUBTFUL: usize = 4;
        let wanted = last.unwrap_or(usize::MAX);
        let mut entries = wanted.saturating_add(DOUBTFUL);
        loop {
            let mut narrator = Narrator::new(self.language);
            self.game().replay_last(entries, |game, events| {
                narrator.narrate(game, events, self.viewer);
                Ok(())
            })?;
            narrator.end_sentence();
            let messages = narrator.take_messages();
            if entries > self.game().history_len() || messages.len() >= wanted + DOUBTFUL {
                return Ok(last_of(messages, wanted));
            }
            entries *= 2;
        }
    }

    /// Every event so far, as JSON.
    pub fn events(&self) -> Result<Vec<Json>> {
        let mut all = Vec::new();
        self.game().replay(|game, events| {
            all.extend(events.seen_by(self.viewer).to_json(game.ruleset()));
            Ok(())
        })?;
        Ok(all)
    }

    /// The viewer's secrets and hand, all that was said to them alone, and the moves that only they know
    /// to be open.
    pub fn secrets(&self) -> Result<Vec<Message>> {
        let language = self.language;
        let Some(seat) = self.viewer else {
            return Ok(vec![Message::Line(tr_styled!(
                language,
                "secret_of_nobody"
            ))]);
        };
        self.game().ruleset().seat(seat.index())?;
        let mut lines = names::secrets(&self.board(), seat, language);
        lines.extend(names::hand(&self.board(), seat, language));
        lines.extend(self.private_lines(seat, usize::MAX));
        lines.extend(self.private_moves(seat));

        let player = language.player(&self.game().ruleset().edition, seat);
        let key = if lines.is_empty() {
            "secret_none"
        } else {
            "secret"
        };
        let mut messages = vec![Message::Line(tr_styled!(language, key, player))];
        messages.extend(lines.into_iter().map(|line| Message::Item(line.into())));
        Ok(messages)
    }

    /// The names of the cards in the viewer's hand.
    pub fn own_cards(&self) -> Vec<String> {
        let hand = self.viewer.and_then(|seat| self.board().hand(seat));
        let name = |card| moves::card_name(self.game().ruleset(), card, self.language);
        hand.into_iter().flatten().map(name).collect()
    }

    /// The viewer's secrets, and the last `count` lines that were said to them alone.
    pub fn own_secrets(&self, count: usize) -> Vec<String> {
        let Some(seat) = self.viewer else {
            return Vec::new();
        };
        let mut lines = names::secrets(&self.board(), seat, self.language);
        lines.extend(self.private_lines(seat, count));
        lines
    }

    /// The last `count` lines that the house rules said to `seat` alone, from the earliest.
    fn private_lines(&self, seat: Seat, count: usize) -> Vec<String> {
        let edition = &self.game().ruleset().edition;
        let texts = self.game().said_in_private(seat).take(count);
        let mut lines = Vec::from_iter(texts.map(|text| self.language.text(text, edition).plain()));
        lines.reverse();
        lines
    }

    /// A line with the moves that are open to `seat`, if the table cannot tell which they are.
    fn private_moves(&self, seat: Seat) -> Option<String> {
        let game = self.game();
        let step = game.position().step();
        if step.decider() != Some(seat) {
            return None;
        }
        let board = self.board();
        let summary = typed_moves::summary(&board, self.language);
        let is_private = board.legal_moves() != game.view(None).legal_moves();
        let key = if *step == Step::Act(seat) {
            "secret_moves"
        } else {
            "secret_answers"
        };
        is_private.then(|| tr!(self.language, key, moves = summary))
    }
}

/// The last `count` of `items`, or all if there are fewer.
pub(super) fn last_of<T>(mut items: Vec<T>, count: usize) -> Vec<T> {
    items.split_off(items.len().saturating_sub(count))
}
