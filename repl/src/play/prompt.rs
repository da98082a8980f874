//! The loop that reads lines.

use std::io::ErrorKind;
use std::time::Duration;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::game::{Game, Options, Setup};
use europoly_core::internal::narration::Language;
use europoly_core::internal::session::Session;
use europoly_core::internal::text::short_number;
use europoly_core::{Error, Fault, Result, phrase, tr};

use super::autosave::Autosave;
use super::input::Input;
use super::interpreter::{AfterLine, Interpreter};
use crate::args::PlayArgs;
use crate::language::{language_of_locale, print_error, print_warnings};
use crate::terminal::{say, wrap};

const MAX_MINUTES: f64 = 100_000.0;

/// The agreed minutes (R14) as a game's clock.
pub fn duration(minutes: f64) -> Result<Duration> {
    if minutes > 0.0 && minutes <= MAX_MINUTES {
        return Ok(Duration::from_secs_f64(minutes * 60.0));
    }
    Err(Error::of(
        Fault::Usage,
        phrase!(
            "the minutes must be above 0 and at most {}, not {}",
            MAX_MINUTES,
            short_number(minutes)
        ),
    ))
}

pub fn command(args: &PlayArgs) -> Result<()> {
    let language = args.lang.unwrap_or_else(language_of_locale);
    let (game, autosave) = open_game(args, language, Autosave::resume)?;
    read_eval_print(Interpreter::new(Session::new(game, language)?, autosave))?;
    Ok(())
}

/// The game that the options ask for: a new one, a saved one, or the one that `resume` finds.
pub fn open_game(
    args: &PlayArgs,
    language: Language,
    resume: fn(Language) -> Result<(Game, Autosave)>,
) -> Result<(Game, Autosave)> {
    let players = args.setup.players.as_deref().unwrap_or("2");
    let players = Options::parse_players(players, Agent::HUMAN, Agent::SHREWD)?;
    let (mut game, autosave) = match &args.load {
        Some(file) => (Game::load(file)?, Autosave::default()),
        None if args.resume => resume(language)?,
        None => {
            let game = new_game(args, players)?;
            print_warnings(game.setup().warnings(), language);
            return Ok((game, Autosave::default()));
        }
    };
    if args.setup.players.is_some() {
        game.reseat(players)?;
        print_warnings(game.setup().expert_warnings(), language);
    }
    Ok((game, autosave))
}

fn new_game(args: &PlayArgs, players: Vec<Agent>) -> Result<Game> {
    let setup = Setup::new(&args.setup.options(players))?;
    let mut game = Game::new(setup, args.setup.seed(), args.game)?;
    game.manual = args.manual;
    game.clock = args.minutes.map(duration).transpose()?;
    Ok(game)
}

/// Plays at the prompt until the user leaves, and returns the game as it then stands.
pub fn play(session: Session) -> Result<Game> {
    read_eval_print(Interpreter::new(session, Autosave::default()))
}

fn read_eval_print(mut interpreter: Interpreter) -> Result<Game> {
    let mut input = Input::open()?;
    let at_terminal = input.is_terminal();
    let mut outcome = interpreter.open(at_terminal).map(|()| AfterLine::Ask);
    loop {
        outcome = match outcome.or_else(|error| recover(error, &interpreter.session, &input))? {
            AfterLine::Ask => interpreter.ask(at_terminal).map(|()| AfterLine::Read),
            AfterLine::Read => match input.read(&interpreter.session)? {
                Some(line) => interpreter.execute(&line),
                None => Ok(AfterLine::Quit),
            },
            AfterLine::Quit => return interpreter.close(at_terminal),
        };
    }
}

/// At a terminal, an error is printed and the game goes on. In a pipe, it ends the game.
fn recover(error: Error, session: &Session, input: &Input) -> Result<AfterLine> {
    let language = session.language();
    if matches!(
        error.fault(),
        Fault::Callback | Fault::Io(ErrorKind::BrokenPipe)
    ) {
        return Err(error);
    }
    if !input.is_terminal() {
        return Err(input.locate(error, language));
    }
    if error.fault() == Fault::Interrupted {
        say(tr!(language, "stopped"))?;
        return Ok(AfterLine::Ask);
    }
    print_error(&error, language);
    advice_on(&error, session).map_or(Ok(()), say)?;
    Ok(AfterLine::Read)
}

/// How to go on, if a house rule in force is to blame for `error`.
pub fn advice_on(error: &Error, session: &Session) -> Option<String> {
    let scripts = &session.game().rulebook().scripts;
    let is_a_rules = scripts.iter().any(|script| script.is_to_blame_for(error));
    is_a_rules.then(|| wrap(&tr!(session.language(), "mend_it"), 0))
}

/// Types a fuzzer's lines at the prompt. It skips the commands that reach files or take long, and
/// those for Lua if the game began with no rules.
#[cfg(feature = "fuzz")]
pub fn rehearse(game: Game, lines: &str) -> Result<Game> {
    use europoly_core::internal::words::CommandWord::{Hint, Load, Lua, New, Review, Rule, Save};

    use super::complete::Vocabulary;
    use super::line::Line;

    let has_rules = !game.rulebook().scripts.is_empty();
    let mut interpreter = Interpreter::new(Session::new(game, Language::Bg)?, Autosave::off());
    for line in lines.lines() {
        Vocabulary::of(interpreter.session.view(None))
            .offer(line)
            .ok();
        match Line::of(line) {
            Line::Command(Save | Load | New | Review | Hint, _) => {}
            Line::Command(Rule | Lua, _) if !has_rules => {}
            Line::Command(Rule, rest) if !rest.chars().all(|c| c.is_lowercase() || c == ' ') => {}
            _ => {
                if interpreter.execute(line).is_ok() {
                    interpreter.ask(true).ok();
                }
            }
        }
    }
    interpreter.close(false)
}
