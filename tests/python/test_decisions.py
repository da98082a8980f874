"""Actions, numbers, sealed answers and secrets, at every door."""

import pickle
import random

import europoly
import europoly.openspiel
import europoly.pettingzoo
import gymnasium
import numpy as np
import pyspiel
import pytest
from conftest import SEATS, finish, run, states, write
from terminal import Terminal

NEW = ["sealed", "houses", "deal", "jail", "teams", "goals"]
PAIR = 'lua red:take(game:object("kiosk")) red:take(game:object("airport"))\nroll 6 1\nroll 6 1\n'
TABLE = "--manual --players human,human --set rulings.turn_order=seats"
# Plays by all that it is shown, so that any leak changes its move.
NOSY = """return { decide = function(game, me, step)
  local sum = 0
  for _, player in ipairs(game.players) do sum += player.secrets.goal or 0 end
  return step.moves[sum % #step.moves + 1]
end }"""


def manual(*moves, players=2, **setup):
    game = europoly.Game(players, seed=1, manual=True, settings=SEATS, **setup)
    for move in moves:
        game.play(move)
    return game


def seen_by(game, seat):
    seen = [game.state(seat), game.log(seat), game.state(), game.log(), game.board(), game.pending]
    seen += [part.tolist() for part in game.observe(seat)]
    if game.pending.seat == seat and game.pending.probabilities is None:
        seen += [game.advice(bot) for bot in ("random", "buyer", "shrewd", "search:8", "nosy.lua")] + [game.hint(4)]
    return seen


@pytest.mark.parametrize("seed", range(6))
def test_games_that_differ_in_anothers_secret_look_the_same_and_get_the_same_moves(seed):
    write("nosy.lua", NOSY)
    chance, setup = random.Random(seed), {"players": 3, "rules": ["goals", "sealed", "houses"], "rounds": 8}
    one, other = (manual("roll 1", f"roll {goal}", "roll 2", **setup) for goal in chance.sample(range(1, 5), 2))
    assert one.state(1) != other.state(1)
    assert one.log(1) != other.log(1)
    compared = 0
    while one.pending and not any(game.state()["players"][1]["secrets"]["goal"] for game in (one, other)):
        assert seen_by(one, 0) == seen_by(other, 0)
        compared += 1
        move = chance.choice(one.pending.moves)
        one.play(move), other.play(move)
    assert compared > 10


@pytest.mark.parametrize("bid", [5, 400, 1000])
def test_a_sealed_answer_changes_nothing_for_the_next_bidder(bid):
    write("nosy.lua", NOSY)
    setup = {"rules": ["goals", "sealed"], "rounds": 8}
    one, other = (manual("roll 1", "roll 2", "roll 3 1", "pass", f"tender {it}", **setup) for it in (0, bid))
    assert seen_by(one, 1) == seen_by(other, 1)
    opened = {"kind": "answer", "player": "red", "choice": "tender", "option": str(bid)}
    assert any(opened.items() <= event.items() for event in other.play("tender 0"))


def test_openspiel_players_recall_their_own_bids_and_no_others():
    game = pyspiel.load_game("europoly", {"rules": "sealed", "settings": "rulings.turn_order:seats"})
    assert game.get_type().information == pyspiel.GameType.Information.IMPERFECT_INFORMATION
    state = game.new_initial_state()
    state.apply_action(state.string_to_action("roll 3 1"))
    state.apply_action(0)
    low, high = (state.child(action) for action in state.legal_actions()[:2])
    assert low.information_state_string(0) != high.information_state_string(0)
    for view in "information_state_string", "observation_string", "information_state_tensor", "observation_tensor":
        assert getattr(low, view)(1) == getattr(high, view)(1)


def test_the_table_is_shown_only_what_its_people_may_know():
    typed = "roll 3\nroll 2\nroll 3 1\npass\n125\nlog\nboard\nstate\n"
    shared = run(f"{TABLE} --rule goals --rule sealed --seed 1", typed).stdout
    others = typed.replace("roll 3\nroll 2", "roll 1\nroll 4").replace("125", "900")
    assert shared == run(f"{TABLE} --rule goals --rule sealed --seed 1", others).stdout
    own = run(f"{TABLE} --rule goals", "roll 3\nroll 2\nsecret\n").stdout
    assert "For Red alone:\n  quarter 3\n  Your goal: 2 objects from Disco to Theatre." in own
    alone = run("--manual --players human,buyer --set rulings.turn_order=seats --rule goals", "roll 3\nroll 2\n").stdout
    assert "Red draws a secret: quarter 3.\nBlue draws a secret (quarter).\n" in alone
    assert alone.count("Your goal") == 1


def test_any_number_is_an_answer_and_sixteen_are_listed():
    game = manual("roll 3 1", "pass", rules=["sealed"])
    step = game.pending
    assert step.range == range(0, 1001, 5)
    assert (len(step.moves), step.moves[0], step.moves[1], step.moves[-1]) == (
        16,
        "tender 0",
        "tender 65",
        "tender 1000",
    )
    with pytest.raises(ValueError, match="tender 0 … tender 1000, in steps of 5"):
        game.play("tender 123")
    game.play("tender 125")
    game.save("a.json")
    for again in europoly.Game.load("a.json"), pickle.loads(pickle.dumps(game)):
        again.play("tender #2")
        assert again.state()["players"][0]["cash"] == 875


def test_a_throw_passes_the_actions_by():
    built, thrown, undone = states(f"{TABLE} --rule houses", PAIR + "build kiosk\nstate\n6 1\nstate\nundo\nstate\n")
    assert built["pending"]["moves"] == ["pass", "build airport"]
    assert built == undone
    assert (thrown["players"][0]["square"], thrown["pending"]["player"]) == (12, "blue")


def test_actions_run_out_after_twenty_uses():
    write("tap.lua", 'return { actions = { tap = { options = { "it" }, on_use = function(_, p) p:collect(1) end } } }')
    game = manual(*["tap it"] * 20, rules=["tap.lua"])
    assert (game.pending.kind, game.state()["players"][0]["cash"]) == ("dice", 1020)


def test_the_board_and_help_show_what_is_in_force():
    shown = run(f"{TABLE} --rule houses", PAIR + "build airport\nboard\nhelp airport\n").stdout
    assert "│500/400 " in shown
    assert "│[R]^ " in shown
    assert "price 500, fee 400, ^" in shown
    assert "houses (" not in shown


def test_a_question_comes_after_the_name_of_its_round():
    rule = 'return { choices = { nod = { options = { "a", "b" }, on_answer = function() end } }, '
    write("nod.lua", rule + 'on_round = function(game) game.players[1]:ask("nod") end }')
    assert "Round 2\nRed: Your choice?" in run(f"{TABLE} --rule nod.lua", "a\n6 1\n6 1\n").stdout


def test_a_choice_keeps_a_name_that_became_a_command():
    rule = 'return { choices = { secret = { options = { "a", "b" }, on_answer = function(_, p) p:collect(7) end } }, '
    write("old.lua", rule + 'on_setup = function(game) game.players[1]:ask("secret") end }')
    assert states(f"{TABLE} --rule old.lua", "secret b\nstate\n")[0]["players"][0]["cash"] == 1007


def test_a_bankrupt_partner_waits_for_the_teams_reward():
    env, carried = europoly.pettingzoo.env(players=4, rules=["teams"]), 0
    for seed in range(12):
        env.reset(seed=seed)
        rewards = {}
        for agent in env.agent_iter():
            seen, reward, terminated, truncated, _ = env.last()
            rewards[agent] = rewards.get(agent, 0) + reward
            env.step(None if terminated or truncated else int(np.flatnonzero(seen["action_mask"])[-1]))
        state = env.unwrapped.game.state()
        if state["winners"]:
            won = [player["colour"] in state["winners"] for player in state["players"]]
            assert won in ([True, True, False, False], [False, False, True, True])
            assert [rewards[f"player_{seat}"] for seat in range(4)] == pytest.approx([(2 * it - 1) / 3 for it in won])
            carried += any(it and player["bankrupt"] for it, player in zip(won, state["players"], strict=True))
    assert carried


@pytest.mark.parametrize("rule", NEW)
def test_each_rule_works_at_every_door(rule):
    setup = {"rules": [rule], "rounds": 12}
    game = europoly.Game(4, seed=2, **setup)
    end = finish(game, "search:2")
    game.undo()
    assert finish(pickle.loads(pickle.dumps(game)), "search:2") == end
    assert europoly.simulate(players=4, games=20, seed=1, **setup)["games"] == 20
    assert states(f"--players 4 --rule {rule} --rounds 12 --lang bg", "auto\nstate\n")[0]["ending"]
    envs = gymnasium.make_vec("europoly:Europoly-v0", num_envs=3, players=4, strict=True, **setup)
    _, info = envs.reset(seed=1)
    for _ in range(40):
        *_, info = envs.step(envs.action_space.sample(tuple(info["action_mask"])))
    actions = info["action_mask"].argmax(axis=1)
    assert (pickle.loads(pickle.dumps(envs)).step(actions)[0] == envs.step(actions)[0]).all()
    spiel = pyspiel.load_game("europoly", {"players": 4, "rules": rule, "rounds": 2})
    pyspiel.random_sim_test(spiel, num_sims=1, serialize=False, verbose=False)


def test_what_is_open_to_another_gives_no_secret_away():
    action = "use = { options = { 1, 2 }, when = function(_, p, it) return it == p.secrets.key end, on_use = print }"
    write("key.lua", f"return {{ secrets = {{ key = 2 }}, actions = {{ {action} }} }}")
    one, other = (manual(f"roll {key}", "roll 1", rules=["key.lua"]) for key in (1, 2))
    assert one.state(0)["pending"]["moves"] == ["pass", "use 1"]
    for move in "pass", "roll 6 1":
        assert (one.state(1), one._game.fingerprint(1)) == (other.state(1), other._game.fingerprint(1))
        one.play(move), other.play(move)


def test_a_shared_screen_shows_an_action_that_depends_on_a_secret_only_on_request():
    action = "use = { options = { 1, 2 }, when = function(_, p, it) return it == p.secrets.key end, on_use = print }"
    write("key.lua", f"return {{ secrets = {{ key = 2 }}, actions = {{ {action} }} }}")
    assert manual("roll 1", "roll 1", rules=["key.lua"]).state()["pending"]["moves"] == ["pass"]
    screens = []
    for key in 1, 2:
        terminal = Terminal(f"{TABLE} --rule key.lua --seed 1")
        for line in f"roll {key}", "roll 1", "state", "use 3", "next":
            terminal.type(line + "\r")
        screens.append(terminal.text)
    assert screens[0] == screens[1]
    assert "`pass`, `use 2`" in run(f"{TABLE} --rule key.lua", "roll 2\nroll 1\nsecret\n").stdout


def test_the_last_position_shows_the_sums_in_force():
    game = europoly.Game(seed=1, rules=["inflation"], settings={"rules.inflation.every": 1})
    rises = finish(game)["round"] - 1
    assert game.state()["ending"] == "last_standing"
    assert f"│500/{200 + 20 * rises}" in game.board()
    assert f"│-{100 + 10 * rises}" in game.board()


def test_bots_are_wary_wherever_a_person_sits():
    table = "--manual --players human,shrewd --set rulings.turn_order=seats"
    poor = 'lua blue:take(game:object("hotel")) red:pay(red.cash - 100)\n'
    offer = f"roll 6 1\n{poor}roll 6 1\ndeal hotel\nsum 0\n"
    assert "Blue refuses." in run(f"{table} --edition tycoon", offer).stdout
    assert "Blue refuses." in run(table, "rule add deal\n" + offer).stdout
    assert "the fair sum: yes" in run(f"{table} --edition tycoon", "help rules").stdout
    assert "Blue asks 100 for Hotel" in run(f"{table} --edition tycoon --set rules.deal.wary=false", offer).stdout

    game = manual("roll 6 1", edition="tycoon")
    game.lua(poor.removeprefix("lua"))
    for move in "roll 6 1", "deal hotel", "sum 0":
        game.play(move)
    assert game.advice("shrewd") == "reply counter"
    game.undo(), game.save("a.json")
    assert "Blue refuses." in run("--load a.json --players human,shrewd", "sum 0").stdout


def test_a_rule_added_while_secrets_are_dealt_is_set_up_once():
    game = manual(rules=["goals"])
    game.add_rule(write("gift.lua", "return { on_setup = function(game) game.players[1]:collect(7) end }"))
    game.play("roll 1"), game.play("roll 2")
    assert (game.pending.kind, game.state()["players"][0]["cash"]) == ("dice", 1007)


def test_search_survives_a_rule_that_fails_at_a_supposed_ending():
    write("out.lua", "return { on_end = function(game, _, won) assert(won[1].next == won[1]) end }")
    assert manual("roll 3 1", rules=["out.lua"]).advice("search:8") in ("buy", "pass")


def test_a_slip_in_a_sealed_answer_is_not_repeated():
    assert "127" not in run(f"{TABLE} --rule sealed", "3 1\npass\n127\n", status=1).stderr


def test_a_lua_bot_may_answer_any_number():
    write("odd.lua", "return { decide = function(_, _, step) return step.min + 125 end }")
    assert manual("roll 3 1", "pass", rules=["sealed"]).advice("odd.lua") == "tender 125"


def test_a_partner_does_not_hide_the_fee():
    assert (
        "Its entry fee is 200"
        in run(f"{TABLE.replace('human,human', 'human,' * 3 + 'human')} --rule teams", "3 1\n").stdout
    )
