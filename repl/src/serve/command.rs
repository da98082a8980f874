//! Opening a table: from the options to the links, the server and the session.

use std::cell::Cell;
use std::io::{IsTerminal, stdin};
use std::net::{IpAddr, TcpListener};
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use europoly_core::internal::agent::Agent;
use europoly_core::internal::expert::{following_training, postpone_first_use};
use europoly_core::internal::game::Game;
use europoly_core::internal::narration::{Language, Message};
use europoly_core::internal::session::{FrozenSession, Session};
use europoly_core::{Error, Fault, Result, tr, tr_styled};
use tokio::runtime::{self, Runtime};

use super::address::{Address, EVERY_INTERFACE, LOOPBACK, parse_host};
use super::connections::accept_for_ever;
use super::console::HostConsole;
use super::hub::Hub;
use super::keeper::Keeper;
use super::links::{links_as_json, links_in_words};
use super::moment::TableStatus;
use super::record::TableRecord;
use super::routes::router;
use crate::args::ServeArgs;
use crate::language::language_of_locale;
use crate::play::{Autosave, Input, Interpreter, open_game};
use crate::terminal::{complain, say, stop_on_sigterm};

/// The most views, forms, hints and reviews that are worked out at once.
const MAX_WORKERS: usize = 32;
/// How long work that is under way may take to stop, such as a training that must be stored.
const CLOSING_PATIENCE: Duration = Duration::from_secs(5);

pub struct ServeOptions {
    pub language: Language,
    pub port: Option<u16>,
    pub host: Option<String>,
    pub lan: bool,
    pub hints: bool,
    /// Whether the links are printed as JSON.
    pub json: bool,
    pub opens_browser: bool,
    pub threads: Option<usize>,
    /// See [`Session::with_stand_ins`].
    pub stand_ins: Vec<Option<Agent>>,
}

pub fn command(args: &ServeArgs) -> Result<()> {
    let language = args.play.lang.unwrap_or_else(language_of_locale);
    postpone_first_use(true);
    let (game, autosave) = open_game(&args.play, language, resume_table)?;
    if !stdin().is_terminal() {
        stop_on_sigterm();
    }
    let options = ServeOptions {
        language,
        port: args.port,
        host: args.host.clone(),
        lan: args.lan,
        hints: args.hints,
        json: args.json,
        opens_browser: !args.no_browser,
        threads: args.play.threads,
        stand_ins: Vec::new(),
    };
    serve(game, autosave, options).map(drop)
}

/// The game of the last table that was served.
pub fn resume_table(language: Language) -> Result<(Game, Autosave)> {
    Autosave::resume_served(language, TableRecord::was_used)
}

/// Serves `game` until the host leaves, and returns it as it then stands. If `autosave` has resumed
/// a served game, the table has that game's links. The screens see a first training of `expert` only if
/// `game` was made under [`postpone_first_use`].
pub fn serve(game: Game, mut autosave: Autosave, options: ServeOptions) -> Result<Game> {
    let language = options.language;
    let (listener, address, record) = listen(&autosave, &options)?;
    let (hub, calls) = Hub::new(address, record, language, options.threads);

    // The links must still hold after a kill, even during the training.
    if !autosave.is_current() {
        autosave.set_wanted(false);
    }
    autosave.write_or_warn(&game, language);
    if let Some(file) = autosave.table_file() {
        hub.move_record(file).ok();
    }

    let runtime = start_server(listener, &hub)?;
    let _running = scopeguard::guard(runtime, |runtime| {
        hub.is_closing.store(true, Ordering::Relaxed);
        runtime.shutdown_timeout(CLOSING_PATIENCE);
    });
    let console = HostConsole::open(Input::open()?, hub.clone());
    if options.json {
        say(links_as_json(&hub, &game))?;
    } else {
        say(links_in_words(&hub, &game))?;
        if options.opens_browser {
            open_browser(&hub.link(None));
        }
    }

    // A program's tables must not push people's games out of the autosaves.
    let is_for_people = !options.json || console.is_terminal;
    following_training(show_training(hub.clone(), &game), || {
        let session = match Session::with_stand_ins(game.clone(), language, options.stand_ins) {
            // Ctrl-C closes the table in the usual way, even during the training.
            Err(error) if error.fault() == Fault::Interrupted => return Ok(game),
            session => session?,
        };
        // The saved game is written whole again, so that it carries an expert that was only now found.
        autosave.close(session.game());
        let mut interpreter = Interpreter::new(session.with_own_screens(), autosave);
        if is_for_people {
            let key = if console.has_editor {
                "opening_help"
            } else {
                "serve_until"
            };
            let mut messages = interpreter.session.introduction();
            messages.push(Message::Sentence(tr_styled!(language, key)));
            interpreter.show(messages)?;
        }
        Keeper::new(hub.clone(), console, interpreter, is_for_people)?.run(&calls)
    })
}

/// Listens where the options say, or else where the resumed table did.
fn listen(
    autosave: &Autosave,
    options: &ServeOptions,
) -> Result<(TcpListener, Address, TableRecord)> {
    let language = options.language;
    let earlier = earlier_record(autosave, language);
    let listened = earlier.as_ref().map(|record| record.listening);
    let ip: IpAddr = match &options.host {
        Some(host) => parse_host(host, language)?,
        None if options.lan => EVERY_INTERFACE,
        None => listened.map_or(LOOPBACK, |address| address.ip()),
    };
    let port = options.port.or(listened.map(|address| address.port()));
    let (listener, address) = Address::bind(ip, port, language)?;
    if ip.is_unspecified() && address.is_local() {
        complain(&tr!(language, "warning"), tr!(language, "serve_no_network"));
    }

    let mut record = match earlier {
        Some(record) => record,
        None => TableRecord::new(address.listening)?,
    };
    record.listening = address.listening;
    record.allows_hints |= options.hints;
    Ok((listener, address, record))
}

fn earlier_record(autosave: &Autosave, language: Language) -> Option<TableRecord> {
    let file = autosave.table_file().filter(|file| file.exists())?;
    let warn = |why: String| {
        let warning = tr!(
            language,
            "serve_record_unreadable",
            file = file.display(),
            why
        );
        complain(&tr!(language, "warning"), warning);
    };
    TableRecord::read(&file).map_err(warn).ok()
}

fn start_server(listener: TcpListener, hub: &Arc<Hub>) -> Result<Runtime> {
    let start = || {
        let runtime = runtime::Builder::new_multi_thread()
            .worker_threads(1)
            .max_blocking_threads(MAX_WORKERS)
            .thread_stack_size(8 << 20)
            .enable_all()
            .build()?;
        let listener = {
            let _inside = runtime.enter();
            tokio::net::TcpListener::from_std(listener)?
        };
        runtime.spawn(accept_for_ever(listener, router(hub.clone())));
        std::io::Result::Ok(runtime)
    };
    start().map_err(|error| Error::io("the server", &error))
}

/// The links are printed, so it does not matter if there is no browser.
fn open_browser(link: &str) {
    match std::env::var("BROWSER") {
        Ok(browser) if !browser.is_empty() => open::with_detached(link, browser).ok(),
        _ => open::that_detached(link).ok(),
    };
}

/// Shows each whole percent of a training on the screens. The first training may come before there is
/// a session, and then `game` is shown.
fn show_training(hub: Arc<Hub>, game: &Game) -> impl Fn(f64) + use<> {
    let at_offset = hub.with_record(|record| record.at_offset);
    let mut unopened = TableStatus::new(FrozenSession::of(game.clone(), hub.language), at_offset);
    unopened.training = Some(0.0);
    let shown = Cell::new(None);
    move |done| {
        let done = Some((100.0 * done).floor() / 100.0);
        if hub.latest().is_none() {
            hub.publish(unopened.clone());
        }
        if shown.replace(done) != done {
            hub.amend(|status| status.training = done);
        }
    }
}
