//! The whole table as one plain text, for a language model.

use super::view::last_of;
use super::{SeatView, typed_moves};
use crate::internal::edition::TileKind;
use crate::internal::game::GameView;
use crate::internal::narration::{Message, Narrator, StyledText, moves, names, variables};
use crate::internal::nouns::{Euro, Id, Seat, Square, numbered};
use crate::{Error, Result, tr};

/// The most lines about what has just happened.
const MAX_RECENT_LINES: usize = 20;
/// The most lines that were said to the viewer alone.
const MAX_PRIVATE_LINES: usize = 5;
/// Only this many entries at the end of the history are narrated, which is enough for those lines.
const NARRATED_ENTRIES: usize = 120;

/// How much a description tells.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Account {
    Whole,
    /// Only what can change in a game, for a reader who has had a whole account already.
    Changes,
}

impl SeatView<'_> {
    /// The rules, the table, what has just happened, the question and the legal moves. The viewer
    /// must be a seat.
    pub fn describe(&self, account: Account) -> Result<String> {
        let seat = self
            .viewer
            .ok_or_else(|| Error::usage("a description is for one seat"))?;
        let language = self.language;
        let game = self.game();
        let ruleset = game.ruleset();
        ruleset.seat(seat.index())?;
        let board = self.board();

        let mut players = Vec::new();
        for player in ruleset.seats() {
            players.push(self.player_line(&board, player)?);
        }
        players.extend(variables::all(game, language));
        let secrets = self.own_secrets(MAX_PRIVATE_LINES);
        let player = language.player_name(&ruleset.edition, seat);

        let mut sections = Vec::new();
        if account == Account::Whole {
            let house_rules = self.house_rule_lines();
            let house_rules = house_rules.iter().map(StyledText::plain).collect();
            sections.push(self.opening(seat));
            sections.extend(list(tr!(language, "help_house"), house_rules));
            sections.extend(list(self.cards_heading(), self.card_lines()));
        }
        sections.push(self.board_section(&board, seat, account)?);
        sections.extend(list(tr!(language, "account_piles"), self.pile_lines()));
        sections.extend(list(
            tr!(language, "account_players", round = game.position().round()),
            players,
        ));
        sections.extend(list(tr!(language, "secret", player), secrets));
        sections.extend(list(
            tr!(language, "account_recent"),
            self.recent_lines(seat)?,
        ));
        sections.push(self.closing(seat)?);
        Ok(sections.join("\n\n"))
    }

    fn opening(&self, seat: Seat) -> String {
        let language = self.language;
        let ruleset = self.game().ruleset();
        let position = self.game().position();
        let player = language.player_name(&ruleset.edition, seat);
        let edition = language.name(&ruleset.edition.name);
        let who = tr!(
            language,
            "account_opening",
            player,
            edition,
            players = ruleset.players
        );
        let rules = self.rule_sheet().replace('\n', " ");
        let key = if position.is_timed() {
            "account_timed"
        } else {
            "account_capped"
        };
        let duration = tr!(language, key, rounds = position.last_round());
        format!("{who}\n{rules} {duration}\n{}", self.dice_line())
    }

    fn board_section(&self, board: &GameView, seat: Seat, account: Account) -> Result<String> {
        let language = self.language;
        let edition = &self.game().ruleset().edition;
        let mut lines = vec![tr!(language, "account_board")];
        for (square, tile) in numbered::<Square, _>(&edition.board) {
            // A house rule may change a toll.
            let can_change = matches!(tile.kind, TileKind::Object(_) | TileKind::Toll(_))
                && !edition.is_blank(square);
            if account == Account::Changes && !can_change {
                continue;
            }
            let mut line = format!("  {} {}", square.index(), language.square(edition, square));
            if let Some(effect) = self.square_effect(board, seat, square)? {
                line += &format!(": {effect}");
            }
            lines.push(line);
        }
        if account == Account::Whole && !edition.eurobank.is_empty() {
            let prizes: Vec<String> = edition.eurobank.iter().map(Euro::to_string).collect();
            lines.push(tr!(
                language,
                "account_eurobank",
                prizes = prizes.join(", ")
            ));
        }
        Ok(lines.join("\n"))
    }

    /// What `seat` would find on `square`, unless its name says it all.
    fn square_effect(
        &self,
        board: &GameView,
        seat: Seat,
        square: Square,
    ) -> Result<Option<String>> {
        let language = self.language;
        let edition = &self.game().ruleset().edition;
        Ok(match edition[square].kind {
            TileKind::Object(id) => {
                let terms = names::terms(edition, id, &board.deed_for(seat, id)?, language);
                let mut parts = vec![terms, self.holder(id).plain()];
                let level = self.game().position().level(&edition[id]);
                if level > 0 {
                    parts.push(names::level(edition, level, language));
                }
                Some(parts.join(", "))
            }
            TileKind::Toll(printed) if !edition.is_blank(square) => {
                let amount = board.toll_for(seat, square, printed)?;
                Some(tr!(language, "account_toll", amount))
            }
            TileKind::Deck(_) => Some(tr!(language, "account_card")),
            TileKind::Toll(_) | TileKind::Start(_) => None,
        })
    }

    fn player_line(&self, board: &GameView, seat: Seat) -> Result<String> {
        let language = self.language;
        let position = self.game().position();
        let ruleset = self.game().ruleset();
        let key = if ruleset.edition.eurobank.is_empty() {
            "account_player_without_eurobank"
        } else {
            "account_player"
        };
        let account = tr!(
            language,
            key,
            player = language.player_name(&self.game().ruleset().edition, seat),
            cash = position.cash(seat),
            worth = board.worth(seat)?,
            square = position.square(seat).index(),
            eurobank = position.eurobank(seat),
        );
        let mut notes = vec![account, names::status(board, seat, language)?];
        let kept = position.kept_cards(&ruleset.edition, seat);
        notes.extend(kept.map(|card| {
            tr!(
                language,
                "account_kept",
                card = moves::card_name(ruleset, card, language)
            )
        }));
        // The viewer's own secrets have a section to themselves.
        if self.viewer != Some(seat) {
            notes.extend(names::secrets(board, seat, language));
        }
        notes.retain(|note| !note.is_empty());
        Ok(notes.join("; "))
    }

    /// What has happened from the last decision of `seat` on.
    fn recent_lines(&self, seat: Seat) -> Result<Vec<String>> {
        let mut narrator = Narrator::new(self.language);
        self.game().replay_last(NARRATED_ENTRIES, |then, events| {
            narrator.narrate(then, events, self.viewer);
            let entries_ago = self.game().history_len() - then.history_len();
            // The account begins again at each earlier decision of the viewer's.
            if entries_ago > 0 && then.position().step().decider() == Some(seat) {
                narrator = Narrator::new(self.language);
            }
            Ok(())
        })?;
        narrator.end_sentence();
        let recent = last_of(narrator.take_messages(), MAX_RECENT_LINES);
        Ok(recent.iter().map(Message::plain).collect())
    }

    /// What is asked of `seat` now, if anything.
    fn closing(&self, seat: Seat) -> Result<String> {
        let language = self.language;
        let game = self.game();
        let Some(mover) = game.position().step().seat() else {
            return Ok(self.question()?.plain());
        };
        if !game.position().is_in(seat) {
            return Ok(tr!(language, "account_out"));
        }
        if mover != seat {
            let player = language.player_name(&game.ruleset().edition, mover);
            return Ok(tr!(language, "account_waiting", player));
        }
        let question = self.question_or_default()?.plain();
        let answers = tr!(
            language,
            "account_moves",
            moves = typed_moves::summary(&self.board(), language)
        );
        Ok(format!("{question}\n{answers}"))
    }
}

/// A heading with indented lines under it, or nothing if there are no lines.
fn list(heading: String, lines: Vec<String>) -> Option<String> {
    if lines.is_empty() {
        return None;
    }
    Some(format!("{heading}\n  {}", lines.join("\n  ")))
}
