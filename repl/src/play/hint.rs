//! `hint`: each legal move's chance of winning, or between decisions each player's.

use std::time::Duration;

use europoly_core::Result;
use europoly_core::engine::Move;
use europoly_core::game::{Game, Judge, Prospect};
use europoly_core::lab::Rate;

use crate::language::{Language, tr};
use crate::render::{player_name, spell};
use crate::terminal::columns;

const GAMES: u32 = if cfg!(feature = "fuzz") { 1 } else { 20_000 };
const PATIENCE: Duration = Duration::from_millis(600);

/// A chance, with its margin if it comes from games that were played out.
type Chance = (f64, Option<f64>);

fn played_out(wins: f64, games: u32) -> Chance {
    let rate = Rate::new(wins, games.into());
    (rate.win_rate, Some(rate.margin()))
}

fn shown((chance, margin): Chance) -> String {
    format!(
        "{:.1}%{}",
        100.0 * chance,
        margin
            .map(|margin| format!(" ± {:.1}", 100.0 * margin))
            .unwrap_or_default()
    )
}

pub fn of(game: &Game, language: Language) -> Result<String> {
    match game.position().step() {
        step if step.decider().is_some() => of_moves(game, language),
        step if step.is_chance() => Ok(format!(
            "{}\n{}",
            tr!(language, "nothing_to_decide"),
            of_players(game, language)?
        )),
        _ => Ok(tr!(language, "nothing_to_decide")),
    }
}

fn of_moves(game: &Game, language: Language) -> Result<String> {
    let (heading, moves): (_, Vec<(Move, Chance)>) = match Judge::at_hand(game) {
        Some(judge) => (
            tr!(language, "hint_expert"),
            judge
                .moves(game)?
                .into_iter()
                .map(|(it, p)| (it, (p, None)))
                .collect(),
        ),
        None => {
            let prospects = game.prospects(GAMES, PATIENCE)?;
            let chance = |it: &Prospect| (it.play, played_out(it.wins, it.games));
            (
                tr!(language, "hint", games = prospects[0].games),
                prospects.iter().map(chance).collect(),
            )
        }
    };
    let best = moves
        .iter()
        .map(|(_, (chance, _))| *chance)
        .fold(0.0, f64::max);
    let row = |&(play, chance): &(Move, Chance)| {
        let note = match best - chance.0 {
            0.0 => tr!(language, "hint_best"),
            behind if chance.1.is_some_and(|margin| behind < margin) => tr!(language, "hint_close"),
            _ => String::new(),
        };
        vec![
            format!("  {}", spell(game, play, language)),
            shown(chance),
            note,
        ]
    };
    Ok(format!(
        "{heading}\n{}",
        columns("lrl", &Vec::from_iter(moves.iter().map(row)))
    ))
}

fn of_players(game: &Game, language: Language) -> Result<String> {
    let (heading, chances): (_, Vec<Chance>) = match Judge::at_hand(game) {
        Some(judge) => (
            tr!(language, "hint_players_expert"),
            judge
                .chances(game, game.viewer())?
                .into_iter()
                .map(|it| (it, None))
                .collect(),
        ),
        None => {
            let (wins, games) = game.outlook(game.viewer(), GAMES, PATIENCE)?;
            (
                tr!(language, "hint_players", games),
                wins.into_iter()
                    .map(|wins| played_out(wins, games))
                    .collect(),
            )
        }
    };
    let row = |(seat, chance)| {
        vec![
            format!("  {}", player_name(&game.ruleset().edition, seat, language)),
            shown(chance),
        ]
    };
    Ok(format!(
        "{heading}\n{}",
        columns(
            "lr",
            &Vec::from_iter(game.ruleset().seats().zip(chances).map(row))
        )
    ))
}
