//! A game as plain text for a language model, and the moves that one answers with.

use europoly_core::edition::TileKind;
use europoly_core::engine::{News, Step};
use europoly_core::nouns::{Euro, Id, Square, numbered};
use europoly_core::text::tidy;
use europoly_core::words::{Command, Word};
use europoly_core::{Fault, Game, Move, Result, Seat};

use super::{help, moves, question};
use crate::language::{Language, tr};
use crate::render::{Narrator, secrets, status, variables, worded_terms};

/// The most lines of what has just happened, and of what the seat was told alone.
const RECENT: usize = 20;
const TOLD: usize = 5;
/// No more of the history than this is put into words, which is enough for those lines.
const NARRATED: usize = 120;

fn plain(text: &str) -> String {
    anstream::adapter::strip_str(text).to_string()
}

/// The pending step in words, as its player may know it; none at the end.
pub fn pending_question(game: &Game, language: Language) -> Result<Option<String>> {
    let step = *game.position().step();
    let Some(seat) = step.seat() else {
        return Ok(None);
    };
    // A rule whose wording fails can still be played.
    let words = question::put(&game.for_viewer(seat), step, language).or_else(|error| {
        if error.fault() == Fault::Script {
            Ok(tr!(language, "ask_any"))
        } else {
            Err(error)
        }
    })?;
    Ok(Some(plain(&words)))
}

/// The legal move that `line` would be at the prompt. A throw passes any actions by. There are no
/// commands here, so a refusal names only the moves.
pub fn read_move(game: &Game, line: &str, language: Language) -> Result<Move> {
    let step = game.position().step();
    if step.is_act() && Language::means(&tidy(line), Command::Roll.word()) {
        return Ok(Move::Pass);
    }
    moves::parse(game, line, language).map_err(|error| {
        step.seat()
            .map_or(error, |it| moves::not_that(game, it, language))
    })
}

/// The rules, the table, what has just happened, the question and the legal moves, as far as `seat`
/// may know them.
pub fn describe(game: &Game, seat: Seat, language: Language) -> Result<String> {
    let game = &game.for_viewer(seat);
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    let position = game.position();
    let player = language.colour(edition, seat);
    let rounds = position.last_round();
    let opening = tr!(
        language,
        "account_opening",
        player,
        edition = language.name(&edition.name),
        players = ruleset.players
    );
    let length = tr!(
        language,
        if position.is_timed() {
            "account_timed"
        } else {
            "account_capped"
        },
        rounds
    );
    let rules = tr!(
        language,
        "help_rules",
        cash = edition.start_cash,
        bonus = edition.start_bonus
    )
    .replace('\n', " ");
    let [told, recent] = past(game, seat, language)?;
    let round = position.round();
    let players = ruleset
        .seats()
        .map(|seat| standing(game, seat, language))
        .collect::<Result<_>>()?;
    let squares = numbered(&edition.board)
        .map(|(at, _)| square(game, seat, at, language))
        .collect::<Result<_>>()?;
    let prizes = Vec::from_iter(edition.eurobank.iter().map(Euro::to_string)).join(", ");
    let parts = [
        Some(format!("{opening}\n{rules} {length}")),
        list(
            tr!(language, "help_house"),
            help::house_rules(game, language).collect(),
        ),
        list(tr!(language, "account_board"), squares)
            .map(|board| format!("{board}\n{}", tr!(language, "account_eurobank", prizes))),
        list(
            tr!(language, "account_players", round),
            [players, variables(game, language, true)].concat(),
        ),
        list(
            tr!(language, "secret", player),
            [secrets(game, seat, Some(seat), language), told].concat(),
        ),
        list(tr!(language, "account_recent"), recent),
        Some(pending(game, seat, language)?),
    ];
    Ok(plain(
        &Vec::from_iter(parts.into_iter().flatten()).join("\n\n"),
    ))
}

fn list(head: String, lines: Vec<String>) -> Option<String> {
    (!lines.is_empty()).then(|| {
        lines
            .iter()
            .fold(head, |all, line| format!("{all}\n  {line}"))
    })
}

fn square(game: &Game, seat: Seat, at: Square, language: Language) -> Result<String> {
    let edition = &game.ruleset().edition;
    let shown = game.shown();
    let about = match edition[at].kind {
        TileKind::Object(id) => {
            let object = &edition[id];
            let level = game.position().level(&edition[id]);
            let owner = game
                .position()
                .owner(object)
                .map(|seat| language.colour(edition, seat));
            let held = owner.map_or_else(
                || tr!(language, "help_free"),
                |player| tr!(language, "help_owner", player),
            );
            let level = (level > 0).then(|| tr!(language, "account_level", level));
            let terms = worded_terms(game, id, &shown.deed_for(seat, id)?, language);
            Some(Vec::from_iter([terms, held].into_iter().chain(level)).join(", "))
        }
        TileKind::Toll(printed) if !edition.is_blank(at) => Some(tr!(
            language,
            "account_toll",
            amount = shown.toll_for(seat, at, printed)?
        )),
        TileKind::Deck(_) => Some(tr!(language, "account_card")),
        _ => None,
    };
    Ok(format!(
        "{} {}{}",
        at.index(),
        language.square(edition, at),
        about.map(|it| format!(": {it}")).unwrap_or_default()
    ))
}

fn standing(game: &Game, seat: Seat, language: Language) -> Result<String> {
    let shown = game.shown();
    let position = game.position();
    let player = language.colour(&game.ruleset().edition, seat);
    let cash = position.cash(seat);
    let worth = shown.worth(seat)?;
    let square = position.square(seat).index();
    let account = tr!(
        language,
        "account_player",
        player,
        cash,
        worth,
        square,
        eurobank = position.eurobank(seat)
    );
    let revealed = if game.viewer() == Some(seat) {
        Vec::new()
    } else {
        secrets(game, seat, game.viewer(), language)
    };
    let notes = [account, status(&shown, seat, language)?]
        .into_iter()
        .chain(revealed);
    Ok(Vec::from_iter(notes.filter(|note| !note.is_empty())).join("; "))
}

/// What was last said to `seat` alone, and what has happened from its last decision on.
fn past(game: &Game, seat: Seat, language: Language) -> Result<[Vec<String>; 2]> {
    let mut narrator = Narrator::unfolded(language);
    let mut told = Vec::new();
    let edition = &game.ruleset().edition;
    game.replay_news(|then, news| {
        told.extend(news.iter().filter_map(|news| match news {
            News::Said { to, text, .. } if *to == Some(seat) => Some(language.text(text, edition)),
            _ => None,
        }));
        let ago = game.history_len() - then.history_len();
        if ago < NARRATED {
            narrator.narrate(then, news);
        }
        if ago > 0 && then.position().step().decider() == Some(seat) {
            narrator = Narrator::unfolded(language);
        }
    })?;
    narrator.end_line();
    let last =
        |most: usize, mut lines: Vec<String>| lines.split_off(lines.len().saturating_sub(most));
    Ok([last(TOLD, told), last(RECENT, narrator.take_lines())])
}

fn pending(game: &Game, seat: Seat, language: Language) -> Result<String> {
    Ok(match *game.position().step() {
        step @ Step::Over(_) => question::put(game, step, language)?,
        _ if !game.position().is_in(seat) => tr!(language, "account_out"),
        step if step.seat() == Some(seat) => {
            let moves = tr!(
                language,
                "account_moves",
                moves = moves::listed(game, language)
            );
            format!(
                "{}\n{moves}",
                pending_question(game, language)?.unwrap_or_default()
            )
        }
        step => {
            let player = language.colour(&game.ruleset().edition, step.seat().unwrap_or_default());
            tr!(language, "account_waiting", player)
        }
    })
}
