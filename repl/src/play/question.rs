//! What the terminal says while it waits: the question before the prompt, and the prompt itself.

use europoly_core::internal::engine::{Move, Ruleset, Step};
use europoly_core::internal::narration::{Language, Message, moves};
use europoly_core::internal::nouns::Seat;
use europoly_core::internal::session::{Session, Waiting};
use europoly_core::internal::text::printable;
use europoly_core::internal::words::{CANCEL, CommandWord};
use europoly_core::{Result, tr, tr_styled};

use super::interpreter::screen_view;
use crate::render::player_name;

/// The pending step. A person's actions are shown as a part of their throw.
fn shown_step(session: &Session) -> Step {
    match screen_view(session).waiting() {
        Waiting::Actions(seat) => Step::Dice(seat),
        _ => *session.game().position().step(),
    }
}

/// The messages that put the pending step to the table. A pipe is not told how to use a keyboard.
pub fn ask(session: &Session, at_terminal: bool) -> Result<Vec<Message>> {
    let game = session.game();
    let language = session.language();
    let view = screen_view(session);
    let step = shown_step(session);
    let Some(seat) = step.seat() else {
        return ending(session, at_terminal);
    };
    if step.is_chance() && !at_terminal {
        return Ok(Vec::new());
    }

    let is_typed_in = step.is_chance() && game.manual;
    let is_decision = view.waiting() == Waiting::Decision(seat);
    let question = if is_typed_in || is_decision {
        view.question_for(step)?
    } else if !game.is_human(seat) {
        tr_styled!(
            language,
            "ask_bots",
            auto = language.spell(CommandWord::Auto)
        )
    } else if game.position().round() == 1 {
        tr_styled!(
            language,
            "ask_throw",
            player = language.player(&game.ruleset().edition, seat)
        )
    } else {
        // After the first round, the prompt's own `Enter: roll` is enough.
        return Ok(Vec::new());
    };

    let mut messages = vec![Message::Sentence(question)];
    if is_decision || (is_typed_in && matches!(step, Step::Card(..) | Step::HandCard(..))) {
        messages.extend(view.menu()?);
    }
    Ok(messages)
}

/// Who has won, the standings, and how to play again.
fn ending(session: &Session, at_terminal: bool) -> Result<Vec<Message>> {
    let game = session.game();
    let language = session.language();
    let view = screen_view(session);
    let mut messages = vec![
        Message::blank_line(),
        Message::Sentence(view.question()?),
        view.standings()?,
    ];
    if !game.manual {
        let mut replay = printable(&game.setup().command(game.seed(), game.number(), 0));
        if language != Language::En {
            replay += &format!(" --lang {}", language.code());
        }
        messages.push(Message::Line(tr_styled!(
            language,
            "end_seed",
            seed = game.seed()
        )));
        messages.push(Message::IndentedLine(replay.into()));
    }
    if at_terminal {
        let offered = [
            CommandWord::Review,
            CommandWord::New,
            CommandWord::Log,
            CommandWord::Undo,
            CommandWord::Quit,
        ];
        let [review, new, log, undo, quit] = offered.map(|word| language.spell(word));
        messages.push(Message::Sentence(tr_styled!(
            language, "ask_over", review, new, log, undo, quit
        )));
    }
    Ok(messages)
}

/// Whose move it is, their cash, the time left, and what can be typed.
pub fn prompt(session: &Session) -> String {
    let game = session.game();
    let language = session.language();
    let Some(seat) = game.position().step().seat() else {
        return format!("{}> ", tr!(language, "prompt_over"));
    };
    let clock = match screen_view(session).time_left().map(|left| left.as_secs()) {
        None => String::new(),
        Some(0) => format!("{} ", tr!(language, "prompt_last_round")),
        Some(seconds) => format!("{}:{:02} ", seconds / 60, seconds % 60),
    };
    let player = player_name(&game.ruleset().edition, seat, language);
    let cash = game.position().cash(seat);
    format!("{clock}{player} {cash} ({})> ", what_to_type(session, seat))
}

fn what_to_type(session: &Session, seat: Seat) -> String {
    let game = session.game();
    let ruleset = game.ruleset();
    let language = session.language();
    let step = shown_step(session);
    let roll = language.spell(CommandWord::Roll);
    let spell = |play| moves::spell(ruleset, play, language);
    let is_typed_in = step.is_chance() && game.manual;
    let legal = screen_view(session).legal_moves();

    let mut options = vec![match (step, &legal[..]) {
        (Step::Dice(_), _) if is_typed_in => format!("{roll} N N"),
        (Step::Order(_) | Step::Die(..) | Step::CommonDie(..), _) if is_typed_in => {
            format!("{roll} N")
        }
        _ if !is_typed_in && !game.is_human(seat) => {
            format!("Enter: {}", language.spell(CommandWord::Next))
        }
        _ if !is_typed_in && step.is_chance() => format!("Enter: {roll}"),
        (Step::Choice(_) | Step::Argument(_), &[only]) => spell(only),
        (_, &[first, second]) => format!("{} | {}", spell(first), spell(second)),
        (Step::Choice(question) | Step::Argument(question), _) => {
            format!("{} …", moves::step_word(ruleset, question.choice, language))
        }
        _ => format!("{} …", language.word(ruleset.step_name(&step))),
    }];
    if let Waiting::Actions(_) = screen_view(session).waiting() {
        options.extend(open_actions(ruleset, &legal, language));
    }
    if let Step::Argument(_) = step {
        options.push(language.word(CANCEL).into());
    }
    options.join(" | ")
}

/// Each action that is open: its move if it has only one, and otherwise its name.
fn open_actions(ruleset: &Ruleset, legal: &[Move], language: Language) -> Vec<String> {
    let is_same_action =
        |a: &Move, b: &Move| matches!((a, b), (Move::Answer(a, _), Move::Answer(b, _)) if a == b);
    let describe = |uses: &[Move]| match *uses {
        [only @ Move::Answer(action, _)] if !ruleset.takes_arguments(action) => {
            Some(moves::spell(ruleset, only, language))
        }
        [Move::Answer(action, _), ..] => {
            Some(format!("{} …", moves::step_word(ruleset, action, language)))
        }
        _ => None,
    };
    legal
        .chunk_by(is_same_action)
        .filter_map(describe)
        .collect()
}
