//! Moves as people type them: in either language, by id or by name, and with or without the verb.

use europoly_core::engine::{Move, Step};
use europoly_core::game::Game;
use europoly_core::nouns::DeckId;
use europoly_core::suggest::nearest;
use europoly_core::text::tidy;
use europoly_core::words::{Command, Verb, Word};
use europoly_core::{Error, Fault, Result, Seat};

use crate::language::{Language, tr};
use crate::render::{move_name, spell};

fn spellings(game: &Game, play: Move) -> Vec<String> {
    let notation = game.ruleset().spell(play);
    let (verb, rest) = notation.split_once(' ').unwrap_or((&notation, ""));
    let words =
        Language::ALL.map(|language| [Some(language.word(rest)), move_name(game, play, language)]);
    let with_verbs = |rest: &str| {
        ["", verb, Language::Bg.word(verb)].map(|verb| tidy(&format!("{verb} {rest}")))
    };
    let mut all: Vec<String> = words
        .into_iter()
        .flatten()
        .flatten()
        .flat_map(with_verbs)
        .collect();
    let answers: &[&str] = match play {
        Move::Buy => &["yes", "y", "да", "приватизирай"],
        Move::Invest => &["yes", "y", "да"],
        Move::Pass => &["no", "n", "не"],
        _ => &[],
    };
    // An action with one option open needs only its name.
    if game.position().step().is_act() {
        all.extend([verb, Language::Bg.word(verb)].map(tidy));
    }
    let edition = &game.ruleset().edition;
    if let (Move::Buy | Move::Invest, (Some(object), _)) = (play, game.position().step().stake()) {
        let name = &edition[object].name;
        all.extend(
            [&name.id, &name.en, &name.bg]
                .into_iter()
                .flat_map(|name| with_verbs(name).into_iter().skip(1)),
        );
    }
    all.extend(answers.iter().map(|&answer| answer.into()));
    all.retain(|spelling| !spelling.is_empty());
    all
}

/// The legal moves in a few words.
pub fn listed(game: &Game, language: Language) -> String {
    let legal = game.position().legal_moves(game.ruleset());
    let step = game
        .position()
        .range(game.ruleset())
        .map_or(0, |range| range.step);
    let quoted = |&play: &Move| format!("`{}`", spell(game, play, language));
    match &legal[..] {
        [first, .., last] if step > 0 => {
            tr!(
                language,
                "any_number",
                first = quoted(first),
                last = quoted(last),
                step
            )
        }
        [Move::Roll(_) | Move::Throw(..), ..] if !game.manual => {
            format!("`{}`", language.spell(Verb::Roll))
        }
        [first @ (Move::Roll(_) | Move::Throw(..)), .., last] => {
            format!("{} … {}", quoted(first), quoted(last))
        }
        _ => legal.iter().map(quoted).collect::<Vec<_>>().join(", "),
    }
}

/// Whether `line` is a legal move with its verb.
pub fn names_in_full(game: &Game, line: &str) -> bool {
    let typed = tidy(line);
    let legal = game.position().legal_moves(game.ruleset());
    typed.contains(' ')
        && (number(game, &typed).is_some()
            || legal
                .into_iter()
                .any(|play| spellings(game, play).contains(&typed)))
}

/// Any number of the pending range, with or without its verb.
fn number(game: &Game, typed: &str) -> Option<Move> {
    let Step::Choice(question) = game.position().step() else {
        return None;
    };
    let name = game
        .position()
        .range(game.ruleset())
        .map(|_| &game.ruleset()[question.choice].name)?;
    let (verb, number) = typed.split_once(' ').unwrap_or((name, typed));
    game.parse(&format!("{name} {number}"))
        .ok()
        .filter(|_| Language::means(verb, name))
}

/// The same as [`parse`], but a throw that is typed while actions are open first passes them by.
pub fn parse_with_throw(game: &Game, line: &str, language: Language) -> Result<Vec<Move>> {
    let verb = line.split_whitespace().next().unwrap_or_default();
    let is_throw =
        verb.starts_with(|c: char| c.is_ascii_digit()) || Language::means(verb, Verb::Roll.word());
    if !(is_throw && game.position().step().is_act()) {
        return Ok(vec![parse(game, line, language)?]);
    }
    let mut passed = game.clone();
    passed.play(Move::Pass)?;
    Ok(vec![Move::Pass, parse(&passed, line, language)?])
}

/// The legal move that `line` names.
pub fn parse(game: &Game, line: &str, language: Language) -> Result<Move> {
    let step = *game.position().step();
    let legal = game.position().legal_moves(game.ruleset());
    let typed = if matches!(step, Step::Dice(_)) {
        tidy(&line.replace([',', '+'], " "))
    } else {
        tidy(line)
    };
    // Two actions may have the same option, which then needs its verb.
    let mut fitting = legal
        .iter()
        .copied()
        .filter(|&play| spellings(game, play).contains(&typed));
    let spelt = || {
        fitting
            .next()
            .filter(|_| !step.is_act() || fitting.next().is_none())
            .or_else(|| number(game, &typed))
    };
    // The menu numbers the cards, whose ids would need another keyboard.
    let numbered = || {
        legal
            .get(typed.parse::<usize>().ok()?.checked_sub(1)?)
            .copied()
            .filter(|_| matches!(step, Step::Card(..)))
    };
    let was_seen = |deck: DeckId| {
        game.ruleset().edition[deck]
            .slots
            .iter()
            .any(|&card| spellings(game, Move::Card(card)).contains(&typed))
    };
    match game.parse(&typed).ok().or_else(spelt).or_else(numbered) {
        None if matches!(step, Step::Card(_, deck) if was_seen(deck)) => {
            Err(Error::new(Fault::Move, tr!(language, "card_was_seen")))
        }
        Some(_) if step.is_chance() && !game.manual => Err(Error::new(
            Fault::Move,
            tr!(
                language,
                "dice_are_thrown",
                roll = language.spell(Verb::Roll)
            ),
        )),
        Some(play) => Ok(play),
        None => Err(refusal(game, &typed, language)),
    }
}

/// Says what `seat` can play, without repeating what was typed.
pub fn not_that(game: &Game, seat: Seat, language: Language) -> Error {
    let player = language.colour(&game.ruleset().edition, seat);
    Error::new(
        Fault::Move,
        tr!(language, "not_that", player, moves = listed(game, language)),
    )
}

/// Says what can be played if `typed` looks like a move, and otherwise what it may be a slip for.
pub fn refusal(game: &Game, typed: &str, language: Language) -> Error {
    let ruleset = game.ruleset();
    let typed: String = typed.chars().take(80).collect();
    let verb = typed.split(' ').next().unwrap_or_default();
    let choices = ruleset.choices.iter().map(|choice| choice.name.as_str());
    let verbs = Verb::words()
        .chain(["yes", "no"])
        .map(|verb| verb as &str)
        .chain(choices);
    let is_move = verb
        .trim_start_matches('-')
        .starts_with(|c: char| c.is_ascii_digit())
        || ["y", "n"].contains(&verb)
        || verbs.clone().any(|known| Language::means(verb, known));
    let decisions = game
        .position()
        .legal_moves(ruleset)
        .into_iter()
        .filter(|play| !matches!(play, Move::Roll(_) | Move::Throw(..)));
    let legal: Vec<String> = decisions
        .flat_map(|play| Language::ALL.map(|either| spell(game, play, either)))
        .collect();
    let words = Command::words()
        .map(|word| word as &str)
        .chain(verbs)
        .flat_map(|word| [language.word(word), word, Language::Bg.word(word)]);
    let slip = nearest(&typed, legal.iter().map(String::as_str))
        .filter(|_| game.position().range(ruleset).is_none());
    let message = match (
        game.position().step().seat(),
        slip.or_else(|| nearest(verb, words).filter(|_| !is_move)),
    ) {
        // A slip in a sealed answer is not repeated.
        (Some(seat), _) if game.position().is_sealed(ruleset) => {
            return not_that(game, seat, language);
        }
        (_, Some(meant))
            if meant != typed
                && !(is_move && typed == verb && game.position().step().is_act())
                && (!is_move || meant.starts_with(verb)) =>
        {
            tr!(language, "did_you_mean", typed, meant)
        }
        _ if !is_move => tr!(
            language,
            "unknown",
            typed,
            help = language.spell(Command::Help)
        ),
        (None, _) => tr!(language, "game_over"),
        (Some(seat), _) => {
            let player = language.colour(&ruleset.edition, seat);
            tr!(
                language,
                "not_now",
                typed,
                player,
                moves = listed(game, language)
            )
        }
    };
    Error::new(Fault::Move, message)
}
