//! A review in words.

use europoly_core::Result;
use europoly_core::internal::game::{Game, MoveReview, Review};
use europoly_core::internal::nouns::{Id, Seat};
use europoly_core::internal::session::Session;

use crate::render::player_name;
use crate::terminal::{columns, wrap};
use europoly_core::internal::narration::Language;
use europoly_core::internal::narration::counsel::{caution, points};
use europoly_core::internal::narration::moves::{action_under_way, label, sequence};
use europoly_core::internal::narration::names::stake;
use europoly_core::tr;

/// How many of each player's mistakes are told.
pub const WORST: usize = 3;

/// What is nothing once it is rounded has no sign.
fn change(chance: f64) -> String {
    if chance.abs() < 0.0005 {
        points(0.0)
    } else {
        format!("{:+.1}", 100.0 * chance)
    }
}

pub fn preface(review: &Review, language: Language) -> String {
    let moves = review.moves.len();
    let games = review.expert_games;
    let error = points(review.error);
    let mut sentences = vec![tr!(language, "review_preface", moves, games, error)];
    if review.unchecked > 0 {
        sentences.push(tr!(language, "review_unchecked", count = review.unchecked));
    }
    sentences.extend(caution(review.expert_verdict.as_ref(), language));
    sentences.join(" ")
}

/// Who won and why, if the game is over.
pub fn ending(game: &Game, language: Language) -> Result<Option<String>> {
    if game.position().ending().is_none() {
        return Ok(None);
    }
    let session = Session::scripted(game.clone());
    Ok(Some(
        session.view(None).in_language(language).question()?.plain(),
    ))
}

/// What a bot did in the place of the player in `seat`, if it made any of their decisions.
pub fn stand_in(game: &Game, review: &Review, seat: Seat, language: Language) -> Option<String> {
    let own = review
        .moves
        .iter()
        .filter(|decision| decision.seat == seat.index());
    let count = own.filter(|decision| decision.stand_in).count();
    let player = language.player_name(&game.ruleset().edition, seat);
    let loss = points(review.players[seat.index()].stand_in_mistakes);
    (count > 0).then(|| tr!(language, "review_stand_in", player, count, loss))
}

/// The heads, and a row for each seat.
pub fn accounts(game: &Game, review: &Review, language: Language) -> Vec<Vec<String>> {
    let last = if game.position().ending().is_some() {
        "review_result"
    } else {
        "review_now"
    };
    let heads = [
        "review_start",
        "review_luck",
        "review_decisions",
        last,
        "review_mistakes",
    ]
    .map(|key| tr!(language, key));
    let mut rows = vec![[String::new()].into_iter().chain(heads).collect()];
    for (seat, player) in game.ruleset().seats().zip(&review.players) {
        rows.push(vec![
            player_name(&game.ruleset().edition, seat, language),
            points(player.start) + "%",
            change(player.luck),
            change(player.decisions),
            points(player.result) + "%",
            points(player.mistakes),
        ]);
    }
    rows
}

/// `then` is the game just before it.
pub fn mistake(then: &Game, verdict: &MoveReview, language: Language) -> String {
    let ruleset = then.ruleset();
    let stake = stake(&ruleset.edition, then.position().step(), language)
        .or_else(|| action_under_way(ruleset, then.position(), language))
        .filter(|_| verdict.turn.is_none())
        .map(|stake| tr!(language, "review_stake", stake))
        .unwrap_or_default();
    let [played, best] = match &verdict.turn {
        Some(turn) => turn
            .plays
            .each_ref()
            .map(|moves| sequence(ruleset, moves, language)),
        None => verdict.plays.map(|play| label(ruleset, play, language)),
    };
    let [low, high] = verdict.interval.unwrap_or_default().map(points);
    tr!(
        language,
        "review_mistake",
        round = verdict.round,
        stake,
        played,
        best,
        loss = points(verdict.loss),
        low,
        high
    )
}

pub fn text(game: &Game, review: &Review, language: Language) -> Result<String> {
    let mut parts = vec![wrap(&preface(review, language), 0)];
    parts.extend(ending(game, language)?.map(|sentence| wrap(&sentence, 0)));
    parts.push(columns("lrrrrr", &accounts(game, review, language)));
    for seat in game.ruleset().seats() {
        let player = player_name(&game.ruleset().edition, seat, language);
        let all = review.mistakes(seat.index());
        let key = if all.is_empty() {
            "review_faultless"
        } else {
            "review_worst"
        };
        let mut lines = vec![tr!(language, key, player, count = all.len())];
        for &at in all.iter().take(WORST) {
            lines.push(wrap(
                &format!(
                    "  {}",
                    mistake(&game.at(at as u64)?, &review.moves[at], language)
                ),
                4,
            ));
        }
        lines.extend(stand_in(game, review, seat, language).map(|sentence| wrap(&sentence, 2)));
        parts.push(lines.join("\n"));
    }
    Ok(parts.join("\n\n"))
}
