//! The engine by itself: no Lua, no dice of its own, no history.

use std::sync::Arc;

use super::*;
use crate::internal::edition::Edition;
use crate::internal::nouns::{Euro, Id, RuleId, Seat, Square};

fn ruleset(players: usize, settings: &str) -> Ruleset {
    let settings = Vec::from_iter(
        settings
            .split_whitespace()
            .map(|setting| setting.parse().unwrap()),
    );
    Ruleset::new(Edition::load("investor", &settings).unwrap(), players, None).unwrap()
}

fn play<H: HouseRules>(house: &H, moves: &str) -> (Position, EventLog) {
    let mut events = EventLog::default();
    let mut state = State::new(house, &mut events).unwrap();
    for text in moves.split(", ") {
        state
            .play(
                house,
                state.position.parse(house.ruleset(), text).unwrap(),
                &mut events,
            )
            .unwrap();
        state.position.verify(house.ruleset()).unwrap();
    }
    (state.position, events)
}

fn plain(settings: &str, moves: &str) -> Position {
    play(
        &Plain(Arc::new(ruleset(
            2,
            &format!("rulings.turn_order=seats {settings}"),
        ))),
        moves,
    )
    .0
}

fn cash(position: &Position) -> [i64; 2] {
    [0, 1].map(|seat| position.cash(Seat::at(seat)).0)
}

#[test]
fn each_square_does_what_the_sheet_says() {
    for (rule, settings, moves, expected) in [
        ("S4", "", "roll 1 1, buy", [900, 1000]),
        ("S4, declined", "", "roll 1 1, pass", [1000, 1000]),
        ("S5", "dice.big=20", "roll 1 1, buy, roll 13 1", [950, 950]),
        ("S6", "", "roll 2 1, card party", [950, 1050]),
        ("S6, R7", "", "roll 2 1, card taxi, buy", [700, 1000]),
        ("S7", "", "roll 4 1", [900, 1000]),
        ("S8", "", "roll 6 1", [1100, 1000]),
        ("S8, R3", "rulings.start_pays=own", "roll 6 1", [1000, 1000]),
        ("S9", "", "roll 1 3, pass", [1050, 1000]),
        (
            "S10",
            "start_cash=100",
            "roll 1 1, buy, roll 6 1, roll 3 1",
            [0, 200],
        ),
        (
            "R18",
            "dice.big=20",
            "roll 1 1, buy, roll 6 1, roll 5 1, roll 6 1, roll 19 5, invest",
            [950, 1200],
        ),
    ] {
        assert_eq!(cash(&plain(settings, moves)), expected, "{rule}");
    }
}

#[test]
fn a_late_prize_comes_too_late_to_save_a_debtor() {
    assert_eq!(plain("start_cash=50", "roll 4 3").ending(), None);
    let late = plain("start_cash=50 rulings.eurobank_first=false", "roll 4 3");
    assert_eq!(
        (late.ending(), Vec::from_iter(late.winners().iter())),
        (Some(Ending::LastStanding), vec![Seat::at(1)])
    );
}

#[test]
fn the_highest_tie_is_rolled_off_first() {
    let (position, _) = play(
        &Plain(Arc::new(ruleset(4, ""))),
        "roll 2, roll 5, roll 2, roll 5, roll 1, roll 6, roll 4, roll 3",
    );
    assert_eq!(position.order(), [3, 1, 0, 2].map(Seat::at));
}

#[test]
fn the_track_is_a_loop_both_ways() {
    let ahead = |steps| ruleset(2, "").ahead(Square::at(23), steps).index();
    assert_eq!(
        [0, 1, 255, 256, 1000, -1, -1000].map(ahead),
        [23, 0, 14, 15, 15, 22, 7]
    );
}

/// One rule that doubles each toll, and answers one hook with a veto or with effects.
struct Scripted(Ruleset, Hook, bool, Vec<Effect>);

impl Scripted {
    fn new(hook: Hook, lets: bool, effects: &[Effect]) -> Self {
        let mut ruleset = ruleset(2, "rulings.turn_order=seats");
        [hook, Hook::Toll]
            .into_iter()
            .for_each(|hook| ruleset.define(RuleId::at(0), hook));
        Self(ruleset, hook, lets, effects.into())
    }
}

impl HouseRules for Scripted {
    type Storage = RuleStorage;
    const ANY: bool = true;

    fn ruleset(&self) -> &Ruleset {
        &self.0
    }

    fn adjust(
        &self,
        _: RuleId,
        _: Modifier,
        toll: i64,
        _: StateView,
        _is_heard: bool,
        _: impl Accept,
    ) -> crate::Result<i64> {
        Ok(2 * toll)
    }

    fn react(
        &self,
        _: RuleId,
        reaction: Reaction,
        _: &Position,
        _: &mut [i64],
        _is_heard: bool,
    ) -> crate::Result<Reacted> {
        assert_eq!(reaction.hook(), self.1);
        Ok(Reacted {
            vetoes: !self.2,
            has_output: true,
        })
    }

    fn hand_over(&self, _: RuleId, _: Reaction, accept: impl Accept) -> crate::Result<()> {
        accept(&mut Outbox {
            effects: self.3.clone(),
            said: Vec::new(),
        })
        .map_err(crate::Error::usage)
    }
}

#[test]
fn a_turn_goes_on_after_a_hook_unless_it_is_vetoed() {
    let gift = [Effect::Collect(Seat::at(1), Euro(7))];
    for (hook, lets, expected) in [
        (Hook::OnRoll, true, [850, 1007]),
        (Hook::OnRoll, false, [1000, 1007]),
        (Hook::OnLand, false, [1050, 1007]),
        (Hook::OnPass, false, [850, 1021]),
        (Hook::OnTurnEnd, false, [850, 1007]),
        (Hook::OnTurn, false, [850, 1014]),
    ] {
        assert_eq!(
            cash(&play(&Scripted::new(hook, lets, &gift), "roll 4 3").0),
            expected,
            "{hook:?}"
        );
    }
}

#[test]
fn a_landing_lapses_when_the_pawn_is_moved_on_and_the_ninth_does_nothing() {
    let (position, events) = play(
        &Scripted::new(Hook::OnLand, true, &[Effect::Move(Seat::at(0), 6)]),
        "roll 4 1",
    );
    assert_eq!(
        events
            .iter()
            .filter(|event| matches!(event, Event::Moved { .. }))
            .count(),
        9
    );
    assert_eq!(cash(&position), [1000, 1000]);
}
