"""How well experts play after a minute on one thread, on games that they never met; see docs/experts.md."""

import argparse
import os
import statistics
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import europoly

MAIN = ["plain", "insurance", "auction"]
RULES = "auction deal doubles gamble goals houses inflation insurance jackpot jail loan mortgage neighbours race salary"
SETUPS = ["plain", *RULES.split(), "sealed", "spoils", "teams", "trade", "tycoon"]
SEED = 1000


def setup(name: str) -> dict[str, Any]:
    return {"plain": {}, "tycoon": {"edition": "tycoon"}}.get(name, {"rules": [name]})


def play(name: str, players: list[Any], games: int) -> tuple[float, float]:
    """The first player's percent of wins, and its 95% margin."""
    report = europoly.simulate(players, games=games, seed=SEED, rotate=True, threads=1, **setup(name))
    if len(report["bots"]) == 1:  # All alike, so each has an equal share of the games that were won.
        return 100 * report["bots"][0]["win_rate"] / len(players), 0
    low, high = report["bots"][0]["interval"]
    return 100 * report["bots"][0]["win_rate"], 50 * (high - low)


def trained(name: str, seconds: float, seed: int, players: int = 2, **more: Any) -> europoly.Expert:
    return europoly.train(players, seconds=seconds, seed=seed, threads=1, **setup(name), **more)


def affordable(expert: europoly.Expert) -> int:
    """Fewer games where they are slow."""
    return min(50_000, max(1200, expert.games // 3))


def against_buyer(name: str, seconds: float, seed: int) -> tuple[float, float, europoly.Expert]:
    expert = trained(name, seconds, seed)
    return *play(name, [expert, "buyer"], 50_000), expert


def exploited(name: str, seconds: float, expert: europoly.Expert) -> str:
    hunter = trained(name, seconds, 4, against=expert)
    games = 20_000 if name in MAIN else affordable(expert)
    return "{:.1f} ± {:.1f}".format(*play(name, [hunter, expert], games))


def against_shrewd(name: str, seconds: float, players: int, expert: Any = None) -> tuple[str, europoly.Expert]:
    expert = expert or trained(name, seconds, 1, players)
    games, others = affordable(expert), ["shrewd"] * (players - 1)
    (rate, margin), (par, _) = (play(name, [first, *others], games) for first in (expert, "shrewd"))
    return f"{rate:.1f} ± {margin:.1f} | {par:.1f} | {expert.games:,}", expert


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    seconds = parser.parse_args().seconds
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = {name: [pool.submit(against_buyer, name, seconds, seed) for seed in (1, 2, 3)] for name in MAIN}
        print("| Two players | Against `buyer` | The worst of three |\n|---|--:|--:|")
        for name, own in runs.items():
            rates, margins, _ = zip(*(run.result() for run in own), strict=True)
            print(f"| {name} | {statistics.median(rates):.1f} ± {max(margins):.1f} | {min(rates):.1f} |", flush=True)

        experts = {(name, 2): own[0].result()[2] for name, own in runs.items()}
        tables = [(name, count) for name in SETUPS for count in (2, 4) if (name, count) != ("teams", 2)]
        rows = {it: pool.submit(against_shrewd, it[0], seconds, it[1], experts.get(it)) for it in tables}
        print(f"\n| Rules |{' Among `shrewd`s | `shrewd` | Games learnt |' * 2}\n|---|{'--:|' * 6}")
        for name in SETUPS:
            cells = [rows[name, count].result()[0] if (name, count) in rows else " | | " for count in (2, 4)]
            print(f"| {name} | {' | '.join(cells)} |", flush=True)

        hunts = {name: pool.submit(exploited, name, seconds, rows[name, 2].result()[1]) for name in [*MAIN, "tycoon"]}
        print("\n| Two players | An expert trained against it |\n|---|--:|")
        for name, hunt in hunts.items():
            print(f"| {name} | {hunt.result()} |", flush=True)


if __name__ == "__main__":
    main()
