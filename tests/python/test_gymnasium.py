"""`Europoly-v0`, alone and in lanes. It runs against the oldest and the newest Gymnasium."""

import copy
import pickle

import europoly
import gymnasium
import numpy as np
import pytest
from conftest import SEATS, write
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

ID = "europoly:Europoly-v0"
SETUPS = [
    {},
    {"opponents": ["shrewd", "random", "cautious"], "edition": "investor", "seat": "random", "reward": "dense"},
    {"opponents": ["buyer", "random"], "rules": ["auction", "mortgage", "doubles", "gamble"], "rounds": 15},
]


def last_legal(observations, masks):
    return masks.shape[-1] - 1 - masks[..., ::-1].argmax(-1)


def same(ours, theirs):
    np.testing.assert_equal(ours, theirs)


def episode(env, seed=None, policy=last_legal):
    observation, info = env.reset(seed=seed)
    steps = [(observation, 0.0, False, False, info)]
    while not (steps[-1][2] or steps[-1][3]):
        steps.append(env.step(policy(steps[-1][0], steps[-1][4]["action_mask"])))
    return steps


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.filterwarnings("error")
def test_gymnasiums_own_checker_passes(setup):
    check_env(gymnasium.make(ID, **setup).unwrapped)


def test_actions_and_masks_are_the_games_moves():
    env = gymnasium.make(ID, rules=["insurance"]).unwrapped
    assert env.action_names[:4] == ["pass", "buy", "invest", "sell kiosk"]
    assert env.action_names[15:] == ["insure no", "insure yes"]

    def policy(observation, mask):
        assert mask.dtype == np.int8
        assert [env.action_names[action] for action in np.flatnonzero(mask)] == env.game.pending.moves
        same(mask, env.action_masks())
        same((observation, mask), env.game.observe(0))
        return env.action_space.sample(mask)

    episode(env, 1, policy)


def test_the_observation_is_named_and_seen_from_the_learners_seat():
    env = gymnasium.make(ID, seat=1, rules=["jackpot"], settings={"rules.jackpot.share": 63}).unwrapped
    assert len(set(env.observation_names)) == env.observation_space.shape[0]
    pots = set()

    def policy(observation, mask):
        seen, state = dict(zip(env.observation_names, observation, strict=True)), env.game.state()
        red, blue = state["players"]
        assert (seen["cash"], seen["opponent1.worth"]) == pytest.approx((blue["cash"] / 1000, red["worth"] / 1000))
        assert seen[f"square.{blue['square']}"] == seen[f"step.{state['pending']['kind']}"] == 1
        assert seen["owns.hotel"] == (state["objects"]["hotel"]["owner"] == "blue")
        assert seen["jackpot.pot"] == pytest.approx(np.log2(1 + state["vars"]["jackpot.pot"]))
        pots.add(state["vars"]["jackpot.pot"])
        return last_legal(observation, mask)

    for seed in range(3):
        episode(env, seed, policy)
    assert len(pots) > 2


def test_observations_stay_in_the_box_and_kept_ones_never_change():
    rule = "return { vars = { n = -1e15 }, on_turn = function(g, p) p:collect(1e12) p:skip(0) end }"
    env = gymnasium.make(ID, rules=[write("rich.lua", rule)], settings={"start_cash": 0}, rounds=30)
    steps = episode(env, 1)
    kept = copy.deepcopy(steps)
    episode(env, 2)
    same(steps, kept)
    assert all(step[0] in env.observation_space for step in steps)


def test_an_illegal_action_falls_back_unless_strict_and_one_outside_the_space_raises():
    env, strict = gymnasium.make(ID), gymnasium.make(ID, strict=True)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)
    env.reset(seed=1)
    strict.reset(seed=1)
    with pytest.raises(ValueError, match="`invest` is not a legal move"):
        strict.step(2)
    for action in -1, 15:
        with pytest.raises(ValueError, match="outside the space"):
            env.step(action)
    with pytest.raises(TypeError):
        env.step(1.0)
    fallen, passed = env.step(np.array(2)), strict.step(np.int8(0))
    same(fallen[0], passed[0])
    assert (fallen[4]["illegal_action"], passed[4]["illegal_action"]) == (True, False)
    episode(env)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.step(0)


def test_a_seed_begins_a_sequence_of_games():
    first, second = gymnasium.make(ID), gymnasium.make(ID, seed=5)
    ours = [episode(first, 5), episode(first)]
    same(ours, [episode(second), episode(second)])
    assert not np.array_equal(ours[0][-1][0], ours[1][-1][0])


def test_rewards_and_endings():
    env = gymnasium.make(ID, players=3)
    for seed in range(30):
        *before, (_, reward, terminated, _, _) = episode(env, seed)
        assert not any(step[1] for step in before)
        assert (terminated, reward) == (True, 1 if env.unwrapped.game.state()["winners"] == ["red"] else -0.5)
    assert episode(gymnasium.make(ID, settings={"rulings.cap": 3}), 1)[-1][1:4] == (0, False, True)
    tie = write("tie.lua", "return { on_buy = function(g, p) if p.index == 1 then g:finish(p, g.players[2]) end end }")
    assert episode(gymnasium.make(ID, players=3, rules=[tie]), 1)[-1][1] == 0.25


def test_the_dense_reward_sums_to_the_change_in_share_of_worth():
    env = gymnasium.make(ID, reward="dense", rounds=10).unwrapped
    steps = episode(env, 1)
    mine, theirs = (env.observation_names.index(name) for name in ("worth", "opponent1.worth"))
    start, end = (step[0][mine] / (step[0][mine] + step[0][theirs]) for step in (steps[0], steps[-1]))
    assert sum(step[1] for step in steps) == pytest.approx(end - start, abs=1e-5)
    assert end != start


def test_the_seat_can_be_drawn():
    env = gymnasium.make(ID, players=3, seat="random")
    assert {env.reset(seed=seed)[1]["seat"] for seed in range(30)} == {0, 1, 2}


def test_games_with_no_decision_are_dealt_again_but_evaluated():
    assert gymnasium.make(ID, rounds=1).reset(seed=1)[1]["action_mask"].sum() == 2
    with pytest.raises(ValueError, match="before a learner had anything to decide"):
        gymnasium.make(ID, rounds=1, settings={"start_cash": 0, "board": ["red", "blue"]}).reset()

    def buyer(observations, masks):
        return np.ones(len(masks), int)

    evaluated = europoly.evaluate(buyer, games=9000, seed=1, rounds=1)
    simulated = europoly.simulate(games=9000, seed=1, rounds=1)
    assert [seat["win_rate"] for seat in evaluated["players"]] == [seat["win_rate"] for seat in simulated["players"]]
    assert evaluated["decisions"] == simulated["decisions"]


def test_a_policy_as_an_opponent_is_called_once_a_batch_and_its_errors_come_through():
    sizes = []

    def opponent(observations, masks):
        sizes.append(len(observations))
        return last_legal(observations, masks)

    env = gymnasium.make_vec(ID, num_envs=500, opponents=[opponent])
    env.reset(seed=1)
    assert max(sizes) > 200
    assert len(sizes) < 30
    with pytest.raises(ZeroDivisionError):
        europoly.evaluate(lambda observations, masks: 1 / 0, games=10)
    with pytest.raises(ValueError, match="one for each lane"):
        europoly.evaluate(lambda observations, masks: [0], games=100)


@pytest.mark.parametrize("setup", SETUPS)
@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("limit", [None, 5])
def test_lanes_equal_single_environments_in_every_autoreset_mode(setup, mode, limit):
    setup = setup | {"max_episode_steps": limit}
    ours = gymnasium.make_vec(ID, num_envs=6, threads=2, autoreset_mode=mode, **setup)
    theirs = gymnasium.vector.SyncVectorEnv([lambda: gymnasium.make(ID, **setup)] * 6, autoreset_mode=mode)
    assert isinstance(ours, europoly.VectorEnv)
    assert ours.metadata["autoreset_mode"] is ours.autoreset_mode is mode
    same(ours.reset(seed=3), theirs.reset(seed=3))
    endings = 0
    for turn in range(120):
        actions = last_legal(None, ours.action_masks()) if turn % 2 else np.full(6, 2)
        (*step, info), (*expected, their_info) = ours.step(actions), theirs.step(actions)
        same(step, expected)
        same(list(info.pop("final_obs", [])), list(their_info.pop("final_obs", [])))
        same(info, their_info)
        ended = step[2] | step[3]
        endings += ended.sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            same(ours.reset(options={"reset_mask": ended}), theirs.reset(options={"reset_mask": ended}))
    assert endings > 6


def test_a_refused_batch_of_actions_changes_no_lane():
    env = gymnasium.make_vec(ID, num_envs=3)
    env.reset(seed=1)
    twin = copy.deepcopy(env)
    for actions, error in ([1, 1, 99], ValueError), ([1, 1], ValueError), ([1.0, 1.0, 1.0], TypeError):
        with pytest.raises(error):
            env.step(actions)
    same(env.step([1, 1, 1]), twin.step([1, 1, 1]))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
def test_environments_are_copied_in_mid_game_with_their_scripts(clone, tmp_path):
    setup = {"rules": [write("tax.lua", "return { toll = function() return 130 end }"), "insurance"], "seat": "random"}
    single, lanes = gymnasium.make(ID, opponents=["random"], **setup), gymnasium.make_vec(ID, num_envs=5, **setup)
    (tmp_path / "tax.lua").unlink()
    single.reset(seed=1)
    lanes.reset(seed=1)
    single.step(1)
    for _ in range(20):
        lanes.step([1] * 5)
    twin, twins = clone(single), clone(lanes)
    same([single.step(1), episode(single)], [twin.step(1), episode(twin)])
    for _ in range(40):
        same(lanes.step([1] * 5), twins.step([1] * 5))


def test_rendering_is_what_record_video_accepts(tmp_path):
    text = gymnasium.make(ID, render_mode="ansi")
    text.reset(seed=1)
    assert "Aquapark" in text.render()
    env = gymnasium.wrappers.RecordVideo(
        gymnasium.make(ID, render_mode="rgb_array", rules=["jackpot"], rounds=8), "videos"
    )
    episode(env, 1)
    env.close()
    assert next((tmp_path / "videos").glob("*.mp4")).stat().st_size > 1000


def test_keywords_that_disagree_are_refused():
    assert gymnasium.make(ID, players=["shrewd", "human"]).reset(seed=1)[1]["seat"] == 1
    for keywords in {"seat": "random"}, {"opponents": ["random"]}:
        with pytest.raises(ValueError, match="disagree"):
            gymnasium.make(ID, players=["shrewd", "human"], **keywords)
    with pytest.raises(ValueError, match="one learner"):
        gymnasium.make(ID, opponents=["human"])
    with pytest.raises(TypeError, match="did you mean 'opponents'"):
        gymnasium.make(ID, opponent="buyer")
    with pytest.raises(TypeError, match="not a set"):
        gymnasium.make(ID, rules={"loan", "trade"})


def test_evaluate_takes_a_table_and_a_seat_and_warns_of_illegal_actions():
    report = europoly.evaluate(last_legal, players=3, seat=2, games=10)
    assert [seat["bot"] for seat in report["players"]] == ["buyer", "buyer", "policy"]
    with pytest.warns(UserWarning, match="illegal action"):
        europoly.evaluate(lambda observations, masks: np.full(len(masks), 2), games=10)


def test_a_failed_reset_leaves_the_sequence_alone():
    failing = []
    opponent = lambda observations, masks: 1 / 0 if failing else last_legal(observations, masks)  # noqa: E731
    env, twin = (gymnasium.make(ID, opponents=[opponent] * 3, seat=3, settings=SEATS) for _ in range(2))
    same(env.reset(seed=1), twin.reset(seed=np.int64(1)))
    failing.append(True)
    with pytest.raises(ZeroDivisionError):
        env.reset(seed=99)
    failing.clear()
    same(episode(env), episode(twin))


def test_the_seed_is_kept_when_the_generator_is_looked_at_first():
    env = europoly.Env(seed=5)
    assert (env.np_random.random(), env.np_random_seed) == (np.random.default_rng(5).random(), 5)
    same(env.reset(), europoly.Env().reset(seed=5))
    assert europoly.VectorEnv(2, seed=5).np_random_seed == 5


@pytest.mark.parametrize("new", [europoly.Env, europoly.VectorEnv, europoly.TextEnv])
def test_an_unknown_option_or_keyword_is_refused_in_the_calls_own_terms(new):
    with pytest.raises(ValueError, match="unknown option 'typo'"):
        new().reset(options={"typo": 1})
    with pytest.raises(TypeError, match=rf"^{new.__name__}\(\) got an unexpected keyword argument 'luck'$"):
        new(luck=1)
    with pytest.raises(TypeError, match="did you mean 'seat'"):
        new(seats=1)
    with pytest.raises(TypeError, match=r"unexpected keyword argument 'state'$"):
        europoly.Game(state=1)


def test_evaluate_tells_policies_apart_and_can_draw_the_seat():
    bots = europoly.evaluate(last_legal, [lambda seen, masks: masks.argmax(1)], games=300, seed=1)["bots"]
    assert [bot["bot"] for bot in bots] == ["policy 1", "policy 2"]
    assert bots[0]["win_rate"] > 0.6 > bots[1]["win_rate"]
    drawn = europoly.evaluate("shrewd", ["random", "buyer"], seat="random", games=6000, seed=1)
    rotated = europoly.simulate(["shrewd", "random", "buyer"], rotate=True, games=6000, seed=1)
    for ours, theirs in zip(drawn["bots"], rotated["bots"], strict=True):
        assert (ours["bot"], ours["win_rate"]) == (theirs["bot"], pytest.approx(theirs["win_rate"], abs=0.04))
    assert max(seat["win_rate"] for seat in drawn["players"]) < drawn["bots"][0]["win_rate"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(("action", "strict"), [(-1, False), (99, False), (2, True)])
def test_a_policy_whose_action_is_refused_is_not_said_to_play_on(action, strict):
    with pytest.raises(ValueError, match=f"action {action}"):
        europoly.VectorEnv(64, lambda seen, masks: np.full(len(masks), action), strict=strict).reset(seed=1)


@pytest.mark.parametrize("kind", [europoly.VectorEnv, europoly.SelfPlay])
def test_without_copies_the_same_observations_come_in_one_array(kind):
    lean, usual = (kind(200, copy=copy, strict=True, rules=["sealed", "houses"]) for copy in (False, True))
    at = 0 if kind is europoly.VectorEnv else europoly.Turn._fields.index("observations")
    kept, first = lean.reset(seed=1)[at], usual.reset(seed=1)[at]
    for _ in range(40):
        actions = lean.sample_actions()
        assert (actions == usual.sample_actions()).all()
        ours, theirs = lean.step(actions), usual.step(actions)
        np.testing.assert_equal(tuple(ours), tuple(theirs))
        assert ours[at] is kept
        assert theirs[at] is not first


def test_sampled_actions_are_legal_and_even():
    env = europoly.VectorEnv(4000)
    with pytest.raises(gymnasium.error.ResetNeeded):
        env.sample_actions()
    masks, actions = env.reset(seed=1)[1]["action_mask"], env.sample_actions()
    assert masks[np.arange(4000), actions].all()
    assert 0.47 < actions[masks[:, 1] == 1].mean() < 0.53


@pytest.mark.filterwarnings("error")
def test_both_versions_are_listed_and_neither_is_out_of_date():
    with pytest.raises(gymnasium.error.VersionNotFound, match=r"\[ `v0`, `v1` \]"):
        gymnasium.spec("Europoly-v2")
    for version in 0, 1:
        spec = gymnasium.make(f"Europoly-v{version}").spec
        assert (spec.name, spec.version) == ("Europoly", version)


def test_a_kept_array_rolls_back_with_its_lanes():
    def opponent(observations, masks):
        if calls.pop():
            raise KeyError
        return last_legal(observations, masks)

    calls = [False] * 100
    envs = europoly.VectorEnv(64, opponent, copy=False)
    kept, info = envs.reset(seed=1)
    before, calls = kept.copy(), [True, False]
    with pytest.raises(KeyError):
        envs.step(last_legal(kept, info["action_mask"]))
    same(kept, before)


@pytest.mark.parametrize("new", [europoly.VectorEnv, europoly.SelfPlay])
def test_a_kept_array_may_be_unpickled_from_read_only_buffers(new):
    envs, buffers = new(4, copy=False), []
    envs.reset(seed=1)
    data = pickle.dumps(envs, protocol=5, buffer_callback=buffers.append)
    again = pickle.loads(data, buffers=[bytes(buffer) for buffer in buffers])
    same(tuple(again.step([0] * 4)), tuple(envs.step([0] * 4)))


@pytest.mark.parametrize("number", [2**63, 2**64, -(2**64), 10**60])
def test_a_huge_number_is_refused_by_its_name(number):
    env, envs = europoly.Env(), europoly.VectorEnv(2)
    env.reset(seed=1), envs.reset(seed=1)
    for play in europoly.Game(seed=1).play, env.step, lambda action: envs.step([action, action]):
        with pytest.raises(ValueError, match="action's number"):
            play(number)
    with pytest.raises(ValueError, match=r"^seed (is too large|cannot be negative)"):
        europoly.Game(seed=2 * number)


def test_a_policy_that_returns_logits_is_told_its_shape():
    with pytest.raises(TypeError, match=r"a policy must return \d+ whole numbers.* shape \(\d+, 15\).* logits"):
        europoly.evaluate(lambda observations, masks: masks * 0.5, games=4)
