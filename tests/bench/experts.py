"""How well experts play, on games that they never met; the tables of docs/reference/figures.md."""

import argparse
import os
import statistics
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import europoly
import numpy as np

EDITIONS = ["tycoon", "classic"]
FORMAT_1 = Path(__file__).parents[1] / "fixtures/expert1/tycoon.expert"
TRAINING_SEEDS = (1, 2, 3)
TEST_SEED = 1000


class Figure(NamedTuple):
    value: float
    margin: float
    """Half of its 95% interval."""

    def __str__(self) -> str:
        return f"{self.value:.1f} ± {self.margin:.1f}"


def setup(name: str) -> dict[str, Any]:
    return {} if name == "plain" else {"edition": name} if name in EDITIONS else {"rules": [name]}


@cache
def expert_file(folder: Path, name: str, players: int, seed: int) -> Path:
    """It is trained with the defaults, unless the folder has it."""
    file = folder / f"{name}-{players}-{seed}.expert"
    if not file.exists():
        europoly.train(players, seed=seed, threads=1, out=file, **setup(name))
    return file


def simulate(name: str, players: list[Any], games: int) -> dict[str, Any]:
    """Each deal is played from every seat."""
    return europoly.simulate(players, games=games, seed=TEST_SEED, duplicate=True, threads=1, **setup(name))


def first_players_wins(report: dict[str, Any]) -> Figure:
    """In percent of all the games."""
    low, high = report["bots"][0]["interval"]
    return Figure(100 * report["bots"][0]["win_rate"], 50 * (high - low))


def against(rival: Any, games: int) -> Callable[[str, int, europoly.Expert], list[Figure]]:
    return lambda name, players, expert: [first_players_wins(simulate(name, [expert, *[rival] * (players - 1)], games))]


def of_games_that_end(name: str, players: int, expert: europoly.Expert) -> list[Figure]:
    report = simulate(name, [expert, "shrewd"], 200)
    ended = 1 - report["endings"]["cap"] / report["games"]
    return [Figure(*(number / ended for number in first_players_wins(report)))]


def among_non_traders(name: str, players: int, expert: europoly.Expert) -> list[Figure]:
    """The others answer an offer, which may be with a counter-offer, but never begin one."""
    non_trader = europoly.Expert(expert._native.without_action("offer"))
    return against(non_trader, 240)(name, players, expert)


def among_itself(name: str, players: int, expert: europoly.Expert) -> list[Figure]:
    """The percent of games that end, and the trades that are accepted in a game."""
    games = 80
    record = europoly.record([expert] * players, games=games, seed=TEST_SEED, threads=1, **setup(name))
    ended = games - len(np.unique(record["games"][record["truncated"]]))
    is_accepted = record["actions"] == list(record["action_names"]).index("respond yes")
    trades = np.bincount(record["games"][is_accepted], minlength=games)
    share = ended / games
    # If every game ends, the rule of three gives the margin.
    margin = max(1.96 * (share * (1 - share) / games) ** 0.5, 3 / games)
    return [Figure(100 * share, 100 * margin), Figure(trades.mean(), 1.96 * trades.std(ddof=1) / games**0.5)]


TARGETS = {
    "`tycoon`, against an expert of format 1 with 4000 games": ("tycoon", 2, against(FORMAT_1, 4000)),
    "`classic`, one among three `shrewd`s": ("classic", 4, against("shrewd", 600)),
    "`classic`, one that trades among two that make no offers": ("classic", 3, among_non_traders),
    "`classic`, against `shrewd`, of the games that end": ("classic", 2, of_games_that_end),
    "plain, against `buyer`": ("plain", 2, against("buyer", 200_000)),
    "`insurance`, against `buyer`": ("insurance", 2, against("buyer", 100_000)),
    "`auction`, against `buyer`": ("auction", 2, against("buyer", 60_000)),
    # This comes last, by when its experts have been trained.
    "`classic`, four experts: games that end; trades accepted in a game": ("classic", 4, among_itself),
}
PLAYOUTS = [("plain", 16, 2000), ("tycoon", 8, 400)]


def measure_target(folder: Path, target: str, seed: int) -> list[Figure]:
    name, players, measure = TARGETS[target]
    return measure(name, players, europoly.Expert.load(expert_file(folder, name, players, seed)))


def targets(pool: ProcessPoolExecutor, folder: Path) -> None:
    runs = {
        target: [pool.submit(measure_target, folder, target, seed) for seed in TRAINING_SEEDS] for target in TARGETS
    }
    print("| | The median of three seeds | The worst | Games learnt |\n|---|--:|--:|--:|")
    for target, (name, players, _) in TARGETS.items():
        by_figure = [sorted(figures) for figures in zip(*(run.result() for run in runs[target]), strict=True)]
        medians, worst = ("; ".join(str(figures[place]) for figures in by_figure) for place in (1, 0))
        games = [europoly.Expert.load(expert_file(folder, name, players, seed)).games for seed in TRAINING_SEEDS]
        print(f"| {target} | {medians} | {worst} | {statistics.median(games):,} |", flush=True)
    # These are for attack.py.
    for training in [pool.submit(expert_file, folder, "sealed", 2, seed) for seed in TRAINING_SEEDS]:
        training.result()


def measure_playouts(folder: Path, name: str, playouts: int, games: int) -> str:
    expert = europoly.Expert.load(expert_file(folder, name, 2, 1))
    seconds = []
    for first in expert, expert.with_playouts(playouts):
        began = time.process_time()
        report = simulate(name, [first, expert], games)
        seconds.append((time.process_time() - began) / games)
    # Each of two equal experts has half of the first run's time.
    usual, with_playouts = seconds[0] / 2, seconds[1] - seconds[0] / 2
    time_taken = f"{1000 * with_playouts:.1f} ms | {with_playouts / usual:.0f}"
    return f"| {name} | {playouts} | {first_players_wins(report)} | {time_taken} |"


def playouts(pool: ProcessPoolExecutor, folder: Path) -> None:
    print("| | N | `expert:N` wins | Its time for a game | Times the expert's |\n|---|--:|--:|--:|--:|")
    for row in [pool.submit(measure_playouts, folder, *it) for it in PLAYOUTS]:
        print(row.result(), flush=True)


def main() -> None:
    tables = {table.__name__: table for table in (targets, playouts)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the experts are kept, for a second run and for attack.py")
    parser.add_argument("--only", choices=tables, help="one of the tables")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name, table in tables.items():
            if args.only in (None, name):
                table(pool, args.folder)
                print()


if __name__ == "__main__":
    main()
