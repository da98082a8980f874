"""Self-play, PettingZoo and OpenSpiel, each against its framework's own tests."""

import pickle
from functools import partial

import europoly
import europoly.openspiel
import europoly.pettingzoo
import numpy as np
import pyspiel
import pytest
from conftest import write
from open_spiel.python.algorithms import cfr, exploitability, generate_playthrough, ismcts, mcts
from open_spiel.python.observation import make_observation
from pettingzoo.test import api_test, render_test, seed_test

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
@pytest.mark.parametrize("keep_bankrupt", [False, True])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoos_own_tests_pass(players, rules, keep_bankrupt):
    new = partial(europoly.pettingzoo.env, players=players, rules=rules, keep_bankrupt=keep_bankrupt)
    api_test(new(), num_cycles=1000)
    seed_test(new)


def test_pettingzoo_renders_and_has_a_state(capsys):
    render_test(europoly.pettingzoo.env)
    assert "Aquapark" in capsys.readouterr().out
    env = europoly.pettingzoo.env(players=3)
    env.reset(seed=1)
    assert env.state_space.contains(env.state())
    np.testing.assert_equal(np.split(env.state(), 3)[2], env.observe("player_2")["observation"])
    with pytest.raises(ValueError, match="typo"):
        env.reset(options={"typo": 1})


def test_bankrupt_agents_can_be_kept_to_the_end():
    env, rng, left = europoly.pettingzoo.env(players=4, keep_bankrupt=True), np.random.default_rng(0), []
    env.reset(seed=1)
    for _ in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        if terminated:
            left.append((reward, env.unwrapped.game.pending))
        else:
            assert (len(env.agents), any(env.terminations.values())) == (4, False)
        env.step(None if terminated else any_legal(seen["action_mask"], rng))
    assert sorted(left) == [(pytest.approx(-1 / 3), None)] * 3 + [(1, None)]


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


def after(game, moves):
    state = game.new_initial_state()
    for move in moves.split(", "):
        state.apply_action(state.string_to_action(move))
    return state


def test_an_open_spiel_state_has_a_string_of_its_own_and_an_outcome_one_name():
    game = pyspiel.load_game("europoly", {"settings": "decks.chance.cards.home.collect:100"})
    drawing = "roll 6, roll 1, roll 2 1, card"
    assert (
        len({str(after(game, moves)) for moves in ["roll 1", "roll 2", f"{drawing} home", f"{drawing} lottery"]}) == 4
    )
    state = after(game, f"{drawing} home")
    assert str(state) == str(after(game, f"{drawing} home"))
    names = [state.action_to_string(pyspiel.PlayerId.CHANCE, action) for action in state.history()]
    assert ", ".join(names) == f"{drawing} home"


def test_open_spiels_observers():
    game = pyspiel.load_game("europoly")
    state = after(game, "roll 6, roll 1, roll 1 1")
    assert state.information_state_tensor(0) == state.observation_tensor(0) != []
    private = make_observation(game, pyspiel.IIGObservationType(public_info=False, perfect_recall=False))
    private.set_from(state, 0)
    assert (private.string_from(state, 0), private.tensor.size) == ("", 0)


def test_openspiels_bound_on_the_length_counts_an_editions_own_rules():
    rule = 'local function ask(game) for _ = 1, 100 do game.players[1]:ask("nod") end end\n'
    rule += 'return { vars = { n = 0 }, on_round = ask, choices = { nod = { options = { "a", "b" }, on_answer = '
    rule += (
        "function(game) game.vars.n += 1 if game.vars.n % 100 == 0 and game.vars.n < 2000 then ask(game) end end } } }"
    )
    write("nod.lua", rule)
    edition = write("nod.toml", 'extends = "standard"\nrules = ["nod.lua"]\nrounds = 1')
    game = pyspiel.load_game("europoly", {"edition": edition, "settings": "rulings.turn_order:seats"})
    state, decisions = game.new_initial_state(), 0
    while not state.is_terminal():
        decisions += not state.is_chance_node()
        state.apply_action(state.legal_actions()[0])
    assert 2000 <= decisions <= game.max_game_length()
    assert pyspiel.load_game("europoly", {"edition": "tycoon"}).max_game_length() < 10**9


@pytest.mark.parametrize("rules", ["sealed", "goals;sealed"])
def test_openspiel_writes_a_playthrough_of_a_game_with_secrets(rules):
    text = generate_playthrough.playthrough(f"europoly(rules={rules},rounds=2)", None, seed=1)
    assert "PublicObservationString" in text
    assert "PrivateObservationString(1)" in text


@pytest.mark.parametrize("recall", [False, True])
@pytest.mark.parametrize("public", [False, True])
@pytest.mark.parametrize("private", ["NONE", "SINGLE_PLAYER", "ALL_PLAYERS"])
def test_each_kind_of_observer_sees_only_its_own_part(recall, public, private):
    game = pyspiel.load_game("europoly", {"rules": "goals;sealed", "settings": "rulings.turn_order:seats"})
    kind = pyspiel.IIGObservationType(public, recall, getattr(pyspiel.PrivateInfoType, private))
    observer = make_observation(game, kind)

    def seen(seat, reds_goal, reds_bid):
        state = game.new_initial_state()
        for move in f"roll {reds_goal}", "roll 1", "roll 3 1", "pass", f"tender #{reds_bid}":
            state.apply_action(state.string_to_action(move))
        observer.set_from(state, seat)
        return observer.string_from(state, seat), observer.tensor.tolist()

    for seat in 0, 1:
        knows = private == "ALL_PLAYERS" or (private == "SINGLE_PLAYER" and seat == 0)
        (text, tensor), (other_text, other_tensor) = seen(seat, 1, 1), seen(seat, 2, 1)
        assert (text != other_text, tensor != other_tensor) == (knows, knows)
        if not (public and private == "SINGLE_PLAYER"):
            assert (text != seen(seat, 1, 2)[0]) == knows


def sampler(seed):
    return pyspiel.UniformProbabilitySampler(seed, 0.0, 1.0)


def test_resampling_draws_a_history_with_other_sealed_bids():
    game = pyspiel.load_game("europoly", {"rules": "sealed", "players": 3, "settings": "rulings.turn_order:seats"})
    state = after(game, "roll 3 1, pass, tender #3, tender #5")
    first, second = (move.player for move in state.full_history()[-2:])
    others = [state.resample_from_infostate(first, sampler(seed)) for seed in range(40)]
    assert {other.information_state_string(first) for other in others} == {state.information_state_string(first)}
    assert {tuple(other.history()[:-1]) for other in others} == {tuple(state.history()[:-1])}
    assert len({other.information_state_string(second) for other in others}) > 10

    # What is drawn does not depend on the true bid.
    twin = after(game, "roll 3 1, pass, tender #3, tender #9")
    assert twin.resample_from_infostate(first, sampler(0)).history() == others[0].history()


def play_at_random(state, rng, moves):
    while not state.is_terminal() and (len(state.history()) < moves or state.is_chance_node()):
        state.apply_action(rng.choice(state.legal_actions()))


def test_resampling_deals_other_secrets_and_hands():
    game, rng = pyspiel.load_game("europoly", {"rules": "goals;tricks;sealed"}), np.random.default_rng(1)
    state, worlds = game.new_initial_state(), set()
    for moves in range(10, 70, 6):
        play_at_random(state, rng, moves)
        me, before = state.current_player(), str(state)
        other = state.resample_from_infostate(me, sampler(moves))
        for same in other, pickle.loads(pickle.dumps(other)), other.clone():
            assert (same.information_state_string(me), str(same)) == (state.information_state_string(me), str(other))
            assert (same.legal_actions(), same.observation_tensor(me)) == (
                state.legal_actions(),
                state.observation_tensor(me),
            )
        worlds.add(other.observation_string(1 - me) == state.observation_string(1 - me))
        play_at_random(other, rng, moves + 5)
        assert str(state) == before
    assert False in worlds


@pytest.mark.parametrize("rules", ["sealed", "goals"])
def test_an_information_state_stays_short_and_recalls_the_past(rules):
    game, rng = pyspiel.load_game("europoly", {"rules": rules, "settings": "start_cash:9000"}), np.random.default_rng(1)
    state, strings = game.new_initial_state(), []
    for moves in range(5, 200, 5):
        play_at_random(state, rng, moves)
        strings.append(state.information_state_string(0))
    assert max(map(len, strings)) < 70

    # Two ways to one position.
    game = pyspiel.load_game("europoly", {"rules": rules, "settings": "rulings.turn_order:seats"})
    deal = "roll 1, roll 1, " if "goals" in rules else ""
    one, other = (after(game, f"{deal}roll 4 {a}, roll 4 1, roll 6 {b}") for a, b in [(1, 4), (4, 1)])
    assert one.observation_string(1) == other.observation_string(1)
    assert one.information_state_string(1) != other.information_state_string(1)


@pytest.mark.parametrize("params", [{"edition": "tiny", "rounds": 2}, {"rules": "goals;tricks", "rounds": 2}])
def test_open_spiels_ismcts_bot_plays(params):
    game, rng = pyspiel.load_game("europoly", params), np.random.RandomState(1)
    bot = ismcts.ISMCTSBot(game, mcts.RandomRolloutEvaluator(1, rng), 2, 15, random_state=rng)
    state, decisions = game.new_initial_state(), 0
    while not state.is_terminal():
        decisions += not state.is_chance_node()
        state.apply_action(rng.choice(state.legal_actions()) if state.is_chance_node() else bot.step(state))
    assert decisions > 0


def test_cfr_converges_on_a_tiny_game_with_sealed_bids():
    """Lower prices leave fewer bids, so that the tree is small enough for a test."""
    prices = "objects.*.price:5;start_cash:10"
    game = pyspiel.load_game("europoly", {"edition": "tiny", "settings": prices})
    solver = cfr.CFRPlusSolver(game)
    before = exploitability.nash_conv(game, solver.average_policy())
    for _ in range(15):
        solver.evaluate_and_update_policy()
    assert exploitability.nash_conv(game, solver.average_policy()) < min(0.03, before / 10)
