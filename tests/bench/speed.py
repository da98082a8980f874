"""Europoly's speed as ratios: each pair is measured back to back several times, and the median is shown."""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", JAX_PLATFORMS="cpu", PYGAME_HIDE_SUPPORT_PROMPT="1")

import europoly
import gymnasium
import numpy as np
import peers

BUILT = Path(__file__).parents[2] / "target" / "release"
CORES = os.sched_getaffinity(0)
SECONDS = 1.0
Rate = Callable[[], float]


@contextmanager
def cores(count: int) -> Iterator[None]:
    os.sched_setaffinity(0, sorted(CORES)[-count:])
    yield
    os.sched_setaffinity(0, CORES)


def floor() -> float:
    with cores(1):
        return float(json.loads(subprocess.check_output([BUILT / "floor", "4", "150000"]))["turns_per_s"])


def command(games: int, threads: int, *more: str) -> list[str]:
    batch = f"simulate --players 4 --seed 1 --json --games {games} --threads {threads}"
    return [str(BUILT / "europoly"), *batch.split(), *more]


def simulate(games: int, threads: int = 1, *more: str) -> float:
    """Turns a second on the clock, with the start of the process counted."""
    with cores(threads):
        started = time.perf_counter()
        turns = json.loads(subprocess.check_output(command(games, threads, *more)))["turns"]
        return float(turns / (time.perf_counter() - started))


def tycoon(compiler: str, games: int) -> float:
    with patch.dict(os.environ, EUROPOLY_COMPILER=compiler):
        return simulate(games, 1, "--edition", "tycoon")


@cache
def expert() -> europoly.Expert:
    return europoly.train(games=30_000, seed=1)


def batch_of(player: Callable[[], Any], games: int) -> float:
    """Two-player games a second."""
    players = [player()] * 2
    with cores(1):
        started = time.perf_counter()
        europoly.simulate(players, games=games, seed=1, threads=1)
        return games / (time.perf_counter() - started)


def peak_megabytes(games: int) -> float:
    peak = 0
    with subprocess.Popen(command(games, 2), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in status if line.startswith("VmHWM"))])
            time.sleep(0.01)
    return peak / 1000


def single(**setup: Any) -> peers.Play:
    env = gymnasium.make("europoly:Europoly-v0", **setup)
    _, info = env.reset(seed=0)
    legal_in = cache(lambda mask: [action for action, legal in enumerate(mask) if legal])
    while True:
        steps, done = 0, False
        while not done:
            legal = legal_in(info["action_mask"].tobytes())
            _, _, terminated, truncated, info = env.step(legal[int(random.random() * len(legal))])
            steps, done = steps + 1, terminated or truncated
        _, info = env.reset()
        yield steps, 1


def vector(lanes: int, version: int = 0, **setup: Any) -> peers.Play:
    env = gymnasium.make_vec(f"europoly:Europoly-v{version}", num_envs=lanes, **setup)
    _, info = env.reset(seed=0)
    rng, finished = np.random.default_rng(0), 0
    # A mask read as a number picks the row that lists its legal actions.
    bits = 2 ** np.arange(len(env.action_names), dtype=np.float32)
    masks = (np.arange(2 ** len(bits))[:, None] >> np.arange(len(bits))) & 1
    legal, counts = np.argsort(-masks, axis=1, kind="stable").astype(np.int8).ravel(), masks.sum(axis=1)
    while True:
        steps = lanes - finished  # A lane that just finished spends this call on its reset.
        rows = (info["action_mask"].astype(np.float32) @ bits).astype(np.intp)
        actions = legal.take(rows * len(bits) + (rng.random(lanes) * counts.take(rows)).astype(np.intp))
        _, _, terminated, truncated, info = env.step(actions)
        finished = int(np.count_nonzero(terminated | truncated))
        yield steps, finished


def lean_vector(lanes: int, version: int = 0, copy: bool = False, **setup: Any) -> peers.Play:
    env = gymnasium.make_vec(f"europoly:Europoly-v{version}", num_envs=lanes, copy=copy, **setup)
    env.reset(seed=0)
    finished = 0
    while True:
        steps = lanes - finished
        _, _, terminated, truncated, _ = env.step(env.sample_actions())
        finished = int(np.count_nonzero(terminated | truncated))
        yield steps, finished


def wide_vector(version: int = 0, **setup: Any) -> peers.Play:
    """The default lanes, where the actions are too many for a table of masks."""
    return lean_vector(peers.LANES, version, copy=True, **setup)


def bare_open_spiel() -> peers.Play:
    import pyspiel

    game = pyspiel.load_game("pig")
    while True:
        state, steps = game.new_initial_state(), 0
        while not state.is_terminal():
            if not state.is_chance_node():
                state.observation_tensor()
                steps += 1
            state.apply_action(random.choice(state.legal_actions()))
        yield steps, 1


def stepping(start: Callable[[], peers.Play], lanes: int = 1) -> Rate:
    """Steps a CPU second, on one core."""

    @cache
    def warm() -> peers.Play:
        play = start()
        peers.run(play, 0.2, 2 * lanes)
        return play

    def rate() -> float:
        with cores(1):
            steps, _, cpu, _ = peers.run(warm(), SECONDS, 2 * lanes)
        return steps / cpu

    return rate


def peer(name: str) -> Rate:
    _, lanes, start = peers.PEERS[name]
    return stepping(start, lanes)


def lanes_alone(lanes: int, threads: int) -> float:
    """Steps a second on the clock, inside `step` alone: choosing the actions is the caller's own serial work."""
    with cores(threads):
        env = gymnasium.make_vec("europoly:Europoly-v0", num_envs=lanes, threads=threads)
        _, info = env.reset(seed=0)
        rng, times = np.random.default_rng(0), []
        while sum(times[30:]) < SECONDS / 2:
            actions = (rng.random(info["action_mask"].shape, np.float32) * info["action_mask"]).argmax(axis=1)
            started = time.perf_counter()
            *_, info = env.step(actions)
            times.append(time.perf_counter() - started)
        return lanes / statistics.mean(times[30:])


@cache
def saved_game(rounds: int) -> Path:
    game = europoly.Game(seed=1, rounds=rounds, settings=RICH, manual=True)
    while game.pending:
        game.play(game.advice("buyer"))
    file = Path(tempfile.mkdtemp()) / "game.json"
    game.save(file)
    return file


def loading(rounds: int) -> float:
    """Rounds a second."""
    file, started = saved_game(rounds), time.perf_counter()
    europoly.Game.load(file)
    return rounds / (time.perf_counter() - started)


RICH = {"start_cash": 1_000_000, "start_bonus": 300}
TWELVE = "auction doubles gamble inflation insurance jackpot loan mortgage neighbours salary spoils trade"
RULES = sorted([*TWELVE.split(), "race"])
# With their games. The last two are written as authors outside the project write them.
LARGER_RULES = {"market": 3_000, "tricks": 10_000, "deal": 10_000, "houses": 20_000}
LARGER_RULES |= {str(Path(__file__).with_name("rules") / name): 5_000 for name in ("hand.lua", "stocks.lua")}


@cache
def in_round(number: int) -> europoly.Game:
    """A game under twelve rules that nobody can lose."""
    settings = RICH | {"rules.inflation.rate": 0, "objects.*.fee": 10}
    game = europoly.Game(seed=1, rounds=100_000, settings=settings, rules=TWELVE.split())
    while game.state()["round"] < number:
        game.play(game.advice("buyer"))
    return game


def undoing(number: int) -> float:
    """Pairs of `play` and `undo` a second, over the 200 decisions from that round on."""
    game, spent = in_round(number).copy(), 0.0
    for _ in range(200):
        move, started = game.advice("buyer"), time.perf_counter()
        game.play(move)
        game.undo()
        spent += time.perf_counter() - started
        game.play(move)
    return 200 / spent


def describing(number: int) -> float:
    """Accounts a second of a game in that round."""
    game, started = in_round(number), time.perf_counter()
    for _ in range(200):
        game.describe(0)
    return 200 / (time.perf_counter() - started)


# In kilobytes. The peak that `getrusage` gives would include that of the parent process.
PEAK = "next(line.split()[1] for line in open('/proc/self/status') if line.startswith('VmHWM'))"
LANES_IN_USE = f"""
import sys, europoly
envs = europoly.VectorEnv(int(sys.argv[1]), rules=["auction"], copy=False)
envs.reset(seed=1)
for _ in range(300):
    envs.step(envs.sample_actions())
print({PEAK})
"""


def lane_bytes() -> float:
    """What one more lane under `auction` adds to a process's peak memory, with its row of output."""
    few, many = 16_384, 65_536
    peaks = [int(subprocess.check_output([sys.executable, "-c", LANES_IN_USE, str(it)])) for it in (few, many)]
    return 1024 * (peaks[1] - peaks[0]) / (many - few)


SUITE_START = f"""
import time, europoly, gymnasium
started = time.perf_counter()
envs = gymnasium.make_vec("europoly:Europoly-v1", num_envs=1024, setups=europoly.suite("rules").train)
envs.reset(seed=1)
envs.step(envs.sample_actions())
print(time.perf_counter() - started, int({PEAK}) / 1000)
"""


def suite_start(repeats: int) -> None:
    """The time up to the first step, and the whole process's peak memory."""
    with cores(1):
        runs = [subprocess.check_output([sys.executable, "-c", SUITE_START]).split() for _ in range(repeats)]
    seconds, megabytes = (statistics.median(map(float, column)) for column in zip(*runs, strict=True))
    print(f"\nThe start of 1024 lanes of the rules suite: {seconds:.2f} s and {megabytes:.0f} MB")


def autosaving(number: int) -> float:
    """`next`s a second at the prompt, each with its autosave, over the 200 from that round on."""
    with tempfile.TemporaryDirectory() as home:
        in_round(number).save(file := Path(home, "start.json"))
        words, pipe = [BUILT / "europoly", "--load", file, "--players", "buyer,buyer"], subprocess.PIPE
        with subprocess.Popen(words, stdin=pipe, stdout=pipe, text=True, env={"EUROPOLY_HOME": home}) as prompt:
            assert prompt.stdin
            assert prompt.stdout
            times = []
            for turns in 1, 200:
                print("next\n" * turns + "state", file=prompt.stdin, flush=True)
                next(line for line in prompt.stdout if line.startswith('{"round"'))
                times.append(time.perf_counter())
            prompt.kill()
    return 200 / (times[1] - times[0])


ONE, MANY = stepping(single), stepping(partial(vector, peers.LANES), peers.LANES)
LEAN = stepping(partial(lean_vector, peers.LANES), peers.LANES)
AUCTION = stepping(partial(vector, peers.LANES, rules=["auction"]), peers.LANES)
TRADE = stepping(partial(lean_vector, peers.LANES, rules=["trade"]), peers.LANES)
BOARDS = europoly.suite("boards").train
WIDE = stepping(wide_vector, peers.LANES)
MANY_BOARDS = stepping(partial(vector, peers.LANES, 1, setups=BOARDS), peers.LANES)
ONE_BOARD = stepping(partial(vector, peers.LANES, 1, setups=[{}]), peers.LANES)
BIDS = [{"settings": {"start_cash": 872 + more}} for more in range(256)]
MANY_AUCTIONS = stepping(partial(vector, peers.LANES, 1, setups=BIDS, rules=["auction"]), peers.LANES)
ONE_AUCTION = stepping(partial(vector, peers.LANES, 1, rules=["auction"]), peers.LANES)


def suite_lanes(name: str, against_expert: bool = False, **keywords: Any) -> Rate:
    """Lanes of a suite's training setups, as the example learner opens them."""
    # Each measure lasts two games for each lane, and an expert's games are slow.
    lanes = 16 if against_expert else peers.LANES

    def start() -> peers.Play:
        suite = europoly.suite(name)
        opponents = {"opponents": suite.expert()} if against_expert else {}
        setups = {"setups": suite.train, "layout": suite.layout, "seat": "random"}
        return lean_vector(lanes, 1, copy=True, **setups, **opponents, **keywords)

    return stepping(start, lanes)


SUITE_LANES = {name: suite_lanes(name) for name in ("tycoon", "boards", "rules", "classic", "bargain", "novelty")}
TIC_TAC_TOE = peer("pgx-tic_tac_toe")
PAIRS: dict[str, tuple[Rate, Rate]] = {
    "simulate / floor": (partial(simulate, 150_000), floor),
    "simulate tycoon / floor": (partial(simulate, 20_000, 1, "--edition", "tycoon"), floor),
    "simulate classic / floor": (partial(simulate, 5_000, 1, "--edition", "classic"), floor),
    "tycoon: machine code / register machine": (partial(tycoon, "on", 20_000), partial(tycoon, "no-native", 3_000)),
    "tycoon: machine code / Luau": (partial(tycoon, "on", 20_000), partial(tycoon, "off", 200)),
    "games of experts / shrewd": (partial(batch_of, expert, 20_000), partial(batch_of, lambda: "shrewd", 200_000)),
    "one environment / CartPole": (ONE, peer("gymnasium-cartpole")),
    "one environment / bare OpenSpiel Pig": (ONE, stepping(bare_open_spiel)),
    "one environment / PettingZoo tic-tac-toe": (ONE, peer("pettingzoo-tictactoe")),
    "one environment / Catanatron": (ONE, peer("catanatron-4p")),
    "1024 lanes under auction / plain": (AUCTION, MANY),
    **{f"1024 lanes of the suite {name} / plain": (rate, WIDE) for name, rate in SUITE_LANES.items()},
    **{
        f"the suite {name}: 16 lanes against its expert / 1024 against buyer": (
            suite_lanes(name, True),
            SUITE_LANES[name],
        )
        for name in ("tycoon", "classic", "bargain", "novelty")
    },
    "1024 plain lanes with a ledger / without": (stepping(partial(wide_vector, ledger=True), peers.LANES), WIDE),
    **{
        f"1024 lanes of the suite {name} with a ledger / without": (suite_lanes(name, ledger=True), SUITE_LANES[name])
        for name in ("tycoon", "boards", "rules")
    },
    "one environment with a ledger / without": (stepping(partial(single, ledger=True)), ONE),
    "1024 lanes over 256 setups / one": (MANY_BOARDS, ONE_BOARD),
    "1024 lanes over 256 setups / v0": (MANY_BOARDS, MANY),
    "1024 lanes over 256 setups under auction / one": (MANY_AUCTIONS, ONE_AUCTION),
    "1024 lean lanes under trade / plain": (TRADE, LEAN),
    "1024 lean lanes / default": (LEAN, MANY),
    "1024 lean lanes / Pgx tic-tac-toe": (LEAN, TIC_TAC_TOE),
    "1024 lanes / Pgx tic-tac-toe": (MANY, TIC_TAC_TOE),
    "1024 lanes / Pgx backgammon": (MANY, peer("pgx-backgammon")),
    "1024 lanes / Pgx Kuhn poker": (MANY, peer("pgx-kuhn_poker")),
    "1024 lanes / EnvPool CartPole": (MANY, peer("envpool-cartpole")),
    "1024 lanes / NumPy CartPole": (MANY, peer("gymnasium-cartpole-vector")),
    "simulate: two threads / one": (partial(simulate, 300_000, 2), partial(simulate, 300_000)),
    "8192 lanes: two threads / one": (partial(lanes_alone, 8192, 2), partial(lanes_alone, 8192, 1)),
    "undo: round 10,000 / round 10": (partial(undoing, 10_000), partial(undoing, 10)),
    "describe in round 10,000 / in round 100": (partial(describing, 10_000), partial(describing, 100)),
    "autosave: round 10,000 / round 10": (partial(autosaving, 10_000), partial(autosaving, 10)),
    "ten times the games": (partial(simulate, 500_000), partial(simulate, 50_000)),
    "ten times the lanes": (partial(lanes_alone, 10_240, 1), partial(lanes_alone, 1024, 1)),
    "ten times the moves in a saved game": (partial(loading, 50_000), partial(loading, 5_000)),
}


def rules(title: str, games: dict[str, int], repeats: int) -> None:
    """Each repeat measures the floor and then every rule, so that it has a mean and a slowest of its own."""
    runs = []
    for _ in range(repeats):
        yardstick = floor()
        runs.append({Path(rule).stem: yardstick / simulate(count, 1, "--rule", rule) for rule, count in games.items()})
        runs[-1] |= {"the mean": statistics.geometric_mean(runs[-1].values()), "the slowest": max(runs[-1].values())}
    for name in runs[0]:
        times = sorted(run[name] for run in runs)
        ratios = f"1/{statistics.median(times):.3g} | 1/{times[-1]:.3g} to 1/{times[0]:.3g}"
        print(f"| {title}: {name} / floor | | | {ratios} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="measure only the rows that hold one of these")
    parser.add_argument("--repeats", type=int, default=7)
    args = parser.parse_args()
    print("| Measure | Ours, a second | Yardstick | Ratio | Range |\n|---|--:|--:|--:|--:|")
    for name, (ours, theirs) in PAIRS.items():
        if any(word in name for word in args.words or [""]):
            runs = [(ours(), theirs()) for _ in range(args.repeats)]
            # For growth, the ratio is that of the times.
            ratios = [10 * b / a if name.startswith("ten times") else a / b for a, b in runs]
            rates = " | ".join(f"{statistics.median(side):,.0f}" for side in zip(*runs, strict=True))
            print(
                f"| {name} | {rates} | {statistics.median(ratios):.3g} | {min(ratios):.3g} to {max(ratios):.3g} |",
                flush=True,
            )
    if not args.words or "rules" in args.words:
        rules("rules", dict.fromkeys(RULES, 10_000), args.repeats)
        rules("larger rules", LARGER_RULES, args.repeats)
        suite_start(args.repeats)
    if not args.words or "memory" in args.words:
        print(f"\nA lane under auction: {lane_bytes():,.0f} bytes")
    if not args.words:
        search = "simulate --players search,buyer --games 1000 --threads 1 --seed 1"
        started = time.perf_counter()
        subprocess.check_output([BUILT / "europoly", *search.split()])
        print(f"\nA thousand games of search against buyer, on one thread: {time.perf_counter() - started:.1f} s")
        print(*(f"\nPeak memory of {games:,} games: {peak_megabytes(games):.1f} MB" for games in (100_000, 5_000_000)))


if __name__ == "__main__":
    main()
