//! `hint`: each legal move's chance of winning.

use std::time::Duration;

use europoly_core::Result;
use europoly_core::game::{Game, Prospect};
use europoly_core::lab::Rate;

use crate::language::{Language, tr};
use crate::render::spell;
use crate::terminal::columns;

const GAMES: u32 = if cfg!(feature = "fuzz") { 1 } else { 20_000 };
const PATIENCE: Duration = Duration::from_millis(600);

pub fn of(game: &Game, language: Language) -> Result<String> {
    if game.position().step().decider().is_none() {
        return Ok(tr!(language, "nothing_to_decide"));
    }
    let prospects = game.prospects(GAMES, PATIENCE)?;
    let rate = |prospect: &Prospect| Rate::new(prospect.wins, prospect.games.into());
    let best = prospects.iter().map(|prospect| rate(prospect).win_rate).fold(0.0, f64::max);
    let row = |prospect: &Prospect| {
        let rate = rate(prospect);
        let note = match best - rate.win_rate {
            0.0 => tr!(language, "hint_best"),
            behind if behind < rate.margin() => tr!(language, "hint_close"),
            _ => String::new(),
        };
        let chance = format!("{:.1}% ± {:.1}", 100.0 * rate.win_rate, 100.0 * rate.margin());
        vec![format!("  {}", spell(game, prospect.play, language)), chance, note]
    };
    let rows: Vec<_> = prospects.iter().map(row).collect();
    Ok(format!("{}\n{}", tr!(language, "hint", games = prospects[0].games), columns("lrl", &rows)))
}
