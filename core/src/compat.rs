//! The Rust names that have been released, made from the types in `internal`.
//!
//! Programs that were written against a release keep working through this file. Nothing else in the
//! project imports it, and it does not grow. Where a released type still fits, it is exported as it
//! is. Where the inside has moved on, the released type is a wrapper that converts.

pub use engine::{Event, Move, Position, Ruleset, Step};
pub use game::{Adviser, Game, Options, Player, Setup};
pub use lab::{Batch, Course, Report};
pub use nouns::{Euro, Seat};
pub use training::Training;

pub use crate::internal::expert::Expert;

#[doc(hidden)]
pub mod edition {
    pub use crate::internal::edition::{
        Card, CardEffect, Colour, Deck, Destination, Edition, Level, Name, Object, Rulings,
        SHIPPED_EDITIONS, Setting, Tile, TileKind,
    };
}

#[doc(hidden)]
pub mod interrupt {
    pub use crate::internal::interrupt::{Watcher, interrupted, poll, receive, watching};
}

#[doc(hidden)]
pub mod nouns {
    pub use crate::internal::nouns::{
        CardId, ChoiceId, DeckId, DieId, Euro, Id, ObjectId, OptionId, Party, RuleId, Seat, Set,
        Square, numbered,
    };
}

#[doc(hidden)]
pub mod output {
    pub use crate::internal::output::Output;
}

#[doc(hidden)]
pub mod scenario {
    pub use crate::internal::scenario::run;
}

#[doc(hidden)]
pub mod suggest {
    use crate::internal::suggest::Unknown;
    pub use crate::internal::suggest::nearest;

    /// The message for a word that is not among the `known` ones.
    pub fn unknown<S: AsRef<str>>(
        what: &str,
        word: &str,
        known: impl IntoIterator<Item = S>,
    ) -> String {
        Unknown::new(what, word, known).to_string()
    }
}

#[doc(hidden)]
pub mod text {
    pub use crate::internal::text::{lines, printable, tidy};
}

#[doc(hidden)]
pub mod training {
    pub use crate::internal::expert::{Length, Training};
}

#[doc(hidden)]
pub mod words {
    pub use crate::internal::words::{RuleChange, Word};
}

/// `Step` and `Event` were released as closed enums, before they had their later variants.
#[doc(hidden)]
pub mod engine {
    use derive_more::Deref;
    use serde_json::Value as Json;

    use super::nouns::{
        CardId, ChoiceId, DeckId, DieId, Euro, ObjectId, OptionId, Party, RuleId, Seat, Set, Square,
    };
    use crate::internal::engine::{self as inner, EventLog, Listener};
    pub use crate::internal::engine::{
        Cause, Choice, Debt, Die, Ending, Form, Move, Offer, Question, Range, Refusal, Rule,
        Ruleset, Scope, Text, Variable,
    };

    /// What a game waits for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub enum Step {
        Order(Seat),
        Dice(Seat),
        Card(Seat, DeckId),
        Die(Seat, DieId),
        Buy(Offer),
        Invest(Offer),
        Sell(Debt),
        /// A house rule's question. With no options, it is the step for using actions.
        Choice(Question),
        Over(Ending),
    }

    impl Step {
        fn new(step: inner::Step, ruleset: &Ruleset) -> Self {
            match step {
                inner::Step::Order(seat) => Self::Order(seat),
                inner::Step::Act(seat) => Self::Choice(Question {
                    seat,
                    choice: ruleset.act().unwrap_or_default(),
                    options: Set::EMPTY,
                    object: None,
                    amount: None,
                }),
                inner::Step::Dice(seat) => Self::Dice(seat),
                inner::Step::Card(seat, deck) => Self::Card(seat, deck),
                inner::Step::Die(seat, die) | inner::Step::CommonDie(seat, die) => {
                    Self::Die(seat, die)
                }
                // This type cannot name a house rule's own deck.
                inner::Step::HandCard(seat, _) => Self::Card(seat, DeckId::default()),
                inner::Step::Buy(offer) => Self::Buy(offer),
                inner::Step::Invest(offer) => Self::Invest(offer),
                inner::Step::Sell(debt) => Self::Sell(debt),
                inner::Step::Choice(question) | inner::Step::Argument(question) => {
                    Self::Choice(question)
                }
                inner::Step::Over(ending) => Self::Over(ending),
            }
        }

        fn inner(&self) -> inner::Step {
            match *self {
                Self::Order(seat) => inner::Step::Order(seat),
                Self::Dice(seat) => inner::Step::Dice(seat),
                Self::Card(seat, deck) => inner::Step::Card(seat, deck),
                Self::Die(seat, die) => inner::Step::Die(seat, die),
                Self::Buy(offer) => inner::Step::Buy(offer),
                Self::Invest(offer) => inner::Step::Invest(offer),
                Self::Sell(debt) => inner::Step::Sell(debt),
                Self::Choice(question) if self.is_act() => inner::Step::Act(question.seat),
                Self::Choice(question) => inner::Step::Choice(question),
                Self::Over(ending) => inner::Step::Over(ending),
            }
        }

        /// Whoever decides, rolls or draws. It is nobody once the game is over.
        pub fn seat(&self) -> Option<Seat> {
            self.inner().seat()
        }

        /// The player who is being asked, if this is a decision.
        pub fn decider(&self) -> Option<Seat> {
            self.inner().decider()
        }

        /// Whether the player may use house rules' actions, before the throw.
        pub fn is_act(&self) -> bool {
            matches!(self, Self::Choice(question) if question.options.is_empty())
        }

        pub fn is_chance(&self) -> bool {
            self.inner().is_chance()
        }

        /// The object and the sum at stake.
        pub fn stake(&self) -> (Option<ObjectId>, Option<Euro>) {
            self.inner().stake()
        }
    }

    impl Ruleset {
        pub fn kind_of(&self, step: &Step) -> &str {
            self.step_name(&step.inner())
        }
    }

    /// All that can be seen on the table.
    #[derive(Clone, Copy, Debug, Deref, PartialEq, Eq, Hash)]
    pub struct Position {
        #[deref]
        inner: inner::Position,
        step: Step,
    }

    impl Position {
        pub(super) fn new(inner: &inner::Position, ruleset: &Ruleset) -> Self {
            Self {
                inner: *inner,
                step: Step::new(*inner.step(), ruleset),
            }
        }

        pub fn step(&self) -> &Step {
            &self.step
        }

        #[doc(hidden)]
        pub fn moves(&self, ruleset: &Ruleset) -> Vec<Move> {
            self.legal_moves(ruleset)
        }
    }

    /// Defines the released `Event`, and converts the variants that the inner one shares with it.
    macro_rules! released_event {
        (
            $($record:ident { $($field:ident: $field_type:ty),* },)*;
            $($tuple:ident($($item:ident: $item_type:ty),*),)*
        ) => {
            /// Something that happened, which the whole table may know. `Paid` is every movement
            /// of money, whatever other event goes with it.
            #[derive(Clone, Debug, PartialEq, Eq)]
            pub enum Event {
                $($record { $($field: $field_type),* },)*
                $($tuple($($item_type),*),)*
                Said { rule: Option<RuleId>, text: String },
            }

            impl Event {
                /// `None` for a variant that the two do not share.
                fn from_shared(event: inner::Event) -> Option<Self> {
                    Some(match event {
                        $(inner::Event::$record { $($field),* } => Self::$record { $($field),* },)*
                        $(inner::Event::$tuple($($item),*) => Self::$tuple($($item),*),)*
                        _ => return None,
                    })
                }

                fn tell(&self, log: &mut EventLog) {
                    match self.clone() {
                        $(Self::$record { $($field),* } => {
                            log.on_event(inner::Event::$record { $($field),* })
                        })*
                        $(Self::$tuple($($item),*) => {
                            log.on_event(inner::Event::$tuple($($item),*))
                        })*
                        Self::Said { rule, text } => log.on_speech(rule, None, &text.into()),
                    }
                }
            }
        };
    }

    released_event! {
        RolledForOrder { seat: Seat, face: u8 },
        Threw { seat: Seat, big: u8, small: u8 },
        Moved { seat: Seat, square: Square },
        Paid { from: Party, to: Party, amount: Euro, cause: Cause },
        Drew { seat: Seat, card: CardId },
        Declined { seat: Seat, object: ObjectId, why: Refusal },
        Invested { offer: Offer, level: u8 },
        Handed { object: ObjectId, owner: Option<Seat> },
        Detained { seat: Seat, turns: u32 },
        RolledDie { seat: Seat, die: DieId, face: u8 },
        Ended { ending: Ending, winners: Set<Seat> },
        ;
        Ordered(order: [Seat; 4]),
        Round(round: u32),
        Turn(seat: Seat),
        ExtraTurn(seat: Seat),
        Missed(seat: Seat),
        Bought(offer: Offer),
        Sold(offer: Offer),
        Short(debt: Debt),
        Bankrupt(seat: Seat),
        Answered(question: Question, option: OptionId),
    }

    impl Event {
        pub fn to_json(&self, ruleset: &Ruleset) -> Json {
            News::Event(self.clone())
                .to_json(ruleset, None)
                .unwrap_or_default()
        }
    }

    /// All that happens: the [`Event`]s, and what house rules add to them. Some of that is for one
    /// player alone.
    #[derive(Clone, Debug, PartialEq, Eq)]
    #[non_exhaustive]
    pub enum News {
        Event(Event),
        Said {
            rule: Option<RuleId>,
            to: Option<Seat>,
            text: Text,
        },
        Sealed {
            seat: Seat,
            choice: ChoiceId,
        },
        Dealt {
            seat: Seat,
            secret: DieId,
            number: u8,
        },
        Revealed {
            seat: Seat,
            secret: DieId,
            number: u8,
        },
        Levelled {
            object: ObjectId,
            level: u8,
        },
    }

    impl News {
        pub(super) fn from_log(log: &EventLog) -> Vec<Self> {
            let convert = |event| match event {
                inner::Event::Said { rule, to, text } => Some(Self::Said {
                    rule,
                    to,
                    text: log.text(text).clone(),
                }),
                inner::Event::Sealed { seat, choice } => Some(Self::Sealed { seat, choice }),
                inner::Event::Dealt {
                    seat,
                    secret,
                    number,
                } => Some(Self::Dealt {
                    seat,
                    secret,
                    number: number?,
                }),
                inner::Event::Revealed {
                    seat,
                    secret,
                    number,
                } => Some(Self::Revealed {
                    seat,
                    secret,
                    number,
                }),
                inner::Event::Levelled { object, level } => Some(Self::Levelled { object, level }),
                shared => Event::from_shared(shared).map(Self::Event),
            };
            log.iter().filter_map(convert).collect()
        }

        /// Those of `news` that are events.
        pub(super) fn events(news: &[Self], ruleset: &Ruleset) -> Vec<Event> {
            let event = |news: &Self| match news {
                Self::Event(event) => Some(event.clone()),
                Self::Said {
                    rule,
                    to: None,
                    text,
                } => Some(Event::Said {
                    rule: *rule,
                    text: text.english(&ruleset.edition),
                }),
                _ => None,
            };
            news.iter().filter_map(event).collect()
        }

        /// Whether `viewer` gets it, or the whole table does if there is no viewer.
        pub fn reaches(&self, viewer: Option<Seat>) -> bool {
            !matches!(self, Self::Said { to: Some(to), .. } if Some(*to) != viewer)
        }

        /// As `viewer` gets it, if they do.
        pub fn to_json(&self, ruleset: &Ruleset, viewer: Option<Seat>) -> Option<Json> {
            let mut log = EventLog::default();
            match *self {
                Self::Event(ref event) => event.tell(&mut log),
                Self::Said { rule, to, ref text } => log.on_speech(rule, to, text),
                Self::Sealed { seat, choice } => {
                    log.on_event(inner::Event::Sealed { seat, choice })
                }
                Self::Dealt {
                    seat,
                    secret,
                    number,
                } => log.on_event(inner::Event::Dealt {
                    seat,
                    secret,
                    number: Some(number),
                }),
                Self::Revealed {
                    seat,
                    secret,
                    number,
                } => log.on_event(inner::Event::Revealed {
                    seat,
                    secret,
                    number,
                }),
                Self::Levelled { object, level } => {
                    log.on_event(inner::Event::Levelled { object, level })
                }
            }
            log.seen_by(viewer).to_json(ruleset).pop()
        }
    }
}

#[doc(hidden)]
pub mod lua {
    use std::sync::Arc;

    use super::engine::Ruleset;
    use crate::internal::agent::{Agent, AgentKind};
    use crate::internal::lua::{self as inner, Outline};
    pub use crate::internal::lua::{
        ANNOTATIONS, Console, SHIPPED_BOTS, SHIPPED_RULES, ScriptKind as Kind,
    };
    use crate::internal::rulebook;
    use crate::{Error, Result};

    /// A Lua script. `Player` was released as a closed enum, so a script also stands for each kind
    /// of player that came later.
    #[derive(Debug)]
    pub struct Script {
        pub(super) agent: Agent,
        name: String,
        origin: String,
    }

    impl Script {
        pub(super) fn new(agent: Agent) -> Arc<Self> {
            Arc::new(Self {
                name: agent.name(),
                origin: agent.spelling(),
                agent,
            })
        }

        fn code(&self) -> Result<&Arc<inner::Script>> {
            match &self.agent.kind {
                AgentKind::Lua(script) => Ok(script),
                _ => Err(Error::usage(format!("`{}` has no Lua code", self.name))),
            }
        }

        /// A shipped script by its name, or a file.
        pub fn find(kind: Kind, name_or_file: &str) -> Result<Arc<Self>> {
            Ok(Self::new(Agent::lua(inner::Script::find(
                kind,
                name_or_file,
            )?)))
        }

        /// A script's name is its file's stem.
        pub fn name_of(name_or_file: &str) -> String {
            inner::Script::name_of(name_or_file)
        }

        pub fn name(&self) -> &str {
            &self.name
        }

        /// What the user called it: a shipped name or a path.
        pub fn origin(&self) -> &str {
            &self.origin
        }

        /// Whether `error` lies in this script.
        pub fn is_to_blame_for(&self, error: &Error) -> bool {
            self.code()
                .is_ok_and(|script| script.is_to_blame_for(error))
        }

        /// Whether the script is a rule or a bot, and what it says about itself.
        pub fn describe(self: &Arc<Self>) -> Result<(Kind, String)> {
            let outline = self.outline()?;
            Ok((outline.kind, outline.about.worded(false, |_| String::new())))
        }

        /// What can be known of it with no table.
        pub fn outline(self: &Arc<Self>) -> Result<Outline> {
            self.code()?.outline()
        }

        /// What is good Lua, but probably not what was meant.
        pub fn doubts(&self) -> Vec<Error> {
            self.code()
                .map(|script| script.doubts())
                .unwrap_or_default()
        }
    }

    /// A ruleset together with the scripts behind its house rules.
    pub struct Rulebook {
        pub ruleset: Arc<Ruleset>,
        pub scripts: Vec<Arc<Script>>,
        pub(super) inner: Arc<rulebook::Rulebook>,
    }

    impl Rulebook {
        pub(super) fn new(inner: &Arc<rulebook::Rulebook>) -> Arc<Self> {
            let scripts = inner
                .scripts
                .iter()
                .map(|script| Script::new(Agent::lua(script.clone())));
            Arc::new(Self {
                ruleset: inner.ruleset.clone(),
                scripts: scripts.collect(),
                inner: inner.clone(),
            })
        }
    }
}

#[doc(hidden)]
pub mod game {
    use std::path::Path;
    use std::str::FromStr;
    use std::sync::Arc;
    use std::time::Duration;

    use derive_more::Deref;
    use serde_json::{Map, Value as Json};

    use super::edition::{Edition, Setting};
    use super::engine::{Event, Move, News, Position, Ruleset, Scope};
    use super::lua::{Console, Rulebook, Script};
    use super::nouns::{Euro, Seat};
    use super::words::RuleChange;
    pub use crate::internal::agent::PolicyLoader;
    use crate::internal::agent::{Agent, AgentKind, Policy, load_policies_with};
    use crate::internal::engine::EventLog;
    use crate::internal::expert::Expert;
    use crate::internal::game::{self as inner, GameView};
    pub use crate::internal::game::{
        Deed, MoveReview as Verdict, PlayerReview as Account, Prospect, Review, fresh_seed,
    };
    use crate::internal::interrupt;
    use crate::{Error, Result};

    /// Who sits in a seat.
    #[derive(Clone, Debug)]
    pub enum Player {
        Human,
        /// A caller's own function from observations to actions.
        Policy,
        Random,
        Buyer,
        Shrewd,
        Search(Option<u32>),
        /// A Lua bot, an [expert](Player::expert), a [policy](Player::policy), or any bot
        /// [by another name](Player::named).
        Script(Arc<Script>),
    }

    impl FromStr for Player {
        type Err = Error;

        fn from_str(text: &str) -> Result<Self> {
            text.parse().map(Self::new)
        }
    }

    impl Player {
        fn new(agent: Agent) -> Self {
            match agent.kind {
                _ if agent.alias.is_some() => Self::Script(Script::new(agent)),
                AgentKind::Human => Self::Human,
                AgentKind::AbsentPolicy => Self::Policy,
                AgentKind::Random => Self::Random,
                AgentKind::Buyer => Self::Buyer,
                AgentKind::Shrewd => Self::Shrewd,
                AgentKind::Search(rollouts) => Self::Search(rollouts),
                _ => Self::Script(Script::new(agent)),
            }
        }

        pub(super) fn agent(&self) -> Agent {
            match self {
                Self::Human => Agent::HUMAN,
                Self::Policy => Agent::ABSENT_POLICY,
                Self::Random => Agent::RANDOM,
                Self::Buyer => Agent::BUYER,
                Self::Shrewd => Agent::SHREWD,
                Self::Search(rollouts) => Agent::new(AgentKind::Search(*rollouts)),
                Self::Script(script) => script.agent.clone(),
            }
        }

        /// An expert, with the file that it is from, if any.
        pub fn expert(expert: Arc<Expert>, file: Option<&str>) -> Self {
            Self::new(Agent::expert(expert, file))
        }

        /// A policy that is asked wherever a bot would be. A saved game holds only that there was
        /// one.
        pub fn policy(policy: Arc<Policy>) -> Self {
            Self::new(Agent::policy(policy))
        }

        /// From now on, `FILE.py:NAME` is a player in this process.
        pub fn load_policies_with(loader: PolicyLoader) {
            load_policies_with(loader);
        }

        /// The same bot or policy, which reports then call `name`.
        pub fn named(&self, name: &str) -> Result<Self> {
            self.agent().named(name).map(Self::new)
        }

        /// Reads a name where only an expert will do, so any file is taken for an expert's.
        pub fn find_expert(text: &str) -> Result<Self> {
            Agent::parse_expert(text).map(Self::new)
        }

        /// The name that reports show.
        pub fn name(&self) -> String {
            self.agent().name()
        }
    }

    fn agents(players: &[Player]) -> Vec<Agent> {
        players.iter().map(Player::agent).collect()
    }

    fn players(agents: &[Agent]) -> Vec<Player> {
        agents.iter().cloned().map(Player::new).collect()
    }

    /// A setup as the user gives it, before any file is read.
    #[derive(Clone, Debug)]
    pub struct Options {
        pub players: Vec<Player>,
        pub edition: String,
        pub rules: Vec<String>,
        pub settings: Vec<Setting>,
        pub rounds: Option<u32>,
    }

    /// Changes to some [`Options`]. Its rules and settings come after theirs.
    #[derive(Clone, Debug, Default)]
    pub struct Variant {
        pub players: Option<Vec<Player>>,
        pub edition: Option<String>,
        pub rules: Vec<String>,
        pub settings: Vec<Setting>,
        pub rounds: Option<u32>,
    }

    impl Options {
        fn from_inner(options: inner::Options) -> Self {
            let inner::Options {
                players: agents,
                edition,
                rules,
                settings,
                rounds,
                names: _,
                warnings: _,
            } = options;
            Self {
                players: players(&agents),
                edition,
                rules,
                settings,
                rounds,
            }
        }

        pub(super) fn inner(&self) -> inner::Options {
            let Self {
                players,
                edition,
                rules,
                settings,
                rounds,
            } = self.clone();
            inner::Options {
                players: agents(&players),
                edition,
                rules,
                settings,
                rounds,
                names: Vec::new(),
                warnings: Vec::new(),
            }
        }

        /// The standard game.
        pub fn new(players: Vec<Player>) -> Self {
            Self::from_inner(inner::Options::new(agents(&players)))
        }

        /// Reads a list such as `human,buyer`, or a number as [`Options::count`] takes it.
        pub fn seat(text: &str, first: Player, rest: Player) -> Result<Vec<Player>> {
            Ok(players(&inner::Options::parse_players(
                text,
                first.agent(),
                rest.agent(),
            )?))
        }

        /// `count` players: `first`, and then `rest` in every other seat.
        pub fn count<T: Clone>(count: i128, first: T, rest: T) -> Result<Vec<T>> {
            inner::Options::fill_seats(count, first, rest)
        }

        pub fn varied(&self, variant: Variant) -> Self {
            let Variant {
                players,
                edition,
                rules,
                settings,
                rounds,
            } = variant;
            let players = players.as_deref().map(agents);
            Self::from_inner(self.inner().varied(inner::Variant {
                players,
                edition,
                rules,
                settings,
                rounds,
            }))
        }
    }

    /// All that a game needs but its seed. It is loaded once, and never reads a file again.
    #[derive(Clone)]
    pub struct Setup {
        pub rulebook: Arc<Rulebook>,
        players: Vec<Player>,
        inner: inner::Setup,
    }

    impl Setup {
        pub(super) fn from_inner(inner: inner::Setup) -> Self {
            Self {
                rulebook: Rulebook::new(&inner.rulebook),
                players: players(inner.players()),
                inner,
            }
        }

        /// The field `rulebook` is public, so it may have been replaced.
        pub(super) fn inner(&self) -> inner::Setup {
            let mut setup = self.inner.clone();
            setup.rulebook = self.rulebook.inner.clone();
            setup
        }

        pub fn new(options: &Options) -> Result<Self> {
            inner::Setup::new(&options.inner()).map(Self::from_inner)
        }

        /// The numbers of players that suit the edition, its own rules and `rules` alike.
        pub fn tables(edition: &Edition, rules: &[String]) -> Vec<usize> {
            inner::Setup::player_counts(edition, rules)
        }

        /// As [`Setup::new`], with `edition` in place of the one that the options name and adjust.
        pub fn of_edition(edition: Edition, options: &Options) -> Result<Self> {
            inner::Setup::with_edition(edition, &options.inner()).map(Self::from_inner)
        }

        pub fn players(&self) -> &[Player] {
            &self.players
        }

        /// The editions and the scripts that it was read from, as far as it knows.
        pub fn files(&self) -> impl Iterator<Item = &Path> {
            self.inner.files()
        }

        /// What is allowed in it, but is probably a slip.
        pub fn warnings(&self) -> &[Error] {
            self.inner.warnings()
        }

        /// The warnings that are about its experts.
        pub fn expert_warnings(&self) -> &[Error] {
            self.inner.expert_warnings()
        }

        /// The setup as arguments of the command, with the players moved `shift` seats on.
        pub fn arguments(&self, shift: usize) -> String {
            self.inner.arguments(shift)
        }

        /// The command that plays game `number` of `seed` at the prompt.
        pub fn command(&self, seed: u64, number: u64, shift: usize) -> String {
            self.inner.command(seed, number, shift)
        }

        /// JSON from which [`Setup::from_json`] makes the same setup on any machine.
        pub fn to_json(&self) -> Json {
            self.inner().to_json()
        }

        pub fn from_json(json: &Json) -> Result<Self> {
            inner::Setup::from_json(json).map(Self::from_inner)
        }
    }

    /// One game, played move by move.
    #[derive(Clone)]
    pub struct Game {
        /// Whether dice and cards are typed in, rather than drawn.
        pub manual: bool,
        /// What is left of the agreed minutes. Whoever keeps the time calls [`Game::call_time`].
        pub clock: Option<Duration>,
        pub(super) inner: inner::Game,
        news: Option<Vec<News>>,
        // The released methods return references, so the converted parts are kept.
        setup: Setup,
        rulebook: Arc<Rulebook>,
        position: Position,
    }

    impl Game {
        pub(super) fn from_inner(inner: inner::Game) -> Self {
            let setup = Setup::from_inner(inner.setup().clone());
            let rulebook = if Arc::ptr_eq(&setup.rulebook.inner, inner.rulebook()) {
                setup.rulebook.clone()
            } else {
                Rulebook::new(inner.rulebook())
            };
            Self {
                manual: inner.manual,
                clock: inner.clock,
                news: None,
                setup,
                rulebook,
                position: Position::new(inner.position(), inner.ruleset()),
                inner,
            }
        }

        /// The inner game, with the values of the public fields.
        pub(super) fn to_inner(&self) -> inner::Game {
            let mut game = self.inner.clone();
            game.manual = self.manual;
            game.clock = self.clock;
            game
        }

        /// Converts the parts that a change to the inner game may have changed.
        fn refresh(&mut self) {
            self.position = Position::new(self.inner.position(), self.inner.ruleset());
            if !Arc::ptr_eq(&self.rulebook.inner, self.inner.rulebook()) {
                self.rulebook = Rulebook::new(self.inner.rulebook());
            }
        }

        /// Follows a change to the inner game, which gave `log`.
        fn absorb(&mut self, log: &EventLog) -> Vec<Event> {
            self.refresh();
            let news = News::from_log(log);
            let events = News::events(&news, self.ruleset());
            if let Some(kept) = &mut self.news {
                kept.extend(news);
            }
            events
        }

        /// Game `number` of `seed`, before its first move.
        pub fn new(setup: Setup, seed: u64, number: u64) -> Result<Self> {
            inner::Game::new(setup.inner(), seed, number).map(Self::from_inner)
        }

        pub fn seed(&self) -> u64 {
            self.inner.seed()
        }

        pub fn number(&self) -> u64 {
            self.inner.number()
        }

        /// The setup that the game began with.
        pub fn setup(&self) -> &Setup {
            &self.setup
        }

        /// Seats other players, as many as before.
        pub fn reseat(&mut self, players: Vec<Player>) -> Result<()> {
            self.inner.reseat(agents(&players))?;
            self.setup = Setup::from_inner(self.inner.setup().clone());
            Ok(())
        }

        /// The rules in force.
        pub fn rulebook(&self) -> &Arc<Rulebook> {
            &self.rulebook
        }

        pub fn ruleset(&self) -> &Ruleset {
            self.inner.ruleset()
        }

        pub fn position(&self) -> &Position {
            &self.position
        }

        /// How often both dice have been thrown.
        pub fn turns(&self) -> u64 {
            self.inner.turns()
        }

        /// How many moves and other changes the game has had.
        pub fn history_len(&self) -> usize {
            self.inner.history_len()
        }

        #[doc(hidden)]
        pub fn age(&self) -> usize {
            self.history_len()
        }

        /// From now on, keeps all that happens for [`Game::take_news`].
        pub fn keep_news(&mut self) {
            self.news.get_or_insert_default();
        }

        pub fn take_news(&mut self) -> Vec<News> {
            self.news.as_mut().map(std::mem::take).unwrap_or_default()
        }

        /// The legal move that `text` names.
        pub fn parse(&self, text: &str) -> Result<Move> {
            self.inner.parse(text)
        }

        /// Plays one move. If it is illegal, or sets off a hook that fails, nothing changes.
        pub fn play(&mut self, play: Move) -> Result<Vec<Event>> {
            let log = self.inner.play(play)?;
            Ok(self.absorb(&log))
        }

        /// Lets chance play up to a decision or the end.
        pub fn roll_on(&mut self, events: &mut Vec<Event>) -> Result<()> {
            while let Some(drawn) = self.inner.next_draw() {
                events.extend(self.play(drawn)?);
                interrupt::poll()?;
            }
            Ok(())
        }

        /// Rolls out up to `games` games after each legal move, for at most about `patience`.
        pub fn prospects(&self, games: u32, patience: Duration) -> Result<Vec<Prospect>> {
            self.inner.prospects(games, patience)
        }

        /// Rolls out up to `games` games from this position, as far as `viewer` knows it. Returns
        /// each seat's wins, and the number of games.
        pub fn outlook(
            &self,
            viewer: Option<Seat>,
            games: u32,
            patience: Duration,
        ) -> Result<(Vec<f64>, u32)> {
            self.inner.outlook(viewer, games, patience)
        }

        /// Makes all that has happened since the history had length `len` one thing to undo.
        pub fn mark(&mut self, len: usize) {
            self.inner.mark(len);
        }

        /// Goes back to the last mark, random streams and all. Returns false if there is no mark.
        pub fn undo(&mut self) -> Result<bool> {
            let was_undone = self.inner.undo()?;
            self.refresh();
            Ok(was_undone)
        }

        /// Replays the whole game. `show` is given each position, and the events that led to it.
        pub fn replay(&self, mut show: impl FnMut(&Self, &[Event])) -> Result<()> {
            self.replay_news(|game, news| show(game, &News::events(news, game.ruleset())))
        }

        #[doc(hidden)]
        pub fn recount(&self, show: impl FnMut(&Self, &[Event])) -> Result<()> {
            self.replay(show)
        }

        /// [`Game::replay`] with all that happened.
        pub fn replay_news(&self, mut show: impl FnMut(&Self, &[News])) -> Result<()> {
            let mut shown = Self {
                manual: false,
                clock: None,
                news: None,
                ..self.clone()
            };
            self.inner.replay(|game, log| {
                shown.inner = game.clone();
                shown.refresh();
                show(&shown, &News::from_log(log));
                Ok(())
            })
        }

        /// The game after the players' first `moves` decisions, and all that followed up to the
        /// next.
        pub fn at(&self, moves: u64) -> Result<Self> {
            self.to_inner().at(moves).map(Self::from_inner)
        }

        /// Makes the round under way the last. Returns false if it was the last already.
        pub fn call_time(&mut self) -> Result<bool> {
            let was_called = self.inner.call_time()?;
            self.refresh();
            Ok(was_called)
        }

        /// Draws all further dice and cards from `seed`. With a `viewer`, it also redraws all that
        /// they cannot know.
        pub fn reseed(&mut self, seed: u64, viewer: Option<Seat>) -> Result<()> {
            let log = self.inner.reseed(seed, viewer)?;
            self.absorb(&log);
            Ok(())
        }

        /// Runs Lua against the game. Returns the lines that it printed, and the events that it
        /// caused.
        pub fn evaluate(
            &mut self,
            console: &mut Option<Console>,
            code: &str,
        ) -> Result<(Vec<String>, Vec<Event>)> {
            let (lines, log) = self.inner.run_lua(console, code)?;
            Ok((lines, self.absorb(&log)))
        }

        /// Adds a rule after the others, removes one, or reads one again. `rule` is a name or a
        /// file.
        pub fn change_rule(&mut self, change: RuleChange, rule: &str) -> Result<Vec<Event>> {
            let log = self.inner.change_rule(change, rule)?;
            Ok(self.absorb(&log))
        }

        pub fn add_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
            self.change_rule(RuleChange::Add, name_or_file)
        }

        pub fn remove_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
            self.change_rule(RuleChange::Remove, name_or_file)
        }

        pub fn reload_rule(&mut self, name_or_file: &str) -> Result<Vec<Event>> {
            self.change_rule(RuleChange::Reload, name_or_file)
        }

        /// What the whole table may know.
        pub fn state(&self) -> Result<Json> {
            self.inner.view(None).state()
        }

        /// The house rules' variables for one holder: a seat's or an object's index, or 0 for the
        /// game.
        pub fn vars(&self, scope: Scope, holder: usize) -> Map<String, Json> {
            self.inner.vars(scope, holder)
        }

        pub fn shown_to(&self, viewer: Option<Seat>) -> Shown<'_> {
            Shown {
                game: self,
                viewer,
                view: self.inner.view(viewer),
            }
        }

        /// The game as [`Game::viewer`] may see it.
        pub fn shown(&self) -> Shown<'_> {
            self.shown_to(self.viewer())
        }

        /// A copy in which `seat` is the one person at the table.
        pub fn for_viewer(&self, seat: Seat) -> Self {
            let agent_in = |other| {
                if other == seat {
                    Agent::HUMAN
                } else {
                    Agent::ABSENT_POLICY
                }
            };
            let agents = self.ruleset().seats().map(agent_in).collect();
            Self {
                news: self.news.clone(),
                ..Self::from_inner(self.to_inner().with_players_unchecked(agents))
            }
        }

        /// The seat of the one person at the table, if there is exactly one.
        pub fn viewer(&self) -> Option<Seat> {
            self.inner.only_human()
        }

        /// A player's cash and objects, as the house rules count them.
        pub fn worth(&self, seat: Seat) -> Result<Euro> {
            self.inner.worth(seat)
        }

        /// The English in which a house rule puts the pending question, if it has any.
        pub fn prompt(&self) -> Result<Option<String>> {
            let text = self.inner.view(self.position.step().seat()).prompt()?;
            Ok(text.map(|text| text.english(&self.ruleset().edition)))
        }

        #[doc(hidden)]
        pub fn fingerprint(&self) -> u64 {
            self.inner.state_hash()
        }

        /// Reviews the game with `expert`, or else with an expert at the table, or else with the
        /// rules' own, which may first be trained.
        pub fn review(
            &self,
            expert: Option<&Player>,
            progress: &mut dyn FnMut(f64),
        ) -> Result<Review> {
            self.inner
                .review(expert.map(Player::agent).as_ref(), progress)
        }

        pub fn save(&self, path: &Path) -> Result<()> {
            self.to_inner().save(path)
        }

        pub fn load(path: &Path) -> Result<Self> {
            inner::Game::load(path).map(Self::from_inner)
        }

        pub fn to_text(&self) -> String {
            self.to_inner().to_text()
        }

        /// `file` names the text in errors.
        pub fn from_text(text: &str, file: &str) -> Result<Self> {
            inner::Game::from_text(text, file).map(Self::from_inner)
        }
    }

    /// A game as one seat may see it.
    #[derive(Deref)]
    pub struct Shown<'a> {
        pub game: &'a Game,
        pub viewer: Option<Seat>,
        #[deref]
        view: GameView<'a>,
    }

    impl Shown<'_> {
        #[doc(hidden)]
        pub fn fingerprint(&self) -> u64 {
            self.view.state_hash()
        }
    }

    /// Asks a bot for its moves in a game.
    pub struct Adviser(inner::Adviser);

    impl Adviser {
        pub fn new(player: Player, game: &Game) -> Result<Self> {
            inner::Adviser::new(player.agent(), &game.inner).map(Self)
        }

        /// The bot's move at a decision, or the game's own draw at a chance step.
        pub fn advise(&mut self, game: &Game) -> Result<Move> {
            self.0.advise(&game.inner)
        }

        /// Takes the lines that a Lua bot printed during its last decision.
        pub fn remarks(&self) -> Vec<String> {
            self.0.take_remarks()
        }
    }
}

/// Here the caller hands in a callback with each call, and is asked about policies by number.
#[doc(hidden)]
pub mod gym {
    use std::collections::BTreeMap;
    use std::ops::Range;
    use std::sync::Arc;

    use serde::{Deserialize, Serialize};
    use serde_json::Value as Json;

    use super::engine::{Move, Position};
    use super::game::{Game, Player, Setup};
    pub use super::lab::evaluate;
    use crate::internal::agent::Agent;
    pub use crate::internal::agent::Policy;
    use crate::internal::game::{self, common_layout};
    use crate::internal::gym::{self as inner, EnvConfig, EnvSetup, EnvSpec, VecEnv};
    pub use crate::internal::gym::{
        Autoreset, ObservationBuffers as Frame, Recording, StepResult as Signal,
    };
    pub use crate::internal::spaces::{BOUND, Layout, Spaces};
    use crate::{Error, Result};

    /// It is given a policy's number, a number of rows, and that many observations and masks. It
    /// returns an action for each row.
    pub type Policies<'a> = &'a mut dyn FnMut(usize, usize, Vec<f32>, Vec<i8>) -> Result<Vec<i64>>;

    // Policies are asked on the calling thread, so they find the call's callback here.
    scoped_tls_hkt::scoped_thread_local!(static mut CALLBACK: for<'a> Policies<'a>);

    /// Runs `call`, during which each [`numbered_policy`] asks `policies`.
    pub(super) fn asking<T>(policies: Policies, call: impl FnOnce() -> T) -> T {
        CALLBACK.set(policies, call)
    }

    pub(super) fn numbered_policy(number: usize) -> Arc<Policy> {
        let ask = move |rows, observations, masks| {
            CALLBACK.with(|policies| policies(number, rows, observations, masks))
        };
        Arc::new(Policy::new(None, ask))
    }

    #[derive(Clone, Copy, Debug, Serialize, Deserialize)]
    pub struct Config {
        pub lanes: usize,
        pub threads: usize,
        /// Where the setup's first player sits. With `None`, it is drawn for each game.
        pub seat: Option<usize>,
        /// Rewards each change in the share of worth, rather than the result.
        pub dense: bool,
        /// Refuses an illegal action, rather than playing the first legal one.
        pub strict: bool,
        pub autoreset: Autoreset,
    }

    /// A setup whose games a lane may play.
    #[derive(Clone)]
    #[non_exhaustive]
    pub struct Table {
        pub setup: Setup,
        /// Where its first player sits. With `None`, it is drawn for each game.
        pub seat: Option<usize>,
        /// For each of its players: the number by which a `Player::Policy` is asked for.
        pub policies: Vec<usize>,
    }

    impl Table {
        pub fn new(setup: Setup, seat: Option<usize>) -> Self {
            Self {
                policies: (0..setup.players().len()).collect(),
                setup,
                seat,
            }
        }
    }

    /// All that lanes are opened with.
    #[non_exhaustive]
    pub struct Plan {
        /// One is drawn for each game.
        pub tables: Vec<Table>,
        /// With no layout there is one table, and the spaces are its own.
        pub layout: Option<Arc<Layout>>,
        /// Its `seat` gives way to each table's.
        pub config: Config,
        /// Truncates an episode at this step, as Gymnasium's `TimeLimit` does.
        pub max_steps: Option<u64>,
    }

    impl Plan {
        pub fn new(tables: Vec<Table>, layout: Option<Arc<Layout>>, config: Config) -> Self {
            Self {
                tables,
                layout,
                config,
                max_steps: None,
            }
        }

        pub fn open(&self) -> Result<Box<dyn Gym>> {
            let mut numbered = BTreeMap::new();
            let mut setups = Vec::new();
            for table in &self.tables {
                let setup = table.setup.inner().with_policies(|player| {
                    let number = table.policies.get(player).copied().unwrap_or(player);
                    let policy = numbered
                        .entry(number)
                        .or_insert_with(|| numbered_policy(number));
                    Agent::policy(policy.clone())
                });
                setups.push(EnvSetup::new(setup, table.seat));
            }
            let Config {
                lanes,
                threads,
                dense,
                strict,
                autoreset,
                ..
            } = self.config;
            let config = EnvConfig {
                lanes,
                threads,
                dense,
                strict,
                autoreset,
                max_steps: self.max_steps,
                ledger: false,
            };
            let env = inner::open(&EnvSpec::new(setups, self.layout.clone(), config))?;
            Ok(Box::new(ReleasedEnv {
                env,
                numbered: numbered.into_values().collect(),
            }))
        }
    }

    pub fn open_lanes(setup: &Setup, config: Config) -> Result<Box<dyn Lanes>> {
        let table = Table::new(setup.clone(), config.seat);
        Ok(Plan::new(vec![table], None, config).open()?)
    }

    /// Each seat's return, for a library that needs a zero-sum game.
    pub fn returns(position: &Position, players: usize) -> Vec<f64> {
        inner::final_returns(position, players)
    }

    /// What a reset gives a lane, in place of a drawn setup and a new game.
    #[derive(Clone, Default)]
    #[non_exhaustive]
    pub struct Start {
        pub setup: Option<usize>,
        /// A game to go on with, on its own dice.
        pub game: Option<Arc<Game>>,
    }

    /// Many games, stepped at once. The setup's `Human` players are the learners: the first, or
    /// all. A call that fails changes no lane.
    pub trait Lanes: Send {
        fn spaces(&self) -> &Spaces;

        /// Starts a game in each lane that is `chosen`: the first of its seed, or else its next.
        fn reset(
            &mut self,
            seeds: &[Option<u64>],
            chosen: &[bool],
            frame: Frame,
            policies: Policies,
        ) -> Result<()>;

        fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()>;

        /// Each lane's result of the last step or reset.
        fn signals(&self) -> &[Signal];

        /// With [`Autoreset::SameStep`]: the last observation of the game that ended in `lane`.
        fn last_observation(&self, lane: usize) -> &[f32];

        /// Writes the observations and masks of the last step or reset again.
        fn show(&self, frame: Frame) -> Result<()>;

        /// What `seat` sees in `lane`, and its mask.
        fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)>;

        /// A copy of the game in `lane`.
        fn game(&self, lane: usize) -> Result<Game>;

        /// JSON from which [`Lanes::restore`] puts every lane back.
        fn store(&self) -> Json;

        fn restore(&mut self, stored: &Json) -> Result<()>;

        /// Writes only the masks.
        fn masks(&self, masks: &mut [i8]) -> Result<()> {
            let mut unused =
                vec![0.0; self.signals().len() * self.spaces().observation_names.len()];
            self.show(Frame {
                observations: &mut unused,
                masks,
            })
        }

        /// A random legal action for each lane, drawn from its game's seed.
        fn sample(&self) -> Result<Vec<i64>> {
            Err(Error::usage("these lanes cannot draw actions"))
        }

        /// The mask that goes with [`Lanes::last_observation`].
        fn last_mask(&self, _lane: usize) -> &[i8] {
            &[]
        }

        /// Undoes the last step or reset, for a caller who never got its result.
        fn take_back(&mut self) -> Result<()> {
            Err(Error::usage("these lanes cannot go back"))
        }
    }

    /// Lanes that may have several setups, begin from games, and be advised.
    pub trait Gym: Lanes {
        /// [`Lanes::reset`], with a start for each lane or for none.
        fn reset_to(
            &mut self,
            seeds: &[Option<u64>],
            chosen: &[bool],
            starts: &[Start],
            frame: Frame,
            policies: Policies,
        ) -> Result<()>;

        /// [`Lanes::step`] with legal moves. They may be numbers that no action stands for.
        fn play(&mut self, moves: &[Move], frame: Frame, policies: Policies) -> Result<()>;

        /// For each lane, the index of its game's setup.
        fn setups(&self) -> Vec<usize>;

        /// A copy of the last game that ended in `lane`, if any has.
        fn finished_game(&self, lane: usize) -> Result<Option<Game>>;

        /// Returns the bot's number for [`Gym::advice`], and any warning about it.
        fn add_teacher(&mut self, teacher: &Player) -> Result<(usize, Option<Error>)>;

        /// The action that a teacher would take in each lane. Asking changes nothing.
        fn advice(&mut self, teacher: usize) -> Result<Vec<i64>>;
    }

    struct ReleasedEnv {
        env: Box<dyn VecEnv>,
        numbered: Vec<Arc<Policy>>,
    }

    impl ReleasedEnv {
        /// A numbered policy cannot be asked outside a call, so its seat has `Player::Policy`
        /// again.
        fn released(&self, game: game::Game) -> Game {
            let is_numbered = |policy| self.numbered.iter().any(|own| Arc::ptr_eq(own, policy));
            let mut agents = Vec::new();
            for agent in game.setup().players() {
                let is_replaced = agent.as_policy().is_some_and(is_numbered);
                agents.push(if is_replaced {
                    Agent::ABSENT_POLICY
                } else {
                    agent.clone()
                });
            }
            Game::from_inner(game.with_players_unchecked(agents))
        }
    }

    impl Lanes for ReleasedEnv {
        fn spaces(&self) -> &Spaces {
            self.env.spaces()
        }

        fn reset(
            &mut self,
            seeds: &[Option<u64>],
            chosen: &[bool],
            frame: Frame,
            policies: Policies,
        ) -> Result<()> {
            self.reset_to(seeds, chosen, &[], frame, policies)
        }

        fn step(&mut self, actions: &[i64], frame: Frame, policies: Policies) -> Result<()> {
            asking(policies, || self.env.step(actions, frame))
        }

        fn signals(&self) -> &[Signal] {
            self.env.results()
        }

        fn last_observation(&self, lane: usize) -> &[f32] {
            self.env.final_observation(lane).0
        }

        fn show(&self, frame: Frame) -> Result<()> {
            self.env.write_observations(frame)
        }

        fn observe(&self, lane: usize, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
            self.env.observe(lane, seat)
        }

        fn game(&self, lane: usize) -> Result<Game> {
            Ok(self.released(self.env.game(lane)?))
        }

        fn store(&self) -> Json {
            self.env.snapshot()
        }

        fn restore(&mut self, stored: &Json) -> Result<()> {
            self.env.restore(stored)
        }

        fn masks(&self, masks: &mut [i8]) -> Result<()> {
            self.env.write_masks(masks)
        }

        fn sample(&self) -> Result<Vec<i64>> {
            self.env.sample_actions()
        }

        fn last_mask(&self, lane: usize) -> &[i8] {
            self.env.final_observation(lane).1
        }

        fn take_back(&mut self) -> Result<()> {
            self.env.roll_back()
        }
    }

    impl Gym for ReleasedEnv {
        fn reset_to(
            &mut self,
            seeds: &[Option<u64>],
            chosen: &[bool],
            starts: &[Start],
            frame: Frame,
            policies: Policies,
        ) -> Result<()> {
            let convert = |start: &Start| inner::Start {
                setup: start.setup,
                game: start.game.as_ref().map(|game| Arc::new(game.to_inner())),
            };
            let starts: Vec<inner::Start> = starts.iter().map(convert).collect();
            asking(policies, || self.env.reset(seeds, chosen, &starts, frame))
        }

        fn play(&mut self, moves: &[Move], frame: Frame, policies: Policies) -> Result<()> {
            asking(policies, || self.env.step_moves(moves, frame))
        }

        fn setups(&self) -> Vec<usize> {
            self.env.setups()
        }

        fn finished_game(&self, lane: usize) -> Result<Option<Game>> {
            Ok(self
                .env
                .finished_game(lane)?
                .map(|game| self.released(game)))
        }

        fn add_teacher(&mut self, teacher: &Player) -> Result<(usize, Option<Error>)> {
            self.env.add_teacher(&teacher.agent())
        }

        fn advice(&mut self, teacher: usize) -> Result<Vec<i64>> {
            self.env.advice(teacher)
        }
    }

    impl Layout {
        /// The layout that fits all of `setups`. Each comes with a name for it in errors.
        pub fn of<'a>(setups: impl IntoIterator<Item = (&'a str, &'a Setup)>) -> Result<Self> {
            let setups: Vec<_> = setups
                .into_iter()
                .map(|(name, setup)| (name, setup.inner()))
                .collect();
            common_layout(setups.iter().map(|(name, setup)| (*name, setup)))
        }
    }

    impl Spaces {
        /// What `seat` sees of a game under this ruleset, and its mask.
        pub fn observe(&self, game: &Game, seat: usize) -> Result<(Vec<f32>, Vec<i8>)> {
            game.inner.observation(self, seat)
        }

        /// The move that `action` stands for, and whether it had to give way to the first legal
        /// one.
        pub fn decode(&self, game: &Game, action: i64) -> Result<(Move, bool)> {
            self.read_action(game.position(), action, false)
        }

        /// The move of an action that must be legal.
        pub fn decode_legal(&self, game: &Game, action: i64) -> Result<Move> {
            Ok(self.read_action(game.position(), action, true)?.0)
        }

        /// For each legal move, the observation of its player right after it.
        pub fn successors(&self, game: &Game) -> Result<Vec<f32>> {
            game.inner.afterstates(self)
        }
    }

    impl Recording {
        /// Records the games that a batch of `seed` plays under these numbers.
        pub fn of(
            setups: &[Setup],
            layout: Option<Arc<Layout>>,
            seed: u64,
            numbers: Range<u64>,
            threads: Option<usize>,
        ) -> Result<Self> {
            let setups: Vec<game::Setup> = setups.iter().map(Setup::inner).collect();
            inner::record(&setups, None, layout, seed, numbers, threads)
        }
    }
}

#[doc(hidden)]
pub mod lab {
    use std::ops::Range;
    use std::path::{Path, PathBuf};

    use super::game::{Options, Player, Setup};
    use super::gym::{Policies, asking, numbered_policy};
    use super::output::Output;
    use crate::Result;
    use crate::internal::agent::Agent;
    use crate::internal::expert::ExpertStore;
    use crate::internal::expert::{Expert, Training};
    use crate::internal::lab::{self as inner, Experiment, OnOutcomes, Trainer};
    pub use crate::internal::lab::{
        Axis, Bin, Checkup, Comparison, Details, Difference, League, Measure, Outcome, Point,
        Progress, Rating, Report, SquareLine, Tally, TestResult as Grade, Tournament,
        TrainingReport as Trained, VarianceReduction as Steadying, Who, WorthBand,
    };
    use crate::internal::playout::Seating;
    pub use crate::internal::statistics::Rate;

    /// Which games to play, and how.
    #[derive(Clone, Copy, Debug)]
    pub struct Batch {
        pub seed: u64,
        pub first_game: u64,
        pub games: u64,
        /// One for each core, if not given.
        pub threads: Option<usize>,
        /// Moves the players one seat on for each game.
        pub rotate: bool,
        /// Listens to every event, which is slower.
        pub detail: bool,
    }

    impl Batch {
        pub fn new(seed: u64, games: u64) -> Self {
            Self {
                seed,
                first_game: 0,
                games,
                threads: None,
                rotate: false,
                detail: false,
            }
        }

        fn experiment(&self) -> Experiment {
            let Self {
                seed,
                first_game,
                games,
                threads,
                rotate,
                detail,
            } = *self;
            let seating = if rotate {
                Seating::Rotating
            } else {
                Seating::FIXED
            };
            Experiment::new(inner::Batch {
                seed,
                first_game,
                games,
                threads,
            })
            .with_seating(seating)
            .with_detail(detail)
        }

        /// In an evaluation, `rotate` draws the first player's seat for each game.
        fn evaluation(&self) -> Experiment {
            self.experiment().with_seating(if self.rotate {
                Seating::Drawn
            } else {
                Seating::FIXED
            })
        }

        pub fn numbers(&self) -> Result<Range<u64>> {
            self.experiment().batch.numbers()
        }

        /// The command that replays one of the batch's games.
        pub fn command(&self, setup: &Setup, game: u64) -> String {
            self.experiment().replay_command(&setup.inner(), game)
        }

        /// Plays the batch.
        pub fn report(&self, setup: &Setup) -> Result<Report> {
            Steadying::default().report(setup, self, &mut |_| Ok(()))
        }
    }

    impl Tally {
        pub fn report(&self, setup: &Setup, batch: &Batch) -> Report {
            Report::new(self, &setup.inner(), &batch.experiment())
        }
    }

    impl Steadying {
        pub fn report(self, setup: &Setup, batch: &Batch, each: OnOutcomes) -> Result<Report> {
            inner::simulate(
                &setup.inner(),
                &batch.experiment().with_variance_reduction(self),
                each,
            )
        }

        pub fn evaluate(self, setup: &Setup, batch: &Batch, each: OnOutcomes) -> Result<Report> {
            inner::simulate(
                &setup.inner(),
                &batch.evaluation().with_variance_reduction(self),
                each,
            )
        }

        pub fn compare(
            self,
            sides: [&Setup; 2],
            batch: &Batch,
            skill: Option<u64>,
            progress: Progress,
        ) -> Result<Comparison> {
            let [base, variant] = sides.map(Setup::inner);
            inner::compare(
                &base,
                &variant,
                &batch.experiment().with_variance_reduction(self),
                skill,
                progress,
            )
        }
    }

    pub fn simulate(setup: &Setup, batch: &Batch, each: OnOutcomes) -> Result<Tally> {
        inner::tally(&setup.inner(), &batch.experiment(), each)
    }

    /// Plays a batch in which the caller decides for each `Player::Policy`.
    pub fn evaluate(setup: &Setup, batch: &Batch, policies: Policies) -> Result<Tally> {
        let setup = setup
            .inner()
            .with_policies(|player| Agent::policy(numbered_policy(player)));
        let mut experiment = batch.evaluation().with_detail(false);
        experiment.batch.threads = batch.threads.or(Some(1));
        asking(policies, || {
            inner::tally(&setup, &experiment, &mut |_| Ok(()))
        })
    }

    pub fn compare(
        base: &Setup,
        variant: &Setup,
        batch: &Batch,
        skill: Option<u64>,
        progress: Progress,
    ) -> Result<Comparison> {
        Steadying::default().compare([base, variant], batch, skill, progress)
    }

    pub fn league(
        options: &Options,
        batch: &Batch,
        steadying: Steadying,
        progress: Progress,
    ) -> Result<League> {
        inner::league(
            &options.inner(),
            &batch.experiment().with_variance_reduction(steadying),
            progress,
        )
    }

    pub fn tournament(options: &Options, batch: &Batch, progress: Progress) -> Result<Tournament> {
        Ok(league(options, batch, Steadying::default(), progress)?.tournament)
    }

    pub fn check(setup: &Setup, seed: u64, games: Range<u64>) -> Result<Checkup> {
        inner::check(&setup.inner(), seed, games)
    }

    /// A grid of settings.
    pub struct Sweep {
        inner: inner::Sweep,
        setups: Vec<Setup>,
    }

    impl Sweep {
        pub fn new(options: &Options, axes: &[Axis]) -> Result<Self> {
            let inner = inner::Sweep::new(&options.inner(), axes)?;
            let setups = inner.setups().cloned().map(Setup::from_inner).collect();
            Ok(Self { inner, setups })
        }

        pub fn points(&self) -> u64 {
            self.inner.point_count()
        }

        pub fn setups(&self) -> impl Iterator<Item = &Setup> {
            self.setups.iter()
        }

        pub fn run(&self, batch: &Batch, progress: Progress) -> Result<Vec<Point>> {
            self.inner.run(&batch.experiment(), progress)
        }
    }

    /// An expert in training. What has been learnt is kept if the training fails or stops.
    pub struct Course {
        trainer: Trainer,
        setup: Setup,
    }

    impl Course {
        /// The options' players give only the number of seats.
        pub fn new(options: &Options, training: Training, against: Option<Player>) -> Result<Self> {
            let trainer = Trainer::new(
                &options.inner(),
                training,
                against.as_ref().map(Player::agent),
            )?;
            Ok(Self {
                setup: Setup::from_inner(trainer.setup().clone()),
                trainer,
            })
        }

        pub fn setup(&self) -> &Setup {
            &self.setup
        }

        pub fn expert(&self) -> &Expert {
            self.trainer.expert()
        }

        /// Trains the expert, and writes it to `output` if there is one, even after Ctrl-C.
        pub fn train_into(
            &mut self,
            output: Option<Output>,
            progress: &mut dyn FnMut(f64),
        ) -> Result<()> {
            let trained = self.trainer.train(progress);
            if let Some(output) = output
                && self.has_learnt(&trained)
            {
                self.trainer.write(output)?;
            }
            trained
        }

        /// Whether a training that ended with `trained` has left anything worth keeping.
        pub fn has_learnt(&self, trained: &Result<()>) -> bool {
            self.trainer.has_learnt(trained)
        }

        /// The file in which the user's store keeps `expert` for this setup.
        pub fn cache_file(&self) -> Result<PathBuf> {
            Ok(ExpertStore::open(&self.trainer.setup().rulebook)?
                .file()
                .into())
        }

        /// Makes this the expert that `expert` stands for, unless the stored one has learnt from
        /// more games. Returns whether it did.
        pub fn cache(&self) -> Result<bool> {
            Ok(self.trainer.keep_in_store()?.is_in_store)
        }

        /// Plays the expert against `buyer`, `shrewd` and its opponent in training.
        pub fn test(&self, file: Option<&Path>) -> Result<Trained> {
            self.trainer.test(file)
        }
    }
}
