"""Self-play, PettingZoo and OpenSpiel, each against its framework's own tests."""

import pickle

import europoly
import europoly.openspiel
import europoly.pettingzoo
import numpy as np
import pyspiel
import pytest
from open_spiel.python.algorithms import mcts
from pettingzoo.test import api_test, seed_test

RULES = ["auction", "insurance", "gamble"]


def any_legal(masks, rng):
    return (rng.random(masks.shape) * masks).argmax(-1)


@pytest.mark.parametrize("players", [2, 4])
def test_self_play_gives_every_seat_its_reward_once(players):
    env, rng = europoly.SelfPlay(32, players=players, rules=["auction"], rounds=40, threads=2), np.random.default_rng(0)
    turn, totals, ends, games = env.reset(seed=1), np.zeros((32, players)), np.zeros((32, players)), 0
    for _ in range(400):
        assert env.game(0).pending.seat == turn.seats[0]
        np.testing.assert_equal((turn.observations[0], turn.masks[0]), env.game(0).observe(turn.seats[0]))
        turn = env.step(any_legal(turn.masks, rng))
        totals, ends = totals + turn.rewards, ends + turn.finished
        assert totals[turn.terminated].sum(axis=1) == pytest.approx(0, abs=1e-6)
        assert (ends[turn.terminated] == 1).all()
        games += (totals[turn.terminated].max(axis=1, initial=0) > 0).sum()
        totals[turn.terminated] = ends[turn.terminated] = 0
    assert games > 32


@pytest.mark.parametrize("players", [2, 3, 4])
@pytest.mark.parametrize("rules", [[], RULES])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests_pass(players, rules):
    api_test(europoly.pettingzoo.env(players=players, rules=rules), num_cycles=1000)
    seed_test(lambda: europoly.pettingzoo.env(players=players, rules=rules))


def test_a_bankrupt_agent_is_selected_once_more_with_its_whole_reward():
    env, rng, left = europoly.pettingzoo.env(players=4), np.random.default_rng(0), []
    env.reset(seed=1)
    env = pickle.loads(pickle.dumps(env))
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        if terminated:
            left.append((reward, env.unwrapped.game.pending is None))
        else:
            assert [other for other in env.agents if env.observe(other)["action_mask"].any()] == [agent]
        env.step(None if terminated else any_legal(seen["action_mask"], rng))
    assert left[0] == (pytest.approx(-1 / 3), False)
    assert sorted(reward for reward, _ in left) == pytest.approx([-1 / 3] * 3 + [1])


def test_the_cap_truncates_every_agent():
    env = europoly.pettingzoo.env(settings={"rulings.cap": 3})
    env.reset(seed=1)
    while not any(env.truncations.values()):
        env.step(0)
    assert (all(env.truncations.values()), any(env.terminations.values()), sum(env.rewards.values())) == (
        True,
        False,
        0,
    )


@pytest.mark.parametrize(
    "params",
    [
        {"players": 2},
        {"players": 3, "rules": ";".join(RULES), "rounds": 5, "settings": "start_cash:400;rules.gamble.stake:50"},
        {"players": 4, "edition": "investor", "settings": "rulings.cap:6"},
    ],
)
def test_open_spiels_own_test_passes(params):
    game = pyspiel.load_game("europoly", params)
    pyspiel.random_sim_test(game, num_sims=2, serialize=True, verbose=False)
    assert str(pickle.loads(pickle.dumps(game))) == str(game)


def test_open_spiels_mcts_bot_plays():
    game, rng = pyspiel.load_game("europoly", {"rounds": 6}), np.random.RandomState(1)
    bot = mcts.MCTSBot(game, 2, 20, mcts.RandomRolloutEvaluator(1, rng), random_state=rng)
    state, decisions = game.new_initial_state(), 0
    while not state.is_terminal():
        if state.is_chance_node():
            outcomes, odds = zip(*state.chance_outcomes(), strict=True)
            state.apply_action(rng.choice(outcomes, p=odds))
        else:
            state.apply_action(bot.step(state))
            decisions += 1
    assert decisions > 0
    assert sorted(state.returns()) in ([-1, 1], [0, 0])


def test_an_open_spiel_state_pickles_with_its_scripts(tmp_path):
    (tmp_path / "tax.lua").write_text("return { toll = function() return 130 end }")
    state = pyspiel.load_game(
        "europoly", {"rules": "tax.lua,jackpot", "settings": "start_cash=800"}
    ).new_initial_state()
    for action in 5, 0, 18:
        state.apply_action(action)
    stored = pickle.dumps(state)
    (tmp_path / "tax.lua").unlink()
    assert '"cash": 670' in str(state)
    assert (str(pickle.loads(stored)), pickle.loads(stored).history()) == (str(state), [5, 0, 18])
