use std::collections::BTreeSet;
use std::sync::Arc;

use super::api::members::Shape;
use super::load::declare::{CHOICE_KEYS, DIE_KEYS, rule_keys};
use super::*;
use crate::edition::Edition;
use crate::engine::{Hook, Scope};
use crate::words::Word;
use crate::{Fault, Result};

fn load(source: &str) -> Result<Arc<Rulebook>> {
    let script =
        Script::compile(ScriptText { origin: "my/rule.lua".into(), name: "rule".into(), source: source.into() })?;
    Rulebook::new(Edition::load("standard", &[])?, 3, None, vec![script], &[])
}

#[test]
fn what_a_rule_declares_is_in_the_ruleset_in_the_order_of_its_names() {
    let source = "return { about = 'Mine.', params = { share = 0.5 }, player_vars = { owed = 5, insured = true },
        choices = { whom = { options = 'players', on_answer = print }, bid = { options = { 1, 2 }, on_answer = print } },
        dice = { luck = { sides = 3, on_result = print } }, on_land = function() end }";
    let ruleset = &load(source).unwrap().ruleset;
    assert_eq!((&*ruleset.rules[0].about, &ruleset.rules[0].params["share"]), ("Mine.", &0.5.into()));
    let variables = ruleset.variables_of(Scope::Player).map(|it| (&*it.name, it.boolean, it.first, it.slot));
    assert_eq!(Vec::from_iter(variables), [("rule.insured", true, 1, 0), ("rule.owed", false, 5, 3)]);
    assert_eq!(Vec::from_iter(ruleset.choices.iter().map(|it| it.options.join(" "))), ["1 2", "pass red blue green"]);
    assert_eq!(ruleset.dice[0].sides, 3);
    assert_eq!(Vec::from_iter(Hook::ALL.iter().filter(|&&hook| !ruleset.defining(hook).is_empty())), [&Hook::OnLand]);
}

#[test]
fn a_script_that_cannot_load_names_its_line_and_its_cause() {
    for (source, cause) in [
        ("\nlocal = 1", "Expected"),
        ("\ngoto done", "no `goto`"),
        ("\nerror('mine')", "mine"),
        ("\nwhile true do end", "endless loop"),
        ("\nreturn 5", "must return a table"),
        ("return {\non_lnad = print }", "did you mean `on_land`?"),
        ("return {\nfee = 5 }", "`fee` must be a function, not 5"),
        ("return {\nvars = { pot = 0.5 } }", "a whole number or a boolean"),
        ("return { choices = {\nundo = {} } }", "already a step, a move or a command"),
        ("return { choices = {\npick = { options = { 'a' } } } }", "`on_answer` is missing from pick"),
        ("return {\ndecide = print }", "this is a bot"),
        ("local n = 0 return { on_turn = function()\nn += 1 end }", "in on_turn: `n` is made when the script loads"),
    ] {
        let Err(error) = load(source) else { panic!("{source} loads") };
        assert_eq!(error.at().map(|at| (&*at.source, at.line)), Some(("my/rule.lua", Some(2))), "{error}");
        assert!(error.fault() == Fault::Script && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn code_that_stops_short_is_told_from_code_that_is_wrong() {
    assert_eq!(["if true then", "1 +", "1 + 1", "if then"].map(Console::is_unfinished), [true, true, false, false]);
}

/// The fields and methods that the annotations give a class.
fn annotated(class: &str) -> BTreeSet<&'static str> {
    let after = ANNOTATIONS.split_once(&format!("---@class europoly.{class}\n")).expect(class).1;
    let members = after.split("---@class").next().unwrap().lines();
    let named =
        members.filter_map(|line| line.strip_prefix("---@field ").or(line.strip_prefix(&format!("function {class}:"))));
    named.map(|rest| rest.split([' ', '?', '(']).next().unwrap()).collect()
}

#[test]
fn the_annotations_describe_exactly_the_api() {
    for shape in Shape::ALL {
        let class = shape.word()[..1].to_uppercase() + &shape.word()[1..];
        assert_eq!(annotated(&class), shape.members().into_iter().flatten().collect(), "{class}");
    }
    assert_eq!(annotated("Rule"), rule_keys().into_iter().chain(["format", "about"]).collect());
    assert_eq!(annotated("Choice"), CHOICE_KEYS.into());
    assert_eq!(annotated("Die"), DIE_KEYS.into());
}

#[test]
fn every_script_in_the_folders_is_shipped() {
    for (folder, shipped) in [("rules", SHIPPED_RULES), ("bots", SHIPPED_BOTS)] {
        let files = std::fs::read_dir(format!("../scripts/{folder}")).unwrap();
        let files: BTreeSet<_> = files.map(|file| file.unwrap().file_name().into_string().unwrap()).collect();
        assert_eq!(files, shipped.iter().map(|(name, _)| format!("{name}.lua")).collect());
    }
}
