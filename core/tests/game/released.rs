//! The Rust names that have been released. `compat.rs` keeps them working. The list is closed: take
//! none away, and add none.
#![allow(unused_imports)]

use europoly_core::edition::{
    Card, CardEffect, Colour, Deck, Destination, Edition, Level, Name, Object, Rulings,
};
use europoly_core::edition::{SHIPPED_EDITIONS, Setting, Tile, TileKind};
use europoly_core::engine::{
    Cause, Choice, Debt, Die, Ending, Event, Move, Offer, Position, Question, Refusal, Rule,
};
use europoly_core::engine::{Ruleset, Scope, Step, Variable};
use europoly_core::game::PolicyLoader;
use europoly_core::game::{Adviser, Game, Options, Player, Prospect, Setup, fresh_seed};
use europoly_core::gym::{Autoreset, BOUND, Config, Frame, Lanes, Policies, Signal, Spaces};
use europoly_core::gym::{Gym, Layout, Plan, Policy, Recording, Start, Table};
use europoly_core::gym::{evaluate, open_lanes, returns};
use europoly_core::interrupt::{Watcher, interrupted, poll, receive, watching};
use europoly_core::lab::{
    Axis, Batch, Bin, Checkup, Comparison, Details, Difference, Outcome, Point, Progress, Rate,
};
use europoly_core::lab::{League, Rating, league};
use europoly_core::lab::{
    Report, SquareLine, Sweep, Tally, Tournament, WorthBand, check, compare, simulate, tournament,
};
use europoly_core::lua::{
    ANNOTATIONS, Console, Kind, Rulebook, SHIPPED_BOTS, SHIPPED_RULES, Script,
};
use europoly_core::nouns::{
    CardId, ChoiceId, DeckId, DieId, Euro, Id, ObjectId, OptionId, Party, RuleId, Seat, Set,
};
use europoly_core::nouns::{Square, numbered};
use europoly_core::output::Output;
use europoly_core::suggest::{nearest, unknown};
use europoly_core::text::{lines, printable, tidy};
use europoly_core::{Course, Error, Expert, Fault, Result, Training};

#[test]
fn a_name_that_has_moved_still_works() {
    let mut game = Game::new(
        Setup::new(&Options::new(vec![Player::Buyer; 2])).unwrap(),
        1,
        0,
    )
    .unwrap();
    game.roll_on(&mut Vec::new()).unwrap();
    let mut shown = 0;
    game.recount(|_, _| shown += 1).unwrap();
    assert_eq!(
        (game.age(), shown),
        (game.history_len(), game.history_len() + 1)
    );
    assert_eq!(
        game.position().moves(game.ruleset()),
        [Move::Pass, Move::Buy]
    );
    assert_eq!(
        unknown("bot", "byer", ["buyer"]),
        "unknown bot `byer`; did you mean `buyer`?"
    );
}
