"""`Europoly-v1`: many setups in one layout."""

import copy
import json
import pickle
from collections import Counter
from functools import partial
from pathlib import Path

import europoly
import europoly.pettingzoo
import gymnasium
import numpy as np
import pytest
from conftest import SEATS, write
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode
from pettingzoo.test import api_test, seed_test

ID = "europoly:Europoly-v1"
SETUPS = [
    {},
    {"players": 3, "rules": ["insurance", "auction"], "settings": {"rules.insurance.premium": 63}},
    {"players": 4, "edition": "investor", "rules": ["gamble", "goals", "trade"], "rounds": 12},
    {"edition": "tycoon", "settings": {"start_cash": 900}},
]
same = np.testing.assert_equal


def last_legal(observations, masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


def entries(env, observation):
    return dict(zip(env.observation_names, observation.tolist(), strict=True))


@pytest.mark.parametrize("keywords", [{}, {"setups": SETUPS, "seat": "random", "reward": "dense"}])
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checker_passes(keywords):
    check_env(gymnasium.make(ID, **keywords).unwrapped)


@pytest.mark.parametrize("keep_bankrupt", [False, True])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests_pass(keep_bankrupt):
    new = partial(europoly.pettingzoo.env, setups=SETUPS, keep_bankrupt=keep_bankrupt)
    api_test(new(), num_cycles=1000)
    seed_test(new)
    env = new()
    for setup, count in enumerate([2, 3, 4, 2]):
        env.reset(seed=1, options={"setup": setup})
        assert len(env.agents) == count
        assert env.last()[4]["setup"] == setup
        assert env.state().reshape(4, -1).any(axis=1).tolist() == [seat < count for seat in range(4)]


def test_a_setup_is_drawn_from_the_seed_or_picked():
    env = gymnasium.make(ID, setups=SETUPS)
    drawn = [env.reset(seed=seed)[1]["setup"] for seed in range(400)]
    assert all(70 < count < 130 for count in Counter(drawn).values())
    assert [env.reset(seed=seed)[1]["setup"] for seed in range(20)] == drawn[:20]
    assert len({env.reset()[1]["setup"] for _ in range(40)}) == 4
    assert env.reset(options={"setup": 2})[1]["setup"] == 2
    assert len(env.unwrapped.game.state()["players"]) == 4
    envs = gymnasium.make_vec(ID, 4, setups=SETUPS)
    assert envs.reset(seed=1, options={"setup": [3, 2, 1, 0]})[1]["setup"].tolist() == [3, 2, 1, 0]
    assert envs.reset(options={"setup": 1})[1]["setup"].tolist() == [1] * 4


def test_a_setup_stays_when_its_game_is_dealt_again():
    assert 0.47 < europoly.VectorEnvV1(4000, setups=[{}, {"rounds": 1}]).reset(seed=1)[1]["setup"].mean() < 0.53
    env = europoly.EnvV1(setups=[{}, {"rounds": 1}])
    assert {env.reset(seed=seed, options={"setup": 1})[1]["setup"] for seed in range(40)} == {1}
    assert any(env.reset(seed=seed, options={"setup": 1}) and env.game.number for seed in range(40))


@pytest.mark.parametrize("number", range(len(SETUPS)))
def test_each_entry_and_action_is_that_of_v0_by_name(number):
    new, old = europoly.EnvV1(setups=SETUPS), europoly.Env(**SETUPS[number])
    (ours, info), (theirs, their_info) = new.reset(seed=2, options={"setup": number}), old.reset(seed=2)
    unit, players, over = 900 if number == 3 else 1000, SETUPS[number].get("players", 2), False
    scales = dict.fromkeys(["cash", "worth", "fees", "amount", "price", "fee", "min", "max"], unit / 1000)
    scales |= dict.fromkeys(["seat", "place"], players / 4)
    rng = np.random.default_rng(0)
    while not over:
        expected = {name: it * scales.get(name.split(".")[-1], 1) for name, it in entries(old, theirs).items()}
        seen = entries(new, ours)
        assert {name: seen[name] for name in expected} == pytest.approx(expected, abs=1e-5)
        terms = ("price.", "fee.", "toll.", "rule.", "param.", "start_bonus", "timed")
        assert all(name.startswith(terms) or "seated" in name for name in seen.keys() - expected if seen[name])
        legal = [old.action_names[action] for action in np.flatnonzero(their_info["action_mask"])]
        assert sorted(legal) == sorted(new.action_names[action] for action in np.flatnonzero(info["action_mask"]))
        move = rng.choice(legal)
        ours, *signals, info = new.step(new.action_names.index(move))
        theirs, *their_signals, their_info = old.step(old.action_names.index(move))
        assert signals == their_signals
        over = signals[1] or signals[2]


def test_the_observation_has_the_terms():
    env = europoly.EnvV1(setups=SETUPS, settings={"objects.kiosk.price": 130, "objects.kiosk.fee": 70})
    seen = entries(env, env.reset(seed=1, options={"setup": 1})[0])
    expected = {"price.kiosk": 0.13, "fee.kiosk": 0.07, "toll.4": 0.1, "start_bonus": 0.1, "timed": 0}
    expected |= {"rule.insurance": 1, "rule.gamble": 0, "param.insurance.premium": 6, "param.gamble.stake": 0}
    expected |= {"seated": 1, "opponent2.seated": 1, "opponent3.seated": 0}
    assert {name: seen[name] for name in expected} == pytest.approx(expected)


def test_prices_and_fees_are_those_in_force_for_the_observer():
    rule = """return { about = "x", params = { on = true, word = "a" },
      price = function(game, player, object, price) return price + player.cash end,
      fee = function(game, player, object, fee) return fee * 3 end }"""
    game = europoly.Game(seed=1, rules=[write("dear.lua", rule)], manual=True, settings=SEATS, layout=[])
    game.lua("blue:pay(400)")
    red, blue = (entries(game, game.observe(seat)[0]) for seat in (0, 1))
    assert [red["price.kiosk"], blue["price.kiosk"], red["fee.hotel"]] == pytest.approx([1.1, 0.7, 1.35])
    assert red["param.dear.on"] == 1
    assert "param.dear.word" not in red
    game = europoly.Game(seed=1, edition="investor", layout=[])
    while not any(it["level"] for it in game.state()["objects"].values()):
        game.play(game.advice("buyer"))
    name = next(name for name, it in game.state()["objects"].items() if it["level"])
    fee = int(game.lua(f"game:object('{name}').fee"))
    assert entries(game, game.observe(0)[0])[f"fee.{name}"] == pytest.approx(fee / 1000)


def test_a_fee_gives_away_no_secret():
    rule = """return { about = "x", secrets = { luck = 50 },
      fee = function(game, player, object, fee) return fee + (object.owner.secrets.luck or 0) end }"""
    game = europoly.Game(seed=3, rules=[write("sly.lua", rule)], layout=[])
    game.lua("blue:take(game:object('hotel'))")
    others = [game.copy(seed=seed, seat=0) for seed in range(5)]
    assert len({other.state(1)["players"][1]["secrets"]["luck"] for other in others}) > 1
    assert len({other.observe(0)[0].tobytes() for other in others}) == 1
    assert len({entries(game, other.observe(1)[0])["fee.hotel"] for other in others}) > 1


def test_the_layout_is_the_same_however_its_setups_are_given():
    whole = europoly.Layout(SETUPS)
    assert europoly.Layout(SETUPS[::-1]) == whole == pickle.loads(pickle.dumps(whole))
    assert europoly.EnvV1(setups=SETUPS[:1], layout=SETUPS[1:]).layout == whole
    assert europoly.SelfPlay(1, setups=SETUPS[2:], layout=SETUPS[:2]).observation_names == whole.observation_names
    assert europoly.Layout([{"rules": ["auction", "loan"]}]) == europoly.Layout(
        [{"rules": "loan"}, {"rules": "auction"}]
    )
    assert len(set(whole.action_names)) == len(whole.action_names)
    assert europoly.EnvV1().observation_names[:123] == europoly.Env().observation_names


def test_a_parameter_of_the_played_setup_is_not_forced_on_a_layout_without_its_rule():
    played = {"rules": ["insurance"], "settings": {"rules.insurance.premium": 50}}
    assert europoly.EnvV1(layout=[{"rules": "loan"}], **played).layout == europoly.Layout([played, {"rules": "loan"}])
    with pytest.raises(ValueError, match=r"layout\[0\]: setting rules.laon.limit"):
        europoly.EnvV1(layout=[{"rules": "loan", "settings": {"rules.laon.limit": 5}}], **played)


def test_another_setups_action_is_illegal():
    env = europoly.EnvV1(layout=[{"rules": "gamble"}])
    env.reset(seed=1)
    assert env.step(len(env.action_names) - 1)[4]["illegal_action"]
    env = europoly.EnvV1(layout=[{"rules": "gamble"}], strict=True)
    env.reset(seed=1)
    with pytest.raises(ValueError, match=r"`gamble \w+` is not a legal move"):
        env.step(len(env.action_names) - 1)


def test_what_cannot_share_a_layout_is_refused_with_the_reason():
    ask = 'return { about = "%s", choices = { bid = { options = { "a", "b" }, on_answer = function() end } } }'
    one, two = write("a/mine.lua", ask % 1), write("b/mine.lua", ask % 2)
    plain = europoly.Layout([{}])
    for keywords, why in [
        ({"setups": [{}, {"settings": {"eurobank": [0, 50]}}]}, r"\[0\] and setups\[1\] cannot.*one has 16 Eurobank"),
        ({"setups": [{"rules": one}, {"rules": two}], "layout": europoly.Layout([{"rules": one}])}, "different rules"),
        ({"rules": one, "layout": [{"rules": two}]}, r"the setup and layout\[0\].*different rules called `mine`"),
        ({"setups": [{"rules": one}, {"rules": "auction"}]}, "`bid` is a step of mine in one, and of auction in"),
        ({"rules": "loan", "layout": plain}, "does not fit the layout: the layout has no rule loan"),
        ({"setups": [{}, {"players": 3}], "layout": plain}, r"for up to 2 players, not 3.*setup 1"),
        ({"edition": "investor", "layout": plain}, "it has no `level.kiosk`"),
        ({"setups": [{}, {"rule": "loan"}]}, r"setups\[1\]: unknown setup keyword 'rule'"),
        ({"setups": [{"rules": "laon"}]}, r"setups\[0\]: unknown rule `laon`"),
        ({"setups": []}, "at least one setup"),
        ({"setups": [{"players": 3}, {}], "seat": 2}, "seat must be from 0 to 1"),
    ]:
        with pytest.raises(ValueError, match=why):
            europoly.EnvV1(**keywords)
    for keywords in {"setups": {"rules": "loan"}}, {"layout": {}}, {"setups": ["loan"]}:
        with pytest.raises(TypeError, match="dict"):
            europoly.EnvV1(**keywords)
    with pytest.raises(ValueError, match="the setups are 0 to 3, not 4"):
        europoly.EnvV1(setups=SETUPS).reset(options={"setup": 4})


def test_v0_takes_none_of_it():
    with pytest.raises(TypeError, match="it is a keyword of Europoly-v1"):
        gymnasium.make("europoly:Europoly-v0", setups=[{}])
    with pytest.raises(ValueError, match="unknown option 'setup'"):
        europoly.Env().reset(options={"setup": 0})
    assert "setup" not in europoly.Env().reset()[1] | europoly.VectorEnv(2).reset()[1]


def test_keywords_beside_the_setups_hold_where_one_has_none():
    setups = [{"players": 4}, {"players": ["random", "human"], "settings": {"start_bonus": 5}}, {"rules": []}]
    env = europoly.EnvV1("shrewd", setups=setups, rules="loan", settings={"start_cash": 700})
    saves = []
    for setup in range(3):
        env.reset(seed=1, options={"setup": setup})
        env.game.save("a.json")
        saves.append(json.loads(Path("a.json").read_text()))
    assert [it["players"] for it in saves] == [["human"] + ["shrewd"] * 3, ["random", "human"], ["human", "shrewd"]]
    assert [len(it["rules"]) for it in saves] == [1, 1, 0]
    assert [(it["edition"]["start_cash"], it["edition"]["start_bonus"]) for it in saves[:2]] == [(700, 100), (700, 5)]


@pytest.mark.parametrize("mode", list(AutoresetMode)[:2])
@pytest.mark.parametrize("threads", [1, 3])
def test_lanes_equal_gymnasiums_own_vector_of_single_environments(mode, threads):
    keywords = {"setups": SETUPS, "seat": "random", "opponents": last_legal, "settings": {"rulings.cap": 9}}
    ours = gymnasium.make_vec(ID, 7, autoreset_mode=mode, threads=threads, **keywords)
    theirs = gymnasium.make_vec(ID, 7, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, **keywords)
    same(step := ours.reset(seed=5), theirs.reset(seed=5))
    setups = set()
    for _ in range(150):
        actions = last_legal(None, step[-1]["action_mask"])
        step, expected = ours.step(actions), theirs.step(actions)
        if "final_obs" in step[-1]:
            same(*(list(it[-1].pop("final_obs")) for it in (step, expected)))
        same(step, expected)
        setups.update(step[-1]["setup"].tolist())
    assert len(setups) == 4


def test_a_policy_at_many_tables_is_asked_about_them_together():
    sizes = []
    policy = lambda observations, masks: sizes.append(len(masks)) or last_legal(observations, masks)  # noqa: E731
    europoly.VectorEnvV1(400, policy, setups=europoly.suite("boards").train[:50]).reset(seed=1)
    assert max(sizes) > 50


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_it_pickles_in_mid_game(clone):
    for env in europoly.VectorEnvV1(6, setups=SETUPS, autoreset_mode="SameStep"), europoly.SelfPlay(6, setups=SETUPS):
        env.reset(seed=1)
        for _ in range(60):
            env.step(env.sample_actions())
        other = clone(env)
        for _ in range(60):
            actions = env.sample_actions()
            same(tuple(env.step(actions))[:4], tuple(other.step(actions))[:4])
        assert other.game(0).observation_names == env.observation_names


def test_self_play_has_a_column_for_every_seat_of_the_largest_table():
    env = europoly.SelfPlay(40, setups=SETUPS[:3], settings={"start_cash": 300})
    turn, ended = env.reset(seed=1), 0
    for _ in range(200):
        counts, turn = env.setup + 2, env.step(env.sample_actions())
        assert not turn.finished[np.arange(4) >= counts[:, None]].any()
        ended += turn.terminated.sum()
    assert ended > 40
    assert [len(env.game(lane).state()["players"]) for lane in range(40)] == (env.setup + 2).tolist()


def test_a_suite_of_ones_own_is_scored_against_its_opponents_or_refused():
    def score(test):
        return europoly.benchmark("shrewd", europoly.Suite("mine", 1, [{}], test, 200))["win_rate"]

    assert score([{"opponents": "random"}]) == score([{"players": ["human", "random"]}]) > score([{}])
    assert score([{"opponents": ["buyer"] * 2}]) == score([{"players": 3}])
    with pytest.raises(ValueError, match="has no test setups"):
        score([])
    with pytest.raises(ValueError, match=r"test\[0\]: .*disagree"):
        score([{"opponents": "random", "players": 3}])
