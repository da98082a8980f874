//! What the game waits for, with what is at stake; the prompt; and the end.

use std::cmp::Reverse;

use europoly_core::Result;
use europoly_core::engine::{Ending, Move, Offer, Question, Step};
use europoly_core::game::Game;
use europoly_core::nouns::Seat;
use europoly_core::text::printable;
use europoly_core::words::Command;

use super::moves;
use super::table::Table;
use crate::language::{Language, tr};
use crate::render::{party_name, player_name, secrets, spell, terms};
use crate::terminal::{columns, wrap};

/// The lines that put the pending step to the table. A pipe is not told how to use a keyboard.
pub fn ask(table: &Table, at_terminal: bool) -> Result<Vec<String>> {
    let game = &table.game;
    let language = table.language;
    let position = table.game.position();
    let seat = table.step().seat().unwrap_or_default();
    let question = match as_shown(table) {
        Step::Over(ending) => return standings(game, ending, language, at_terminal),
        step if step.is_chance() && !at_terminal => return Ok(Vec::new()),
        step if step.is_chance() && game.manual => put(game, step, language)?,
        _ if !table.is_human(seat) => {
            tr!(language, "ask_bots", auto = language.spell(Command::Auto))
        }
        step if !step.is_chance() => put(game, step, language)?,
        // The prompt itself says so after the first round.
        _ if position.round() > 1 => return Ok(Vec::new()),
        _ => tr!(
            language,
            "ask_throw",
            player = player_name(&game.ruleset().edition, seat, language)
        ),
    };
    let offered = table.asks_a_human() || game.manual && matches!(table.step(), Step::Card(..));
    Ok([wrap(&question, 2)]
        .into_iter()
        .chain(if offered { menu(game, language)? } else { None })
        .collect())
}

/// A step in words, for whoever must make its move. At the end, it is who has won.
pub fn put(game: &Game, step: Step, language: Language) -> Result<String> {
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    let roll = language.spell(Command::Roll);
    let seat = step.seat().unwrap_or_default();
    let player = player_name(edition, seat, language);
    let cash = game.position().cash(seat);
    Ok(match step {
        Step::Over(ending) => verdict(game, ending, language),
        Step::Order(_) => tr!(language, "ask_order", player, roll),
        Step::Dice(_) => tr!(language, "ask_faces", player, roll),
        Step::Die(_, die) => {
            let (die, sides) = (language.word(&ruleset[die].name), ruleset[die].sides);
            tr!(language, "ask_die", player, die, roll, sides)
        }
        Step::Card(_, deck) => tr!(
            language,
            "ask_card",
            player,
            deck = language.name(&edition[deck].name)
        ),
        Step::Buy(Offer { object, price, .. }) => {
            let (object, fee, left) = (
                language.name(&edition[object].name),
                game.shown().deed(object)?.fee,
                cash - price,
            );
            tr!(language, "ask_buy", player, object, price, fee, left)
        }
        Step::Invest(Offer { object, price, .. }) => {
            let shown = game.shown();
            let fee = shown.deed(object)?.fee;
            let next = shown.next_fee(object)?;
            let object = language.name(&edition[object].name);
            tr!(
                language,
                "ask_invest",
                player,
                object,
                price,
                fee,
                next,
                left = cash - price
            )
        }
        Step::Sell(debt) => {
            let creditor = party_name(game, debt.creditor, language);
            tr!(
                language,
                "ask_sell",
                player,
                creditor,
                amount = debt.amount,
                cash
            )
        }
        _ if step.is_act() => tr!(
            language,
            "ask_act",
            player,
            pass = spell(game, Move::Pass, language)
        ),
        Step::Choice(question) => tr!(
            language,
            "ask_choice",
            player,
            question = wording(game, question, language)?
        ),
    })
}

/// A person's actions are shown as part of their throw.
fn as_shown(table: &Table) -> Step {
    table
        .step()
        .seat()
        .filter(|_| table.offers_actions())
        .map_or(table.step(), Step::Dice)
}

fn wording(game: &Game, question: Question, language: Language) -> Result<String> {
    let edition = &game.ruleset().edition;
    let words = game.shown().prompt()?.map_or_else(
        || tr!(language, "ask_any"),
        |text| language.text(&text, edition),
    );
    let described = |id| {
        terms(game, id, language)
            .map(|terms| format!("{} ({terms})", language.name(&edition[id].name)))
    };
    let object = question.object.map(described).transpose()?;
    let stake: Vec<String> = question
        .amount
        .map(|sum| sum.to_string())
        .into_iter()
        .chain(object)
        .collect();
    Ok(if stake.is_empty() {
        words
    } else {
        format!(
            "{words} {}",
            tr!(language, "ask_stake", stake = stake.join(", "))
        )
    })
}

/// The legal moves, one to a line, unless they are so few and plain that the prompt shows them.
fn menu(game: &Game, language: Language) -> Result<Option<String>> {
    let ruleset = game.ruleset();
    let edition = &game.ruleset().edition;
    if game.position().range(ruleset).is_some() {
        return Ok(Some(format!("  {}", moves::listed(game, language))));
    }
    let about = |play| match play {
        Move::Sell(id) => Some(terms(game, id, language)),
        Move::Card(card) => Some(Ok(language.name(&edition[card].name).into())),
        Move::Answer(choice, option) => {
            let word = ruleset.option(choice, option);
            let named = edition.objects().find(|(_, object)| object.name.id == word);
            named.map(|(id, _)| terms(game, id, language))
        }
        _ => None,
    };
    let legal = game.position().legal_moves(ruleset);
    let row = |(number, &play)| {
        let number = if matches!(play, Move::Card(_)) {
            format!("{number}  ")
        } else {
            String::new()
        };
        Ok(vec![
            format!("  {number}{}", spell(game, play, language)),
            about(play).transpose()?.unwrap_or_default(),
        ])
    };
    let plain = legal.len() == 2 && legal.iter().all(|&play| about(play).is_none());
    let rows = (1..).zip(&legal).map(row).collect::<Result<Vec<_>>>()?;
    Ok((!plain).then(|| columns("ll", &rows)))
}

/// Each action that is open: its move if it has one, and else its name.
fn actions(game: &Game, legal: &[Move], language: Language) -> String {
    let by_action =
        legal.chunk_by(|a, b| matches!((a, b), (Move::Answer(a, _), Move::Answer(b, _)) if a == b));
    let hint = |moves: &[Move]| match *moves {
        [only @ Move::Answer(..)] => format!(" | {}", spell(game, only, language)),
        [Move::Answer(action, _), ..] => {
            format!(" | {} …", language.word(&game.ruleset()[action].name))
        }
        _ => String::new(),
    };
    by_action.map(hint).collect()
}

/// Whose move it is, their cash, the time left, and what can be typed.
pub fn prompt(table: &Table) -> String {
    let game = &table.game;
    let language = table.language;
    let position = table.game.position();
    let Some(seat) = table.step().seat() else {
        return format!("{}> ", tr!(language, "prompt_over"));
    };
    let clock = table.time_left().map(|left| match left.as_secs() {
        0 => format!("{} ", tr!(language, "prompt_last_round")),
        seconds => format!("{}:{:02} ", seconds / 60, seconds % 60),
    });
    let roll = language.spell(Command::Roll);
    let legal = position.legal_moves(game.ruleset());
    let mut offer = match (as_shown(table), &legal[..]) {
        (Step::Dice(_), _) if game.manual => format!("{roll} N N"),
        (Step::Order(_) | Step::Die(..), _) if game.manual => format!("{roll} N"),
        (step, _) if !(table.is_human(seat) || game.manual && step.is_chance()) => {
            format!("Enter: {}", language.spell(Command::Next))
        }
        (step, _) if step.is_chance() && !game.manual => format!("Enter: {roll}"),
        (_, &[first, second]) => {
            format!(
                "{} | {}",
                spell(game, first, language),
                spell(game, second, language)
            )
        }
        (step, _) => format!("{} …", language.word(game.ruleset().kind_of(&step))),
    };
    offer.extend(
        table
            .offers_actions()
            .then(|| actions(game, &legal, language)),
    );
    let player = player_name(&game.ruleset().edition, seat, language);
    format!(
        "{}{player} {} ({offer})> ",
        clock.unwrap_or_default(),
        position.cash(seat)
    )
}

fn verdict(game: &Game, ending: Ending, language: Language) -> String {
    let position = game.position();
    let ruleset = game.ruleset();
    let name = |seat: Seat| player_name(&ruleset.edition, seat, language);
    let mut winners: Vec<String> = position.winners().iter().map(name).collect();
    let last = winners.pop().unwrap_or_default();
    let winners = if winners.is_empty() {
        last
    } else {
        format!("{} {} {last}", winners.join(", "), tr!(language, "and"))
    };
    let why = if ruleset.judges() && !winners.is_empty() {
        "judged"
    } else {
        ending.name()
    };
    tr!(
        language,
        &format!("end_{why}"),
        winners,
        rounds = position.round()
    )
}

fn standings(
    game: &Game,
    ending: Ending,
    language: Language,
    at_terminal: bool,
) -> Result<Vec<String>> {
    let position = game.position();
    let ruleset = game.ruleset();
    let name = |seat: Seat| player_name(&ruleset.edition, seat, language);
    let mut ranked = ruleset
        .seats()
        .map(|seat| Ok((seat, game.worth(seat)?)))
        .collect::<Result<Vec<_>>>()?;
    ranked.sort_by_key(|&(seat, worth)| {
        Reverse((
            position.winners().contains(seat),
            position.is_in(seat),
            worth,
        ))
    });
    let mut rows = vec![vec![
        String::new(),
        tr!(language, "board_cash"),
        tr!(language, "board_worth"),
    ]];
    rows.extend(ranked.into_iter().map(|(seat, worth)| {
        let out = (!position.is_in(seat)).then(|| tr!(language, "board_bankrupt"));
        let note =
            Vec::from_iter(out.into_iter().chain(secrets(game, seat, None, language))).join(", ");
        vec![
            format!("  {}", name(seat)),
            position.cash(seat).to_string(),
            worth.to_string(),
            note,
        ]
    }));
    let mut lines = vec![
        String::new(),
        wrap(&verdict(game, ending, language), 2),
        columns("lrrl", &rows),
    ];
    if !game.manual {
        let again = printable(&game.setup().command(game.seed(), game.number(), 0));
        lines.extend([
            tr!(language, "end_seed", seed = game.seed()),
            format!(
                "  {again}{}",
                if language == Language::Bg {
                    " --lang bg"
                } else {
                    ""
                }
            ),
        ]);
    }
    let offered = [
        Command::Review,
        Command::New,
        Command::Log,
        Command::Undo,
        Command::Quit,
    ];
    let [review, new, log, undo, quit] = offered.map(|command| language.spell(command));
    lines.extend(
        at_terminal.then(|| wrap(&tr!(language, "ask_over", review, new, log, undo, quit), 2)),
    );
    Ok(lines)
}
