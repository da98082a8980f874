//! What the game waits for, with what is at stake; the prompt; and the end.

use std::cmp::Reverse;

use europoly_core::Result;
use europoly_core::engine::{Ending, Move, Question, Step};
use europoly_core::game::Game;
use europoly_core::nouns::{Id, ObjectId, Seat};
use europoly_core::text::printable;

use super::moves;
use super::narrator::party_name;
use super::table::Table;
use crate::board::player_name;
use crate::language::{Language, tr};
use crate::terminal::{columns, wrap};

/// The lines that put the pending step to the table. A pipe is not told how to use a keyboard.
pub fn ask(table: &Table, at_terminal: bool) -> Result<Vec<String>> {
    let (game, language, position) = (&table.game, table.language, table.game.position());
    let (ruleset, edition, roll) = (game.ruleset(), &game.ruleset().edition, language.word("roll"));
    let seat = table.step().seat().unwrap_or_default();
    let (player, cash) = (player_name(edition, seat, language), position.cash(seat));
    let question = match table.step() {
        Step::Over(ending) => return standings(game, ending, language, at_terminal),
        step if step.is_chance() && !at_terminal => return Ok(Vec::new()),
        Step::Order(_) if game.manual => tr!(language, "ask_order", player = player, roll = roll),
        Step::Dice(_) if game.manual => tr!(language, "ask_faces", player = player, roll = roll),
        Step::Die(_, die) if game.manual => {
            let (die, sides) = (language.word(&ruleset[die].name), ruleset[die].sides);
            tr!(language, "ask_die", player = player, die = die, roll = roll, sides = sides)
        }
        Step::Card(_, deck) if game.manual => {
            tr!(language, "ask_card", player = player, deck = language.name(&edition[deck].name))
        }
        _ if !table.is_human(seat) => tr!(language, "ask_bots", auto = language.word("auto")),
        Step::Buy(offer) => {
            let (object, fee) = (language.name(&edition[offer.object].name), edition[offer.object].fee);
            tr!(
                language,
                "ask_buy",
                player = player,
                object = object,
                price = offer.price,
                fee = fee,
                left = cash - offer.price
            )
        }
        Step::Invest(offer) => {
            let (object, price) = (&edition[offer.object], offer.price);
            let (fee, next, object) =
                (position.fee(object), object.fee_at(position.level(object) + 1), language.name(&object.name));
            tr!(
                language,
                "ask_invest",
                player = player,
                object = object,
                price = price,
                fee = fee,
                next = next,
                left = cash - price
            )
        }
        Step::Sell(debt) => {
            let creditor = party_name(game, debt.creditor, language);
            tr!(language, "ask_sell", player = player, creditor = creditor, amount = debt.amount, cash = cash)
        }
        Step::Choice(question) => {
            tr!(language, "ask_choice", player = player, question = wording(game, question, language)?)
        }
        // The prompt itself says so after the first round.
        _ if position.round() > 1 => return Ok(Vec::new()),
        _ => tr!(language, "ask_throw", player = player),
    };
    let offered = table.asks_a_human() || game.manual && matches!(table.step(), Step::Card(..));
    Ok([wrap(&question, 2)].into_iter().chain(offered.then(|| menu(game, language)).flatten()).collect())
}

fn wording(game: &Game, question: Question, language: Language) -> Result<String> {
    let words = game.prompt()?.map_or_else(|| tr!(language, "ask_any"), |words| language.script(&words).into());
    let object = question
        .object
        .map(|id| format!("{} ({})", language.name(&game.ruleset().edition[id].name), terms(game, id, language)));
    let stake: Vec<String> = question.amount.map(|sum| sum.to_string()).into_iter().chain(object).collect();
    Ok(if stake.is_empty() {
        words
    } else {
        format!("{words} {}", tr!(language, "ask_stake", stake = stake.join(", ")))
    })
}

pub fn terms(game: &Game, id: ObjectId, language: Language) -> String {
    let object = &game.ruleset().edition[id];
    tr!(language, "object_terms", price = object.price, fee = game.position().fee(object))
}

/// The legal moves, one to a line, unless they are so few and plain that the prompt shows them.
fn menu(game: &Game, language: Language) -> Option<String> {
    let (ruleset, edition) = (game.ruleset(), &game.ruleset().edition);
    let about = |play| match play {
        Move::Sell(id) => Some(terms(game, id, language)),
        Move::Card(card) => Some(language.name(&edition[card].name).into()),
        Move::Answer(choice, option) => {
            let named = edition.objects().find(|(_, object)| object.name.id == ruleset[choice].options[option.index()]);
            named.map(|(id, _)| terms(game, id, language))
        }
        _ => None,
    };
    let legal = game.position().moves(ruleset);
    let row = |(number, &play)| {
        let number = if matches!(play, Move::Card(_)) { format!("{number}  ") } else { String::new() };
        vec![format!("  {number}{}", moves::spell(game, play, language)), about(play).unwrap_or_default()]
    };
    let plain = legal.len() == 2 && legal.iter().all(|&play| about(play).is_none());
    (!plain).then(|| columns("ll", &(1..).zip(&legal).map(row).collect::<Vec<_>>()))
}

/// Whose move it is, their cash, the time left, and what can be typed.
pub fn prompt(table: &Table) -> String {
    let (game, language, position) = (&table.game, table.language, table.game.position());
    let Some(seat) = table.step().seat() else { return format!("{}> ", tr!(language, "prompt_over")) };
    let clock = table.time_left().map(|left| match left.as_secs() {
        0 => format!("{} ", tr!(language, "prompt_last_round")),
        seconds => format!("{}:{:02} ", seconds / 60, seconds % 60),
    });
    let (roll, legal) = (language.word("roll"), position.moves(game.ruleset()));
    let offer = match (table.step(), &legal[..]) {
        (Step::Dice(_), _) if game.manual => format!("{roll} N N"),
        (Step::Order(_) | Step::Die(..), _) if game.manual => format!("{roll} N"),
        (step, _) if !(table.is_human(seat) || game.manual && step.is_chance()) => {
            format!("Enter: {}", language.word("next"))
        }
        (step, _) if step.is_chance() && !game.manual => format!("Enter: {roll}"),
        (_, &[first, second]) => {
            format!("{} | {}", moves::spell(game, first, language), moves::spell(game, second, language))
        }
        (step, _) => format!("{} …", language.word(game.ruleset().kind_of(&step))),
    };
    let player = player_name(&game.ruleset().edition, seat, language);
    format!("{}{player} {} ({offer})> ", clock.unwrap_or_default(), position.cash(seat))
}

fn standings(game: &Game, ending: Ending, language: Language, at_terminal: bool) -> Result<Vec<String>> {
    let (position, ruleset) = (game.position(), game.ruleset());
    let name = |seat: Seat| player_name(&ruleset.edition, seat, language);
    let mut winners: Vec<String> = position.winners().iter().map(name).collect();
    let last = winners.pop().unwrap_or_default();
    let winners =
        if winners.is_empty() { last } else { format!("{} {} {last}", winners.join(", "), tr!(language, "and")) };
    let verdict = tr!(language, &format!("end_{}", ending.name()), winners = winners, rounds = position.round());
    let mut ranked = ruleset.seats().map(|seat| Ok((seat, game.worth(seat)?))).collect::<Result<Vec<_>>>()?;
    ranked.sort_by_key(|&(seat, worth)| Reverse((position.winners().contains(seat), position.is_in(seat), worth)));
    let mut rows = vec![vec![String::new(), tr!(language, "board_cash"), tr!(language, "board_worth")]];
    rows.extend(ranked.into_iter().map(|(seat, worth)| {
        let note = if position.is_in(seat) { String::new() } else { tr!(language, "board_bankrupt") };
        vec![format!("  {}", name(seat)), position.cash(seat).to_string(), worth.to_string(), note]
    }));
    let mut lines = vec![String::new(), wrap(&verdict, 2), columns("lrrl", &rows)];
    if !game.manual {
        let again = printable(&game.setup().command(game.seed(), game.number(), 0));
        lines.extend([
            tr!(language, "end_seed", seed = game.seed()),
            format!("  {again}{}", if language == Language::Bg { " --lang bg" } else { "" }),
        ]);
    }
    let [log, undo, quit] = ["log", "undo", "quit"].map(|command| language.word(command));
    lines.extend(at_terminal.then(|| tr!(language, "ask_over", log = log, undo = undo, quit = quit)));
    Ok(lines)
}
