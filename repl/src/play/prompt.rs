//! The loop that reads lines.

use std::io::ErrorKind;
use std::time::Duration;

use europoly_core::game::{Game, Options, Player, Setup};
use europoly_core::{Error, Fault, Result, phrase};

use super::autosave::Autosave;
use super::input::Input;
use super::session::{Next, Session};
use super::table::Policy;
use crate::args::PlayArgs;
use crate::language::{Language, tr};
use crate::terminal::{say, wrap};

const MAX_MINUTES: f64 = 100_000.0;

/// The agreed minutes (R14) as a game's clock.
pub fn duration(minutes: f64) -> Result<Duration> {
    let shown = format!("{minutes:?}").trim_end_matches(".0").to_owned();
    match minutes > 0.0 && minutes <= MAX_MINUTES {
        true => Ok(Duration::from_secs_f64(minutes * 60.0)),
        false => Err(Error::of(
            Fault::Usage,
            phrase!(
                "the minutes must be above 0 and at most {}, not {}",
                MAX_MINUTES,
                shown
            ),
        )),
    }
}

pub(crate) fn command(args: &PlayArgs) -> Result<()> {
    let language = args.lang.unwrap_or_else(Language::of_locale);
    let players = Options::seat(
        args.setup.players.as_deref().unwrap_or("2"),
        Player::Human,
        Player::Shrewd,
    )?;
    let (mut game, autosave) = match &args.load {
        Some(file) => (Game::load(file)?, Autosave::default()),
        None if args.resume => Autosave::resume(language)?,
        None => {
            let mut game = Game::new(
                Setup::new(&args.setup.options(players))?,
                args.setup.seed(),
                args.game,
            )?;
            game.manual = args.manual;
            game.clock = args.minutes.map(duration).transpose()?;
            language.warn(game.setup().warnings());
            return play(game, language, None).map(drop);
        }
    };
    if args.setup.players.is_some() {
        game.reseat(players)?;
        language.warn(game.setup().expert_warnings());
    }
    converse(Session::new(game, language, None, autosave)?).map(drop)
}

/// Plays `game` at the prompt until the user leaves, and returns it as it then stands.
pub fn play(game: Game, language: Language, policy: Option<Policy>) -> Result<Game> {
    converse(Session::new(game, language, policy, Autosave::default())?)
}

fn converse(mut session: Session) -> Result<Game> {
    let language = session.language();
    let mut input = Input::open()?;
    let at_terminal = input.is_terminal();
    let mut outcome = session.open(at_terminal).map(|()| Next::Ask);
    loop {
        let next = match outcome {
            Ok(next) => next,
            Err(error)
                if matches!(
                    error.fault(),
                    Fault::Callback | Fault::Io(ErrorKind::BrokenPipe)
                ) =>
            {
                return Err(error);
            }
            Err(error) if !at_terminal => return Err(input.locate(error, language)),
            Err(error) if error.fault() == Fault::Interrupted => {
                say(tr!(language, "stopped")).map(|()| Next::Ask)?
            }
            Err(error) => {
                language.complain(&error);
                if session
                    .game()
                    .rulebook()
                    .scripts
                    .iter()
                    .any(|rule| rule.is_to_blame_for(&error))
                {
                    say(wrap(&tr!(language, "mend_it"), 0))?;
                }
                Next::Read
            }
        };
        if next == Next::Ask {
            outcome = session.ask(at_terminal).map(|()| Next::Read);
            continue;
        }
        let line = if next == Next::Quit {
            None
        } else {
            input.read(&session)?
        };
        let Some(line) = line else {
            return session.close(at_terminal);
        };
        outcome = session.execute(&line);
    }
}

/// Types lines at a fresh table, but for those that reach files, and those for Lua if it began with
/// no rules.
#[cfg(feature = "fuzz")]
pub fn rehearse(game: Game, lines: &str) -> Result<Game> {
    use europoly_core::words::Command::{Load, Lua, New, Review, Rule, Save};

    use super::{complete::Vocabulary, line::Line};
    let mut session = Session::new(game, Language::Bg, None, Autosave::off())?;
    for line in lines.lines() {
        Vocabulary::of(session.game(), Language::Bg)
            .offer(line)
            .ok();
        match Line::of(line) {
            Line::Command(Save | Load | New | Review, _) => {}
            Line::Command(Rule | Lua, _) if session.game().setup().rulebook.scripts.is_empty() => {}
            Line::Command(Rule, rest) if !rest.chars().all(|c| c.is_lowercase() || c == ' ') => {}
            _ => drop(session.execute(line).and_then(|_| session.ask(true))),
        }
    }
    session.close(false)
}
