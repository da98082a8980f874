//! Variables that are tables, and the mistakes that can be made with tables, decks, arguments and
//! words.

use super::tests::load;
use super::{FromLuaRules, Vm};
use crate::Result;
use crate::internal::chance::Run;
use crate::internal::engine::{Event, EventLog, HouseRules};

const VARIABLES: &str =
    "vars = { price = { oil = 100, gold = 50 }, last = { 3, 1, 2 }, grid = { { 1, 2 }, { 3, 4 } },
    who = 'player', pair = { 'object', 'object' }, debt = { per_player = { due = false } } }";

/// What `body` prints, as the `on_setup` of a rule with [`VARIABLES`].
fn printed(body: &str) -> Result<String> {
    let source = format!(
        "return {{ {VARIABLES}, on_setup = function(game) local v, red = game.vars, game.players[1] {body} end }}"
    );
    let vm = Vm::open(&load(&source)?)?;
    let mut log = EventLog::default();
    let mut run = Run::new(&vm, 1, 0, &mut log)?;
    while run.position().order().is_empty() {
        let roll = run
            .streams
            .clone()
            .draw(vm.ruleset(), run.position())
            .unwrap();
        run.play(&vm, roll, &mut log)?;
    }
    let said = log.iter().filter_map(|event| match event {
        Event::Said { text, .. } => Some(log.text(text).english(&vm.ruleset().edition)),
        _ => None,
    });
    Ok(Vec::from_iter(said).join("; "))
}

#[test]
fn a_table_in_vars_is_read_written_and_looped_over_as_a_lua_table() {
    for (body, expected) in [
        (
            "v.price.oil += 5 v.grid[2][1] = 9 print(v.price.oil, v.grid[2][1], #v.last, v.last[4])",
            "105 9 3 nil",
        ),
        (
            "for key, value in pairs(v.price) do print(key, value) end",
            "gold 50; oil 100",
        ),
        (
            "for index, value in ipairs(v.last) do print(index, value) end",
            "1 3; 2 1; 3 2",
        ),
        (
            "for index, row in v.grid do print(index, row[2]) end",
            "1 2; 2 4",
        ),
        ("print(next(v.price))", "gold 50"),
        (
            "v.pair[2] = game.objects[1] print(table.find(v.pair, game.objects[1]), select('#', table.unpack(v.pair)))",
            "2 2",
        ),
        (
            "table.move({ 7, 8 }, 1, 2, 2, v.last) print(table.concat(v.last), table.maxn(v.last))",
            "378 3",
        ),
        ("game:say({ en = '{all}', all = v.last })", "3, 1 and 2"),
        (
            "print((pcall(function() v.grid[1] = v.last end)), (pcall(table.clear, v.last)))",
            "false false",
        ),
        (
            "print(table.concat(v.last, '-'), table.find(v.last, 2), math.max(table.unpack(v.last)))",
            "3-1-2 3 3",
        ),
        ("table.sort(v.last) print(table.unpack(v.last))", "1 2 3"),
        (
            "table.sort(v.grid, function(a, b) return a[1] > b[1] end) print(v.grid[1][1], v.grid[2][1])",
            "3 1",
        ),
        (
            "table.move(v.last, 1, 2, 2) print(table.unpack(v.last))",
            "3 3 1",
        ),
        (
            "local old = table.clone(v.price) v.price = { oil = 1, gold = 2 } print(old.oil, v.price.oil)",
            "100 1",
        ),
        (
            "v.grid = { v.grid[2], v.grid[1] } print(v.grid[1][2], v.grid[2][2])",
            "4 2",
        ),
        (
            "print(v.who) v.who = red print(v.who == red) v.who = nil print(v.who)",
            "nil; true; nil",
        ),
        (
            "v.pair[2] = game.objects[2] print(v.pair[1], v.pair[2].id)",
            "nil airport",
        ),
        (
            "v.debt.blue.due = true for player, debt in v.debt do print(player.index, debt.due) end",
            "1 false; 2 true; 3 false",
        ),
        (
            "game:say({ en = '{all}, {none}', all = { red, 5, { en = 'x{n}', n = 1 } }, none = {} })",
            "red, 5 and x1, nothing",
        ),
    ] {
        assert_eq!(printed(body).unwrap(), expected, "{body}");
    }
}

#[test]
fn a_wrong_use_of_a_table_names_its_cause() {
    for (body, cause) in [
        (
            "v.price.oyl = 1",
            "unknown key of `price` `oyl`; did you mean `oil`?",
        ),
        (
            "v.last[4] = 1",
            "is from 1 to 3, not 4; its length is fixed",
        ),
        (
            "table.insert(v.last, 1)",
            "a list in vars has a fixed length",
        ),
        ("v.price = 5", "price must be a table with the same keys"),
        (
            "v.price = { oil = 1 }",
            "price.gold must be a whole number, not nil",
        ),
        ("v.last = { 1, 2, 3, 4 }", "its length is fixed"),
        ("v.grid[1][2] = 0.5", "grid[1][2] must be a whole number"),
        ("v.who = 1", "who must be a player or nil"),
        ("v.pair[1] = red", "pair[1] must be an object or nil"),
        ("red:discard('ace')", "unknown card that can be held `ace`"),
    ] {
        let message = printed(body).unwrap_err().to_string();
        assert!(message.contains(cause), "{body}: {message}");
    }
}

#[test]
fn a_wrong_declaration_names_its_cause() {
    let action =
        |args: &str| format!("actions = {{ go = {{ on_use = print, args = {{ {args} }} }} }}");
    let choice = |more: &str| {
        format!("choices = {{ pick = {{ on_answer = print, options = {{ 'a', 'b' }}, {more} }} }}")
    };
    let to = "{ name = 'to', options = 'players' }";
    for (entries, cause) in [
        ("vars = { x = {} }".into(), "`x` cannot grow"),
        (
            "vars = { x = 'seat' }".into(),
            "\"player\", \"object\" or a table",
        ),
        ("vars = { x = { 1, a = 2 } }".into(), "must be a plain list"),
        (
            "vars = { x = { { { { { 0 } } } } } }".into(),
            "may have 4 tables within one another",
        ),
        (
            "vars = { x = table.create(257, 0) }".into(),
            "more than 256 values",
        ),
        (
            "vars = { x = { per_player = { per_player = 0 } } }".into(),
            "use it in `player_vars`",
        ),
        ("decks = { d = {} }".into(), "1 to 16 kinds of card"),
        ("decks = { d = { a = 16 } }".into(), "from 1 to 15"),
        (
            "decks = { chance = { a = 1 } }".into(),
            "already a deck of the edition",
        ),
        (
            "decks = { d = { a = 1 }, e = { a = 1 } }".into(),
            "another of the rule's cards",
        ),
        (
            "params = { p = { default = 1 } }".into(),
            "`about` is missing",
        ),
        (
            "vars = { pot = 0 }, words = { pott = 'x' }".into(),
            "did you mean `pot`?",
        ),
        (action(""), "1 to 6 arguments, not 0"),
        (action("'to'"), "an argument is a table"),
        (
            action("{ options = 'players' }"),
            "argument 1 needs a `name`",
        ),
        (action(&format!("{to}, {to}")), "`to` is there twice"),
        (
            action("{ name = 'n' }"),
            "exactly one of `options`, `range` and `set`",
        ),
        (
            action("{ name = 'n', range = { min = 0, max = 10000 } }"),
            "at most 10000 numbers",
        ),
        (
            action("{ name = 'n', set = 'players' }"),
            "`set` must be \"objects\"",
        ),
        (
            action("{ name = 'n', set = 'objects', owner = 'to' }"),
            "the name of an earlier argument",
        ),
        (
            action("{ name = 'n', options = 'cards' }"),
            "and it has none",
        ),
        (
            action("{ name = 'n', options = 'objects', prompt = '{sum}?' }"),
            "unknown blank `sum`",
        ),
        (choice("labels = { c = 'x' }"), "unknown option `c`"),
        (choice("log = { a = '{plyer}' }"), "did you mean `player`?"),
    ] {
        let message = load(&format!("return {{ {entries} }}"))
            .err()
            .expect(&entries)
            .to_string();
        assert!(
            message.starts_with("my/rule.lua:1: ") && message.contains(cause),
            "{entries}: {message}"
        );
    }
}
