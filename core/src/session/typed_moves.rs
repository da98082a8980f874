//! Moves as people type them: in either language, by id or by name, and with or without the verb.
//!
//! A line is read against the whole game. What is said back names only the moves on `board`, which
//! its viewer may know.

use crate::internal::engine::{Move, Step};
use crate::internal::game::{Game, GameView};
use crate::internal::narration::{Language, moves, moves::TableWords};
use crate::internal::nouns::{Seat, numbered};
use crate::internal::suggest::nearest;
use crate::internal::text::tidy;
use crate::internal::words::{CANCEL, CommandWord, Verb, Word};
use crate::{Error, Fault, Result, tr};

/// A refusal repeats at most this many characters of what was typed.
const MAX_QUOTED: usize = 80;

fn legal_moves(game: &Game) -> Vec<Move> {
    game.position().legal_moves(game.ruleset())
}

fn is_act(game: &Game) -> bool {
    matches!(game.position().step(), Step::Act(_))
}

/// Every way in which a legal move may be typed, in the form that [`tidy`] gives.
fn spellings(game: &Game, play: Move) -> Vec<String> {
    let ruleset = game.ruleset();
    let notation = ruleset.spell(play);
    let (verb, argument) = notation.split_once(' ').unwrap_or((&notation, ""));
    let mut verbs = vec![verb.to_owned(), Language::Bg.word(verb).into()];
    verbs.extend(Language::ALL.map(|language| moves::verb(ruleset, play, language)));
    let with_verbs = |argument: &str| {
        Vec::from_iter(verbs.iter().map(|verb| tidy(&format!("{verb} {argument}"))))
    };

    let mut spellings = Vec::new();
    for language in Language::ALL {
        let mut arguments = vec![language.word(argument).to_owned()];
        arguments.extend(moves::subject(ruleset, play, language));
        // A player who has a name still answers to their colour.
        let seat = ruleset
            .seats()
            .find(|&seat| ruleset.edition[seat].id == argument);
        arguments.extend(seat.map(|seat| language.colour(&ruleset.edition, seat).into()));
        for argument in arguments {
            spellings.push(tidy(&argument));
            spellings.extend(with_verbs(&argument));
        }
        spellings.push(tidy(&moves::label(ruleset, play, language)));
    }
    // An action with one option open needs only its name.
    if is_act(game) {
        spellings.extend(verbs.iter().map(|verb| tidy(verb)));
    }
    // `buy` and `invest` may name their object.
    if let Step::Buy(offer) | Step::Invest(offer) = game.position().step()
        && play != Move::Pass
    {
        let name = &ruleset.edition[offer.object].name;
        spellings.extend(
            [&name.id, &name.en, &name.bg]
                .into_iter()
                .flat_map(|name| with_verbs(name)),
        );
    }
    let short_answers: &[&str] = match play {
        Move::Buy => &["yes", "y", "да", "приватизирай"],
        Move::Invest => &["yes", "y", "да"],
        Move::Pass => &["no", "n", "не"],
        _ => &[],
    };
    spellings.extend(short_answers.iter().map(|&answer| answer.into()));
    spellings.retain(|spelling| !spelling.is_empty());
    spellings
}

fn can_be_typed_as(game: &Game, play: Move, typed: &str) -> bool {
    spellings(game, play)
        .iter()
        .any(|spelling| spelling == typed)
}

/// The legal moves in a few words.
pub(super) fn summary(board: &GameView, language: Language) -> String {
    let game = board.game;
    let quoted = |&play: &Move| format!("`{}`", moves::spell(game.ruleset(), play, language));
    match (
        &board.legal_moves()[..],
        board.position().range(game.ruleset()),
    ) {
        ([first, .., last], Some(range)) => {
            tr!(
                language,
                "any_number",
                first = quoted(first),
                last = quoted(last),
                step = range.step
            )
        }
        ([Move::Roll(_) | Move::Throw(..), ..], _) if !game.manual => {
            format!("`{}`", language.spell(Verb::Roll))
        }
        ([first @ (Move::Roll(_) | Move::Throw(..)), .., last], _) => {
            format!("{} … {}", quoted(first), quoted(last))
        }
        (moves, _) => moves.iter().map(quoted).collect::<Vec<_>>().join(", "),
    }
}

/// Whether `line` answers a house rule's choice or uses its action, with both a verb and an option.
/// Such a line is a move, even if its verb is also a command in some language.
pub fn is_full_answer(game: &Game, line: &str) -> bool {
    let typed = tidy(line);
    let is_house_rules_step = game.position().step().is_from_house_rule();
    if !is_house_rules_step || !typed.contains(' ') {
        return false;
    }
    by_number(game, &typed).is_some()
        || read_use(game, &typed, Language::En).is_some_and(|moves| moves.is_ok())
        || legal_moves(game)
            .into_iter()
            .any(|play| can_be_typed_as(game, play, &typed))
}

/// The legal move that has `typed` among its spellings.
fn by_spelling(game: &Game, typed: &str) -> Option<Move> {
    let mut matching = legal_moves(game)
        .into_iter()
        .filter(|&play| can_be_typed_as(game, play, typed));
    let first = matching.next()?;
    // Two actions may have the same option, which then needs its verb.
    let is_ambiguous = is_act(game) && matching.next().is_some();
    if is_ambiguous { None } else { Some(first) }
}

/// Any number of the pending range, with or without its verb.
fn by_number(game: &Game, typed: &str) -> Option<Move> {
    let Step::Choice(question) = game.position().step() else {
        return None;
    };
    game.position().range(game.ruleset())?;
    let choice = &game.ruleset()[question.choice].name;
    let (verb, number) = typed.split_once(' ').unwrap_or((choice, typed));
    if !Language::means(verb, choice) {
        return None;
    }
    game.parse(&format!("{choice} {number}")).ok()
}

/// A card by its number in the menu.
fn by_place_in_menu(game: &Game, typed: &str) -> Option<Move> {
    if !matches!(game.position().step(), Step::Card(..) | Step::HandCard(..)) {
        return None;
    }
    let number: usize = typed.parse().ok()?;
    legal_moves(game).get(number.checked_sub(1)?).copied()
}

fn read_use(game: &Game, line: &str, language: Language) -> Option<Result<Vec<Move>>> {
    let ruleset = game.ruleset();
    game.position()
        .read_use(ruleset, line, &TableWords { ruleset, language })
}

/// The legal moves that `line` names: one, or an action with its arguments.
fn parse_moves(board: &GameView, line: &str, language: Language) -> Result<Vec<Move>> {
    let game = board.game;
    let typed = tidy(line);
    let is_argument = game.position().draft().is_some();
    if is_argument && Language::means(&typed, CANCEL) {
        return Ok(game.ruleset().cancel_move().into_iter().collect());
    }
    // At an argument, only the engine's notation is one move. An object by itself is a whole set.
    let single = if is_argument {
        game.parse(&typed)
    } else {
        parse(board, line, language)
    };
    let moves = match single {
        Ok(play) => vec![play],
        Err(illegal) => read_use(game, line, language).unwrap_or(Err(illegal))?,
    };
    match game.first_illegal(&moves)? {
        Some((then, play)) => Err(argument_refusal(
            &then.view(board.viewer),
            play,
            &typed,
            language,
        )),
        None => Ok(moves),
    }
}

/// Says that `typed` cannot be played now, and what `mover` can play.
fn not_now(board: &GameView, mover: Seat, typed: &str, language: Language) -> String {
    let typed: String = typed.chars().take(MAX_QUOTED).collect();
    let player = language.player_name(&board.game.ruleset().edition, mover);
    let moves = summary(board, language);
    tr!(language, "not_now", typed, player, moves)
}

/// Says why `play` cannot come next, where `typed` has led to `board`.
fn argument_refusal(board: &GameView, play: Move, typed: &str, language: Language) -> Error {
    let ruleset = board.game.ruleset();
    let step = board.position().step();
    let refuse_whole_line = || {
        let mover = step.seat().unwrap_or_default();
        Error::new(Fault::Move, not_now(board, mover, typed, language))
    };
    let Step::Argument(question) = step else {
        return refuse_whole_line();
    };
    let Some(value) = moves::subject(ruleset, play, language) else {
        return refuse_whole_line();
    };
    let argument = moves::step_word(ruleset, question.choice, language);
    // A viewer who cannot know which options are open is shown them all.
    if board.legal_moves().contains(&play) && board.position().range(ruleset).is_none() {
        return Error::new(Fault::Move, tr!(language, "not_that_one", argument));
    }
    Error::new(
        Fault::Move,
        tr!(
            language,
            "not_that_argument",
            argument,
            value,
            moves = summary(board, language)
        ),
    )
}

/// The legal move that `line` names.
fn parse(board: &GameView, line: &str, language: Language) -> Result<Move> {
    let game = board.game;
    let step = *game.position().step();
    let typed = match step {
        Step::Dice(_) => tidy(&line.replace([',', '+'], " ")),
        _ => tidy(line),
    };
    let found = game
        .parse(&typed)
        .ok()
        .or_else(|| by_spelling(game, &typed))
        .or_else(|| by_number(game, &typed))
        .or_else(|| by_place_in_menu(game, &typed));

    let Some(play) = found else {
        if let Step::Card(_, deck) = step {
            let cards = &game.ruleset().edition[deck].slots;
            if cards
                .iter()
                .any(|&card| can_be_typed_as(game, Move::Card(card), &typed))
            {
                return Err(Error::new(Fault::Move, tr!(language, "card_was_seen")));
            }
        }
        return Err(refusal(board, &typed, language));
    };
    if step.is_chance() && !game.manual {
        let roll = language.spell(Verb::Roll);
        return Err(Error::new(
            Fault::Move,
            tr!(language, "dice_are_thrown", roll),
        ));
    }
    Ok(play)
}

/// The moves that `line` stands for. A throw that is typed while actions are open first passes them
/// over.
pub(super) fn parse_with_throw(
    board: &GameView,
    line: &str,
    language: Language,
) -> Result<Vec<Move>> {
    let game = board.game;
    let verb = line.split_whitespace().next().unwrap_or_default();
    let is_throw =
        verb.starts_with(|c: char| c.is_ascii_digit()) || Language::means(verb, Verb::Roll.word());
    if !(is_throw && is_act(game)) {
        return parse_moves(board, line, language);
    }
    let mut after_pass = game.clone();
    after_pass.play(Move::Pass)?;
    Ok(vec![
        Move::Pass,
        parse(&after_pass.view(board.viewer), line, language)?,
    ])
}

/// Whether `line` asks for the game's own dice to be thrown.
pub(super) fn is_bare_roll(line: &str) -> bool {
    Language::means(&tidy(line), CommandWord::Roll.word())
}

/// The moves of one line, for a reader that has no commands. So a refusal names only moves, and `roll` passes
/// over the actions.
pub(super) fn parse_without_commands(
    board: &GameView,
    line: &str,
    language: Language,
) -> Result<Vec<Move>> {
    let game = board.game;
    if is_act(game) && is_bare_roll(line) {
        return Ok(vec![Move::Pass]);
    }
    parse_moves(board, line, language).map_err(|error| match game.position().step().seat() {
        // What is wrong with an argument says more than a list of moves.
        Some(seat) if read_use(game, line, language).is_none() => {
            refusal_without_quote(board, seat, language)
        }
        _ => error,
    })
}

/// Says what `seat` can play, without repeating what was typed.
pub(super) fn refusal_without_quote(board: &GameView, seat: Seat, language: Language) -> Error {
    let player = language.player_name(&board.game.ruleset().edition, seat);
    Error::new(
        Fault::Move,
        tr!(
            language,
            "not_that",
            player,
            moves = summary(board, language)
        ),
    )
}

/// Says why `typed` cannot be played: what it may be a slip for, or else what can be played.
pub(super) fn refusal(board: &GameView, typed: &str, language: Language) -> Error {
    let game = board.game;
    let mover = game.position().step().seat();
    // A slip in a sealed answer would show that answer to the table.
    if let Some(seat) = mover
        && game.position().is_sealed(game.ruleset())
    {
        return refusal_without_quote(board, seat, language);
    }

    let typed: String = typed.chars().take(MAX_QUOTED).collect();
    let message = if let Some(meant) = likely_meant(board, &typed, language) {
        tr!(language, "did_you_mean", typed, meant)
    } else if !looks_like_a_move(game, &typed) {
        tr!(
            language,
            "unknown",
            typed,
            help = language.spell(CommandWord::Help)
        )
    } else if let Some(seat) = mover {
        not_now(board, seat, &typed, language)
    } else {
        tr!(language, "game_over")
    };
    Error::new(Fault::Move, message)
}

fn first_word(typed: &str) -> &str {
    typed.split(' ').next().unwrap_or_default()
}

/// The English words with which a move can begin.
fn verbs(game: &Game) -> Vec<&str> {
    let mut verbs: Vec<&str> = Verb::words().collect();
    verbs.extend(["yes", "no"]);
    verbs.extend(
        game.ruleset()
            .choices
            .iter()
            .map(|choice| choice.name.as_str())
            .filter(|name| !name.contains('.')),
    );
    verbs
}

fn looks_like_a_move(game: &Game, typed: &str) -> bool {
    let word = first_word(typed);
    let is_number = word
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit());
    is_number
        || ["y", "n"].contains(&word)
        || numbered(&game.ruleset().choices).any(|(choice, _)| {
            Language::ALL.iter().any(|&language| {
                first_word(&tidy(&moves::step_word(game.ruleset(), choice, language))) == word
            })
        })
        || verbs(game)
            .into_iter()
            .any(|verb| Language::means(word, verb))
}

/// Whether `typed` is a house rule's move, though it may not be a legal one.
fn names_an_option(game: &Game, typed: &str) -> bool {
    numbered(&game.ruleset().choices).any(|(id, choice)| {
        let mut moves = numbered(&choice.options).map(|(option, _)| Move::Answer(id, option));
        moves.any(|play| can_be_typed_as(game, play, typed))
    })
}

/// The move, the verb or the command that `typed` is probably a slip for.
fn likely_meant(board: &GameView, typed: &str, language: Language) -> Option<String> {
    let game = board.game;
    let word = first_word(typed);
    let meant = if looks_like_a_move(game, typed) {
        // The verb was right, so only a move with that verb is worth suggesting. An action's name
        // alone is no slip, but lacks its option. Nor is an option that is closed just now.
        let is_bare_action = is_act(game) && typed == word;
        let is_slip = !is_bare_action && !names_an_option(game, typed);
        nearest_move(board, typed).filter(|meant| meant.starts_with(word) && is_slip)
    } else {
        nearest_move(board, typed).or_else(|| nearest_word(game, word, language))
    };
    meant.filter(|meant| meant != typed)
}

fn nearest_move(board: &GameView, typed: &str) -> Option<String> {
    let game = board.game;
    // One number is no slip for another.
    if game.position().range(game.ruleset()).is_some() {
        return None;
    }
    let moves = board
        .legal_moves()
        .into_iter()
        .filter(|play| !matches!(play, Move::Roll(_) | Move::Throw(..)));
    let spelt = moves.flat_map(|play| {
        Language::ALL.map(|language| moves::spell(game.ruleset(), play, language))
    });
    nearest(typed, spelt)
}

/// The nearest command or verb. Among equals, it is the one in `language`.
fn nearest_word(game: &Game, word: &str, language: Language) -> Option<String> {
    let mut english: Vec<&str> = CommandWord::words().collect();
    english.extend(verbs(game));
    let known = english
        .into_iter()
        .flat_map(|known| [language.word(known), known, Language::Bg.word(known)]);
    nearest(word, known).map(String::from)
}
