"""Look-ahead in lanes, ledgers, matrices, weights, hidden rules, and bots beside learners."""

import copy
import pickle

import europoly
import europoly.pettingzoo
import gymnasium
import numpy as np
import pytest
from conftest import FIXTURES, SEATS, finish, write
from gymnasium.error import ResetNeeded
from pettingzoo.test import api_test, parallel_api_test, parallel_seed_test

LEDGER = ["paid", "got", "bought", "lost", "ending", "winners"]


@pytest.fixture(scope="module")
def expert():
    return europoly.suite("tycoon").expert()


TYCOON = europoly.suite("tycoon").test[0]


def test_successors_and_values_are_those_of_each_lanes_game(expert):
    envs = europoly.VectorEnvV1(6, seat="random", threads=2, **TYCOON)
    with pytest.raises(ResetNeeded):
        envs.successors()
    _, info = envs.reset(seed=1)
    for _ in range(25):
        observations, lanes, actions = envs.successors()
        values = envs.value(expert)
        for lane, seat in enumerate(info["seat"]):
            game = envs.game(lane)
            np.testing.assert_equal(observations[lanes == lane], game.successors())
            assert sorted(actions[lanes == lane]) == np.flatnonzero(game.observe(seat)[1]).tolist()
            assert values[lane] == expert.value(game, seat)[seat]
        info = envs.step(envs.sample_actions())[4]
    with pytest.raises(ValueError, match="only an expert"):
        envs.value("shrewd")


def test_a_finished_lane_has_no_successors_and_its_value_is_the_result(expert):
    env, over = europoly.Env(**TYCOON), False
    env.reset(seed=1)
    while not over:
        assert len(env.successors().actions) == env.action_masks().sum()
        _, reward, over, _, _ = env.step(env.advice())
    assert env.successors().observations.shape == (0, len(env.observation_names))
    assert env.value(expert) == (reward > 0)


@pytest.mark.parametrize("manual", [False, True])
def test_play_out_plays_what_advice_would_as_one_undo(manual):
    game = europoly.Game(3, seed=4, rules=["sealed", "goals"], manual=manual)
    before, by_hand = game.key(), game.copy()
    assert game.winners == []
    assert game.play_out("cautious") == game.winners == finish(by_hand, "cautious")["winners"] != []
    assert (game.log(), game.key()) == (by_hand.log(), by_hand.key())
    assert game.play_out() == game.winners
    game.undo()
    assert game.key() == before


def test_play_out_takes_a_policy_and_changes_nothing_if_it_fails():
    game, calls = europoly.Game(seed=1, layout=[{"players": 3}]), []

    def policy(observations, masks):
        calls.append(observations.shape)
        if len(calls) == 3:
            raise KeyError("third")
        return masks.argmax(axis=1)

    before = game.state()
    with pytest.raises(KeyError, match="third"):
        game.play_out(policy)
    assert (game.state(), calls[0]) == (before, (1, len(game.observation_names)))
    game.play_out(policy)
    assert game.pending is None


def test_a_key_is_of_the_position_and_not_of_the_way_there():
    def after(*moves, rules=()):
        game = europoly.Game(manual=True, settings=SEATS, rules=rules)
        for move in moves:
            game.play(move)
        return game

    assert after("roll 6 1").key() != after("roll 6 2").key()
    one, other = (after(f"roll 6 {a}", "roll 6 1", f"roll 4 {b}", "roll 6 1") for a, b in [(1, 4), (4, 1)])
    assert len({one.key(), other.key(), one.copy(seed=9).key()}) == 1
    low, high = (after("roll 1 1", "pass", f"tender {bid}", rules=["sealed"]) for bid in (5, 50))
    waiting = low.pending.seat
    assert (low.key() != high.key(), low.key(waiting) == high.key(waiting)) == (True, True)


def test_the_ledger_is_what_the_log_says():
    env, endings = europoly.EnvV1(players=3, seat="random", edition="tycoon", ledger=True), set()
    for seed in range(6):
        _, info = env.reset(seed=seed)
        assert (info["paid"], info["bought"].any(), info["ending"]) == (0, False, "")
        me, read, over = env.game.pending.player, len(env.game.log()), False
        while not over:
            _, _, over, _, info = env.step(env.advice("buyer"))
            log = env.game.log()
            events, read = log[read:], len(log)
            payments = [event for event in events if event["kind"] == "pay"]
            sums = [sum(it["amount"] for it in payments if it[side] == me) for side in ("from", "to")]
            assert [info["paid"], info["got"]] == sums
            came = [
                it for it in events if (it["kind"], it.get("player", it.get("owner"))) in {("buy", me), ("owner", me)}
            ]
            assert set(np.compress(info["bought"], env.layout.object_names)) == {it["object"] for it in came}
        players = env.game.state()["players"]
        assert [player["colour"] for player in np.compress(info["winners"], players)] == env.game.winners
        assert info["ending"] == (env.game.state()["ending"] or "bankrupt")
        endings.add(info["ending"])
    assert endings == {"bankrupt", "last_standing"}


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_lanes_ledgers_are_those_of_single_environments_and_change_nothing(mode):
    setup = {"players": 3, "seat": "random", "rules": ["auction"], "rounds": 12}
    envs = europoly.VectorEnv(3, autoreset_mode=mode, ledger=True, **setup)
    without = europoly.VectorEnv(3, autoreset_mode=mode, **setup)
    singles = gymnasium.vector.SyncVectorEnv([lambda: europoly.Env(ledger=True, **setup)] * 3, autoreset_mode=mode)
    for each in envs, without, singles:
        each.reset(seed=1)
    for _ in range(60):
        envs = pickle.loads(pickle.dumps(envs))
        actions = envs.sample_actions()
        (*ours, info), (*plain, plain_info), (*_, theirs) = (it.step(actions) for it in (envs, without, singles))
        np.testing.assert_equal(ours, plain)
        assert "paid" not in plain_info
        for lane in range(3):
            expected = theirs["final_info"] if mode == "SameStep" and (ours[2] | ours[3])[lane] else theirs
            np.testing.assert_equal([info[key][lane] for key in LEDGER], [expected[key][lane] for key in LEDGER])


def test_an_episode_that_is_cut_short_says_so():
    envs = europoly.VectorEnv(2, max_episode_steps=1, ledger=True)
    envs.reset(seed=1)
    assert envs.step([1, 1])[4]["ending"].tolist() == ["steps", "steps"]


def test_self_play_and_pettingzoo_have_a_ledger_for_every_seat():
    lanes, table = europoly.SelfPlay(1, 3, ledger=True, rounds=15), europoly.pettingzoo.env(3, ledger=True, rounds=15)
    turn, _ = lanes.reset(seed=2), table.reset(seed=2)
    since = np.zeros((3, 2), int)
    while not turn.terminated[0]:
        info = table.last()[4]
        assert [info["paid"], info["got"]] == since[turn.seats[0]].tolist()
        since[turn.seats[0]] = 0
        table.step(table.unwrapped.advice())
        turn = lanes.step(lanes.advice())
        lanes = pickle.loads(pickle.dumps(lanes))
        since += np.c_[lanes.info["paid"][0], lanes.info["got"][0]]
    assert since.sum() > 0
    assert (lanes.info["bought"].shape, lanes.info["ending"][0], table.last()[4]["ending"]) == (
        (1, 3, 12),
        "time",
        "time",
    )


VARIABLES = "return { vars = { m = 1 }, player_vars = { n = 3 }, object_vars = { by = 'player' } }"


@pytest.mark.parametrize(
    "setups", [[{}], [{"edition": "classic", "players": 3}], [{"players": 4}, {"rules": ["tricks"]}]]
)
def test_each_entry_is_in_one_cell_of_the_matrices(setups):
    layout = europoly.Layout(setups)
    names = layout.observation_names
    places = layout.split(np.arange(1, len(names) + 1))
    assert sorted(place for part in places for place in part.ravel() if place) == list(range(1, len(names) + 1))
    assert [part.shape[-1] for part in places] == [len(columns) for columns in layout.columns]
    assert [names[place - 1] for place in places.players[1]] == [f"opponent1.{it}" for it in layout.columns.players]
    for id_, row in zip(layout.object_names, places.objects, strict=True):
        assert [
            names[place - 1].replace(f".{id_}", "").replace(f"={id_}", "") for place in row
        ] == layout.columns.objects
    assert not any(name.startswith(("opponent", "owns", "price")) for name in layout.columns.rest)


def test_the_matrices_hold_the_game():
    rule = write("twin.lua", VARIABLES)
    layout = europoly.Layout([{"edition": "tycoon", "rules": [rule], "players": 3}])
    game = europoly.Game(3, seed=1, edition="tycoon", rules=[rule], layout=layout)
    game.lua("blue:take(game:object('cafe'))")
    players, objects, rest = layout.split(np.stack([game.observe(1)[0]] * 5))
    columns = layout.columns
    assert (players.shape[:2], objects.shape[:2], len(rest)) == ((5, 3), (5, 12), 5)
    assert (players[0, 0, columns.players.index("twin.n")], rest[0, columns.rest.index("twin.m")]) == (2, 1)
    cafe = layout.object_names.index("cafe")
    assert objects[0, cafe, [columns.objects.index(name) for name in ("owns", "price")]].tolist() == pytest.approx(
        [1, 0.2]
    )
    assert "twin.by=opponent2" in columns.objects
    assert (layout.object_squares[cafe], layout.group_names[layout.object_groups[cafe]]) == (7, "seaside")
    with pytest.raises(ValueError, match="entries, but the shape is"):
        layout.split(np.zeros((5, 3)))


def test_groups_are_kept_in_a_pickle_and_are_unknown_where_setups_disagree():
    layout = pickle.loads(pickle.dumps(europoly.Layout([{}, {"edition": "tycoon"}])))
    assert layout.object_groups.tolist() == [0, 0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5]
    assert set(europoly.Layout([{"edition": "bargain"}, {"edition": "tycoon"}]).object_groups) == {-1}
    earliest = pickle.loads((FIXTURES / "gym1/stored.pickle").read_bytes())[0]
    assert (earliest.object_squares.tolist(), earliest.columns.objects[0]) == (list(range(1, 24, 2)), "stake.object")


def test_setups_are_drawn_by_weights_that_can_change():
    setups = [{"weight": 3}, {"players": 3}, {"rounds": 5, "weight": 0}]
    envs = europoly.VectorEnvV1(800, setups=setups, threads=2)
    assert np.bincount(envs.reset(seed=1)[1]["setup"], minlength=3) == pytest.approx([600, 200, 0], rel=0.15)
    assert set(europoly.record(setups=setups, games=40, seed=1)["setups"]) == {0, 1}
    envs.weights = [0, 0, 0.5]
    for wrong, why in (
        ([1, 1], "each of the 3 setups"),
        ([0, 0, 0], "above 0"),
        ([1, -1, 1], "setup 1 is -1"),
        ("abc", "numbers"),
    ):
        with pytest.raises((TypeError, ValueError), match=why):
            envs.weights = wrong
    with pytest.raises(ValueError, match="read-only"):
        envs.weights[0] = 1
    for each in pickle.loads(pickle.dumps(envs)), copy.deepcopy(envs), envs:
        assert (set(each.reset()[1]["setup"]), each.weights.tolist()) == ({2}, [0, 0, 0.5])
    envs.weights = [2, 2, 2]
    unweighted = europoly.VectorEnvV1(800, setups=[{}, {"players": 3}, {"rounds": 5}])
    np.testing.assert_equal(envs.reset(seed=1)[0], unweighted.reset(seed=1)[0])


def test_a_hidden_rule_is_in_force_but_in_no_observation(expert):
    hidden = {"edition": "tycoon", "hidden_rules": ["novelty"], "settings": {"rules.novelty.kind": "fee_cap"}}
    env = europoly.EnvV1(expert, setups=[hidden], settings=TYCOON["settings"])
    assert env.layout == europoly.suite("tycoon").layout
    observation, _ = env.reset(seed=1)
    env = pickle.loads(pickle.dumps(env))
    assert observation[env.observation_names.index("fee.hotel")] == pytest.approx(0.45)
    assert "Hotel: price 500, fee 25," in env.game.describe(0)
    assert 0 < env.value(expert) < 1
    while not env.step(env.advice(expert))[2]:
        pass
    env.finished_game().save("game.json")
    assert europoly.Game.load("game.json").state() == env.game.state()


def test_what_cannot_be_hidden_is_refused():
    with pytest.raises(ValueError, match="`jackpot` has variables"):
        europoly.EnvV1(setups=[{"hidden_rules": ["jackpot"]}])
    with pytest.raises(ValueError, match="`sealed` is one of the edition's rules"):
        europoly.EnvV1(setups=[{"edition": "tycoon", "hidden_rules": ["sealed"]}])
    for door in europoly.TextEnv, europoly.record:
        with pytest.raises(ValueError, match=r"hidden.rules"):
            door(setups=[{"hidden_rules": ["inflation"]}])
    with pytest.raises(TypeError, match="a key of each dict"):
        europoly.EnvV1(hidden_rules=["inflation"])


def test_self_play_seats_bots_and_policies_beside_the_learners():
    asked = []

    def policy(observations, masks):
        asked.append(len(masks))
        return masks.argmax(axis=1)

    setups = [{"players": ["shrewd", "human", policy, "human"]}, {"opponents": "random"}, {"players": 3}]
    env, ended = europoly.SelfPlay(30, setups=setups, settings={"start_cash": 400}), np.zeros(3, int)
    learners = np.array([[0, 1, 0, 1], [1, 0, 0, 0], [1, 1, 1, 0]], bool)
    turn, finished = env.reset(seed=1), np.zeros((30, 4), int)
    for _ in range(150):
        setup = env.setup
        np.testing.assert_equal(env.learners, learners[setup])
        assert learners[setup, turn.seats].all()
        turn = env.step(env.sample_actions())
        finished += turn.finished
        assert (finished[turn.terminated][learners[setup[turn.terminated]]] == 1).all()
        finished[turn.terminated] = 0
        ended += np.bincount(setup[turn.terminated], minlength=3)
    assert (ended.min() > 10, max(asked) > 1) == (True, True)
    with pytest.raises(ValueError, match="each learner is called 'human'"):
        europoly.SelfPlay(2, ["shrewd", "buyer"])


def test_one_learner_in_self_play_plays_the_games_of_the_vector_environment():
    ours = europoly.SelfPlay(8, ["human", "shrewd", "buyer"], seat="random")
    theirs = europoly.VectorEnv(8, ["shrewd", "buyer"], seat="random", autoreset_mode="SameStep")
    turn, (observations, _) = ours.reset(seed=1), theirs.reset(seed=1)
    for _ in range(80):
        np.testing.assert_equal(turn.observations, observations)
        seats, actions = turn.seats, ours.sample_actions()
        turn, (observations, rewards, *_) = ours.step(actions), theirs.step(actions)
        np.testing.assert_equal(turn.rewards[np.arange(8), seats], rewards)


MIXED = ["shrewd", "human", "buyer", "human"]


@pytest.mark.parametrize("keep_bankrupt", [False, True])
@pytest.mark.filterwarnings("ignore::UserWarning")
def test_pettingzoo_seats_bots_beside_its_agents(keep_bankrupt):
    env = europoly.pettingzoo.env(MIXED, keep_bankrupt=keep_bankrupt, ledger=True)
    assert env.possible_agents == ["player_1", "player_3"]
    api_test(env, num_cycles=300)
    env.reset(seed=1)
    np.testing.assert_equal(env.observe("player_3")["observation"], env.unwrapped.game.observe(3)[0])


@pytest.mark.parametrize("players", [2, 4, MIXED])
@pytest.mark.filterwarnings("error")
def test_pettingzoos_tests_of_a_parallel_env_pass(players):
    parallel_api_test(europoly.pettingzoo.parallel_env(players, rules=["auction"]), num_cycles=1000)
    parallel_seed_test(lambda: europoly.pettingzoo.parallel_env(players))


@pytest.mark.parametrize("make", [europoly.pettingzoo.env, europoly.pettingzoo.parallel_env])
def test_pettingzoos_wrappers_pass_weights_on(make):
    env = make(setups=[{}, {"players": 3}])
    env.weights = [0, 1]
    for seed in range(8):
        env.reset(seed=seed)
        assert len(env.agents) == 3


def test_a_parallel_env_plays_the_active_agents_action():
    env, totals = europoly.pettingzoo.parallel_env(3, ledger=True), np.zeros(3)
    observations, infos = env.reset(seed=1)
    cash = [player["cash"] for player in env.unwrapped.game.state()["players"]]
    with pytest.raises(ValueError, match="is the active agent"):
        env.step({})
    while env.agents:
        active = infos[env.agents[0]]["active_agent"]
        assert active == f"player_{env.unwrapped.game.pending.seat}"
        assert all(observations[it]["action_mask"].nonzero()[0].tolist() == [0] for it in env.agents if it != active)
        observations, rewards, _, _, infos = env.step({active: env.unwrapped.advice()})
        totals += [rewards.get(agent, 0) for agent in env.possible_agents]
        for agent, info in infos.items():
            cash[int(agent[-1])] += info["got"] - info["paid"]
    assert sorted(totals) == [-0.5, -0.5, 1]
    assert cash == [player["cash"] for player in env.unwrapped.game.state()["players"]]
