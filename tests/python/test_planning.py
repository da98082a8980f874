"""Positions to start from, copies that do not see the future, and teachers."""

import pickle

import europoly
import europoly.pettingzoo
import numpy as np
import pytest
from conftest import FIXTURES, SEATS, finish, states, write

same = np.testing.assert_equal


def after(moves, **keywords):
    game = europoly.Game(**keywords)
    for _ in range(moves):
        game.play(game.advice("buyer"))
    return game


def throws(game):
    start = len(game.log())
    finish(game := game.copy())
    return [(event["big"], event["small"]) for event in game.log()[start:] if event["kind"] == "throw"][:8]


def test_a_copy_with_a_seed_has_fresh_dice_and_keeps_them():
    game = after(4, seed=1)
    fresh = game.copy(seed=1)
    assert (fresh.state(), fresh.log()) == (game.state(), game.log())
    assert (
        throws(game) == throws(game.copy()) != throws(fresh) == throws(game.copy(seed=1)) != throws(game.copy(seed=2))
    )
    with pytest.raises(ValueError, match="nothing to undo"):
        fresh.undo()
    future = throws(fresh)
    fresh.play("pass")
    fresh.undo()
    fresh.save("a.json")
    assert throws(fresh) == throws(europoly.Game.load("a.json")) == throws(pickle.loads(pickle.dumps(fresh))) == future
    assert states("play --load a.json --players buyer,buyer", "auto\nstate") == [finish(fresh)]


def test_a_copy_for_a_seat_has_fresh_secrets_for_the_others():
    game = after(3, players=3, seed=1, rules=["goals"])
    copies = [game.copy(seed=seed, seat=1) for seed in range(30)]
    goals = [{it.state(seat)["players"][seat]["secrets"]["goal"] for it in copies} for seat in range(3)]
    assert [len(own) for own in goals] == [4, 1, 4]
    assert all(it.state(1) == game.state(1) for it in copies)
    assert game.copy(seed=5).state(0) == game.state(0)
    with pytest.raises(ValueError, match="the seats are 0 to 2, not 3"):
        game.copy(seed=1, seat=3)


def sealed(bid):
    game = europoly.Game(seed=1, rules=["sealed"])
    game.play("pass")
    game.play(f"tender {bid}")
    return game


def test_a_sealed_answer_reaches_neither_a_copy_nor_the_successors():
    low, high = sealed(5), sealed(195)
    same(low.successors(), high.successors())
    copies = [game.copy(seed=3, seat=game.pending.seat) for game in (low, high)]
    assert copies[0].play("tender 100") == copies[1].play("tender 100")
    assert low.play("tender 100") != high.play("tender 100")


def test_another_seats_actions_stay_open_in_a_copy():
    game = europoly.Game(seed=2, rules=["goals", "deal"])
    while game.pending.kind != "act":
        game.play(game.advice("buyer"))
    assert game.copy(seed=1, seat=1 - game.pending.seat).pending == game.pending


@pytest.mark.parametrize("layout", [None, [{"rules": ["auction", "loan"]}]])
def test_play_takes_an_action(layout):
    game, rng = europoly.Game(seed=1, edition="tycoon", rounds=6, layout=layout), np.random.default_rng(0)
    while step := game.pending:
        action = rng.choice(np.flatnonzero(game.observe(step.seat)[1]))
        assert game.copy().play(game.action_names[action]) == game.play(action)
    game = europoly.Game(seed=1)
    for wrong, error in [(2, "`invest` is not a legal move"), (99, "outside the space"), (-1, "outside the space")]:
        with pytest.raises(ValueError, match=error):
            game.play(wrong)
    for wrong in True, 1.0, None:
        with pytest.raises(TypeError, match="a text or an action's number"):
            game.play(wrong)


@pytest.mark.parametrize("layout", [None, []])
def test_successors_are_the_observations_after_each_move_and_before_the_dice(layout):
    game = europoly.Game(3, seed=1, rules=["auction", "gamble"], manual=True, rounds=5, layout=layout)
    while step := game.pending:
        rows = game.successors()
        assert (rows.dtype, len(rows)) == (np.float32, len(step.moves))
        for move, row in zip(step.moves, rows, strict=True):
            (trial := game.copy()).play(move)
            same(row, trial.observe(step.seat)[0])
        game.play(game.advice("random"))
    assert game.successors().shape == (0, len(game.observation_names))
    game = after(3, seed=1)
    same(game.successors(), game.copy(seed=9).successors())


@pytest.mark.parametrize("kind", [europoly.Env, europoly.EnvV1])
@pytest.mark.parametrize("setup", [{}, {"rules": ["auction", "goals"], "edition": "investor"}])
def test_an_episode_goes_on_from_any_position_of_a_game(kind, setup):
    env = kind("buyer", seat="random", **setup)
    for seed in range(5):
        game = europoly.Game(seed=seed, **setup)
        end = finish(game.copy())
        while step := game.pending:
            before = game.state()
            _, info = env.reset(options={"game": game})
            assert (info["seat"], env.game.state(), game.state()) == (step.seat, before, before)
            while not (last := env.step(env.advice("buyer")))[2]:
                pass
            assert env.game.state() == end
            assert last[1] == (1 if end["winners"] == [step.player] else -1)
            game.play(game.advice("buyer"))


def test_a_seed_gives_each_lane_of_a_game_its_own_dice():
    game = after(4, seed=1)
    envs, env = europoly.VectorEnv(8, seat="random"), europoly.Env(seat="random")
    observations, _ = envs.reset(seed=10, options={"game": game})
    same(observations, [game.observe(game.pending.seat)[0]] * 8)
    assert len({tuple(throws(envs.game(lane))) for lane in range(8)}) == 8
    env.reset(seed=13, options={"game": game})
    assert throws(env.game) == throws(envs.game(3))
    envs.reset(options={"game": [game, None] * 4})
    assert [envs.game(lane).state() == game.state() for lane in range(8)] == [True, False] * 4
    envs.step(envs.sample_actions())
    other = pickle.loads(pickle.dumps(envs))
    for _ in range(50):
        same(envs.step(actions := envs.sample_actions()), other.step(actions))


def test_the_environments_own_seed_serves_a_first_reset_from_a_game():
    start = {"options": {"game": after(4, seed=1)}}
    told, envs, env = (europoly.VectorEnv(2), europoly.VectorEnv(2, seed=5), europoly.Env(seed=6))
    told.reset(seed=5, **start), envs.reset(**start), env.reset(**start)
    assert throws(told.game(1)) == throws(envs.game(1)) == throws(env.game) != throws(envs.game(0))


def test_a_seed_that_was_used_before_is_fresh_too():
    once = after(4, seed=1).copy(seed=3)
    twice = once.copy(seed=3)
    assert throws(once) != throws(twice) == throws(pickle.loads(pickle.dumps(twice)))


def test_a_copy_rolls_on_if_a_new_secret_closes_the_only_action():
    rule = """return { about = "x", secrets = { luck = 2 }, actions = { wave = { options = { "hand" },
      when = function(game, player) return player.secrets.luck == 1 end, on_use = function() end } } }"""
    games = (europoly.Game(seed=seed, rules=[write("wave.lua", rule)]) for seed in range(20))
    game = next(game for game in games if game.pending.kind == "act")
    copies = [game.copy(seed=seed, seat=1 - game.pending.seat) for seed in range(10)]
    assert {copy.state() == game.state() for copy in copies} == {True, False}
    assert not any(copy.pending.probabilities for copy in copies)


def test_a_position_that_was_set_up_by_hand_finds_its_setup():
    game = europoly.Game(seed=1, manual=True, settings=SEATS)
    game.lua("red:take(game:object('hotel'))")
    game.add_rule("loan")
    env = europoly.EnvV1(setups=[{}, {"rules": "auction"}, {"rules": "loan"}], settings=SEATS)
    observation, info = env.reset(options={"game": game})
    assert (info["setup"], observation[env.observation_names.index("owns.hotel")]) == (2, 1)


def test_a_game_that_does_not_fit_is_refused_and_changes_nothing():
    env = europoly.Env()
    env.reset(seed=1)
    before, over = env.game.state(), europoly.Game(seed=1)
    finish(over)
    waiting = after(8, seed=2)
    waiting.lua("red:take(game:object('hotel')); red:pay(red.cash + 50); blue:collect(1)")
    (owed := europoly.Game(seed=1)).lua("red:extra_turn()")
    for game, why in [
        (europoly.Game(3), "it is for 3 players, not 2"),
        (europoly.Game(rules="loan"), "its house rules: `loan`; here: none"),
        (europoly.Game(settings={"start_cash": 900}), "start_cash was 900, and here is 1000"),
        (over, "that game is over"),
        (waiting, "still being settled"),
        (owed, "an extra turn is owed"),
    ]:
        with pytest.raises(ValueError, match=why):
            env.reset(options={"game": game})
    with pytest.raises(TypeError, match=r"takes a europoly\.Game, not str"):
        env.reset(options={"game": "a.json"})
    assert env.game.state() == before


def test_whoever_was_out_before_the_episode_has_no_part_in_it():
    game = europoly.Game(4, seed=1)
    while not any(out := [player["bankrupt"] for player in game.state()["players"]]):
        game.play(game.advice())
    with pytest.raises(ValueError, match=f"the learner's seat, {out.index(True)}, is bankrupt"):
        europoly.Env(players=4, seat=out.index(True)).reset(options={"game": game})
    env, rewards = europoly.pettingzoo.env(4), {}
    env.reset(options={"game": game})
    for agent in env.agent_iter():
        _, rewards[agent], terminated, *_ = env.last()
        env.step(None if terminated else env.unwrapped.advice())
    assert sorted(rewards) == [f"player_{seat}" for seat in range(4) if not out[seat]]
    assert sum(rewards.values()) == pytest.approx(sum(out) / 3)
    assert env.finished_game().state() == env.game.state()


def test_a_position_whose_dice_leave_the_learner_nothing_to_decide_gets_others():
    game = europoly.Game(seed=1, rounds=2, manual=True, settings=SEATS)
    for move in "roll 1 1", "pass", "roll 1 1", "pass":
        game.play(move)
    rows = []
    for threads in 1, 2:
        envs = europoly.VectorEnv(64, rounds=2, settings=SEATS, threads=threads)
        rows.append(envs.reset(seed=0, options={"game": game})[0])
        same(pickle.loads(pickle.dumps(envs)).step([0] * 64)[:4], envs.step([0] * 64)[:4])
        assert all(envs.game(lane).log()[: len(game.log())] == game.log() for lane in range(64))
    same(*rows)
    game.play("roll 3 1")
    with pytest.raises(ValueError, match="games in a row ended before a learner had anything to decide"):
        envs.reset(seed=0, options={"game": game})
    with pytest.raises(ValueError, match=r"not of this setup.*lane 63"):
        envs.reset(options={"game": [None] * 63 + [europoly.Game(3)]})


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_a_finished_lanes_game_can_still_be_had(mode):
    envs = europoly.VectorEnvV1(4, setups=[{}, {"rules": "auction"}], autoreset_mode=mode)
    envs.reset(seed=1)
    kept = [None] * 4
    for _ in range(120):
        _, rewards, terminated, *_ = envs.step(envs.advice("buyer"))
        for lane in range(4):
            game = envs.finished_game(lane)
            if terminated[lane]:
                assert game.state()["winners"] == ["red" if rewards[lane] > 0 else "blue"]
                kept[lane] = game.log()
            assert (game and game.log()) == kept[lane]
    assert all(kept)
    pickle.loads(pickle.dumps(envs)).finished_game(3).save("a.json")
    assert europoly.Game.load("a.json").log() == kept[3]


def test_a_step_that_fails_keeps_the_game_that_had_finished():
    envs = europoly.VectorEnv(2, autoreset_mode="SameStep", rounds=3)
    envs.reset(seed=1)
    for _ in range(30):
        before = [(game := envs.finished_game(0)) and game.number, envs.game(0).state()]
        with pytest.raises(ValueError, match="outside the space"):
            envs.step([0, 99])
        game = envs.finished_game(0)
        assert [game and game.number, envs.game(0).state()] == before
        envs.step([0, 0])
    assert before[0]


def test_advice_is_the_bots_move_in_every_lane():
    expert = europoly.train(games=50, seed=1, rules="auction")
    envs = [europoly.VectorEnvV1(9, rules="auction", threads=n) for n in (1, 3)]
    for env in envs:
        env.reset(seed=1)
    for bot in ["random", "shrewd", "search:3", "cautious", expert] * 8:
        same(actions := envs[0].advice(bot), envs[1].advice(bot))
        games = [envs[0].game(lane) for lane in range(9)]
        assert [envs[0].action_names[it] for it in actions] == [
            it.advice(bot) if it.pending else "pass" for it in games
        ]
        for env in envs:
            env.step(actions)
    for bot, why in [("human", "a bot is needed"), ("shrewed", "did you mean"), (expert, "trained for other rules")]:
        (env := europoly.Env()).reset()
        with pytest.raises(ValueError, match=why):
            env.advice(bot)


def test_advice_between_two_rungs_is_the_nearer():
    env = europoly.Env(rules="sealed")
    env.reset(seed=1)
    while env.game.pending.kind != "tender":
        env.step(0)
    bids, wanted = [int(move.split()[1]) for move in env.game.pending.moves], int(env.game.advice().split()[1])
    assert env.action_names[env.advice()] == f"tender #{np.abs(np.array(bids) - wanted).argmin() + 1}"


def test_a_record_is_of_the_games_that_simulate_plays():
    batch = {"players": ["shrewd", "buyer", "random"], "games": 30, "seed": 1, "first_game": 5, "rules": ["auction"]}
    made = europoly.record(out="x.npz", **batch)
    same(dict(np.load("x.npz")), made)
    same(europoly.record(threads=1, **batch), made)
    report = europoly.simulate(**batch)
    assert len(made["actions"]) == report["decisions"]
    assert (made["rewards"][made["seats"] == 0] > 0).sum() == round(30 * report["players"][0]["win_rate"])
    assert made["terminated"].sum() == 90
    assert not made["rewards"][~made["terminated"]].any()
    game = europoly.Game(3, seed=1, game=7, rules=["auction"])
    for row in np.flatnonzero(made["games"] == 7):
        same((made["observations"][row], made["masks"][row]), game.observe(made["seats"][row]))
        game.play(made["actions"][row])
    assert game.pending is None


def test_a_record_of_many_setups_and_a_policy():
    setups = [{"rules": "gamble", "settings": {"rulings.cap": 5}}, {"players": ["buyer"] * 3, "rules": "sealed"}]
    made = europoly.record([lambda _, masks: masks.argmax(axis=1), "shrewd"], setups=setups, games=40, seed=1)
    assert made["observation_names"].tolist() == europoly.Layout(setups).observation_names
    assert made["masks"][np.arange(len(made["actions"])), made["actions"]].all()
    assert set(made["setups"][made["seats"] == 2]) == {1}
    assert set(made["setups"][made["truncated"]]) == {0}


def test_a_record_of_format_1_is_unchanged():
    setups = pickle.loads((FIXTURES / "gym1/stored.pickle").read_bytes())[-1]["setups"]
    same(europoly.record(setups=setups, games=3, seed=1), dict(np.load(FIXTURES / "gym1/record.npz")))


def test_a_record_replaces_nothing_until_it_is_whole(tmp_path):
    write("x.npz", "old")
    with pytest.raises(ZeroDivisionError):
        europoly.record([lambda *_: 1 / 0, "buyer"], out="x.npz")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("x.npz", "old")]
    for keywords, why in [({"out": "rule.lua"}, "ends in .npz"), ({"players": "human,buyer"}, "`human` is neither")]:
        with pytest.raises(ValueError, match=why):
            europoly.record(**keywords)


@pytest.mark.parametrize(("cash", "reply"), [(950, "counter"), (940, "no")])
def test_a_wary_bot_does_not_counter_with_less_than_an_object_is_worth(cash, reply):
    game = europoly.Game(seed=1, rules=["deal"], manual=True, settings=SEATS | {"rules.deal.wary": True})
    game.lua("blue:take(game:object('hotel'))")
    for move in "roll 6 1", "roll 6 1":
        game.play(move)
    game.lua(f"red:pay(red.cash - {cash})")
    for move in "deal hotel", "sum 0":
        game.play(move)
    assert game.advice("shrewd") == f"reply {reply}"


def test_the_bots_of_tycoon_are_not_wary_unless_told():
    """They are the opponents of `Europoly-v0`, which must stay as it is."""
    assert europoly.simulate(["random", "buyer"], edition="tycoon", games=300, seed=1)["players"][0]["win_rate"] == 0.16
