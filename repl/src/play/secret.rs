//! `secret`: what one person knows and the table does not.

use europoly_core::Result;
use europoly_core::engine::News;

use super::table::Table;
use crate::language::tr;
use crate::render::{player_name, secrets};
use crate::terminal::wrap;

/// Of the one person at the table, or else of the one who is to move.
pub fn of(table: &Table) -> Result<String> {
    let game = &table.game;
    let language = table.language;
    let edition = &table.game.ruleset().edition;
    let Some(seat) = game
        .viewer()
        .or(table.step().seat())
        .filter(|&seat| table.is_human(seat))
    else {
        return Ok(tr!(language, "secret_of_nobody"));
    };
    let player = player_name(edition, seat, language);
    let mut lines = secrets(game, seat, Some(seat), language);
    game.replay_news(|_, news| {
        lines.extend(news.iter().filter_map(|news| match news {
            News::Said { to, text, .. } if *to == Some(seat) => Some(language.text(text, edition)),
            _ => None,
        }));
    })?;
    let head = tr!(
        language,
        if lines.is_empty() {
            "secret_none"
        } else {
            "secret"
        },
        player
    );
    Ok(lines.iter().fold(head, |all, line| {
        format!("{all}\n{}", wrap(&format!("  {line}"), 4))
    }))
}
