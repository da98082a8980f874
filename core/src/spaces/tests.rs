//! Actions, observations and layouts.

use super::{Layout, LayoutSource, Spaces};
use crate::internal::edition::Edition;
use crate::internal::engine::{Move, NoEvents, Ruleset, State};
use crate::internal::lua::{FromLuaRules, LuaRules, Script, ScriptKind, Vm};

fn rules(edition: &str, players: usize, names: &[&str]) -> LuaRules {
    let scripts = names
        .iter()
        .map(|name| Script::find(ScriptKind::Rule, name).unwrap())
        .collect();
    let edition = Edition::load(edition, &["rulings.turn_order=seats".parse().unwrap()]).unwrap();
    LuaRules::new(edition, players, None, scripts, &[]).unwrap()
}

fn layout_of(all: &[&Ruleset]) -> Layout {
    let described: Vec<_> = all
        .iter()
        .map(|&ruleset| LayoutSource {
            name: "a setup",
            ruleset,
            checksums: vec![0; ruleset.rules.len()],
        })
        .collect();
    Layout::of_rulesets(&described).unwrap()
}

#[test]
fn the_sheets_actions_come_before_the_house_rules() {
    let spaces = Spaces::new(&rules("standard", 2, &["auction"]).ruleset);
    assert_eq!(
        spaces.action_names[..4],
        ["pass", "buy", "invest", "sell kiosk"]
    );
    for (action, name) in spaces.action_names.iter().enumerate() {
        let play = spaces.move_of(action as i64).unwrap().unwrap();
        assert_eq!(&spaces.ruleset.spell(play), name);
        assert_eq!(spaces.action_of(play), action);
    }
    assert!(spaces.move_of(-1).is_err());
    assert!(spaces.move_of(spaces.action_names.len() as i64).is_err());
}

#[test]
fn only_the_decider_has_legal_actions_and_a_stake() {
    let rules = rules("standard", 2, &[]);
    let house = Vm::open(&rules).unwrap();
    let mut state = State::new(&house, &mut NoEvents).unwrap();
    state
        .play(&house, Move::Throw(1, 1), &mut NoEvents)
        .unwrap();

    let spaces = Spaces::new(&rules.ruleset);
    let stake = spaces
        .observation_names
        .iter()
        .position(|name| name == "stake.object.kiosk")
        .unwrap();
    let (observation, mask) = spaces.observation(&house, &state, 0).unwrap();
    assert_eq!((observation[stake], &mask[..3]), (1.0, &[1, 1, 0][..]));
    let (observation, mask) = spaces.observation(&house, &state, 1).unwrap();
    assert_eq!((observation[stake], mask.contains(&1)), (0.0, false));
}

#[test]
fn a_layout_does_not_depend_on_the_order_of_its_setups() {
    let auction = &rules("standard", 2, &["auction"]).ruleset;
    let loan = &rules("investor", 3, &["loan"]).ruleset;
    let layout = layout_of(&[auction, loan]);
    assert_eq!(layout, layout_of(&[loan, auction]));
    assert_eq!(Layout::from_json(&layout.to_json()).unwrap(), layout);
    for name in ["rule.auction", "rule.loan", "level.kiosk", "opponent2.cash"] {
        assert!(
            layout.observation_names.contains(&name.to_owned()),
            "{name}"
        );
    }
}

#[test]
fn an_entry_means_the_same_in_every_setup_of_a_layout() {
    let all = [
        rules("standard", 2, &["auction"]),
        rules("standard", 3, &["loan"]),
    ];
    let layout = layout_of(&[&all[0].ruleset, &all[1].ruleset]);
    let entries = all.map(|rules| {
        let house = Vm::open(&rules).unwrap();
        let state = State::new(&house, &mut NoEvents).unwrap();
        let spaces = Spaces::within(Some(&layout), &rules.ruleset).unwrap();
        let (observation, _) = spaces.observation(&house, &state, 0).unwrap();
        ["cash", "rule.auction", "opponent2.seated"].map(|name| {
            observation[layout
                .observation_names
                .iter()
                .position(|own| own == name)
                .unwrap()]
        })
    });
    assert_eq!(entries, [[1.0, 1.0, 0.0], [1.0, 0.0, 1.0]]);
}

#[test]
fn a_layout_refuses_a_setup_that_it_has_no_room_for() {
    let layout = layout_of(&[&rules("standard", 2, &[]).ruleset]);
    for (misfit, why) in [
        (rules("standard", 3, &[]), "up to 2 players"),
        (rules("standard", 2, &["loan"]), "no rule loan"),
    ] {
        let error = Spaces::within(Some(&layout), &misfit.ruleset)
            .err()
            .unwrap();
        assert!(error.to_string().contains(why), "{error}");
    }
}
