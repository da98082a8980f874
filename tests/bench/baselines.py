"""The table of docs/benchmark.md. It needs torch, for the example learner."""

import argparse
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import europoly
import numpy as np
from numpy.typing import NDArray

LEARNER = Path(__file__).parents[2] / "python/examples/generalise.py"
SUITES = ["tycoon", "boards", "rules"]
EXPERT_GAMES = {"tycoon": 12_000, "boards": 200_000, "rules": 60_000}
Score = dict[str, Any]


class Constant:
    """For each kind of decision it has one action, and takes the legal one nearest to that in number."""

    def __init__(self, layout: europoly.Layout) -> None:
        self.kinds = [at for at, name in enumerate(layout.observation_names) if name.startswith("step.")]
        self.wanted = np.zeros(len(self.kinds), int)
        self.met = np.zeros((len(self.kinds), len(layout.action_names)), bool)

    def __call__(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        kinds = observations[:, self.kinds].argmax(axis=1)
        np.logical_or.at(self.met, kinds, masks == 1)
        distances = np.abs(np.arange(masks.shape[1]) - self.wanted[kinds, None])
        return np.where(masks == 1, distances, masks.shape[1]).argmin(axis=1)


def constant(name: str) -> Score:
    """The best that two passes over the kinds find, on up to 40 of the training setups and other dice."""
    suite = europoly.suite(name)
    policy, setups = Constant(suite.layout), suite.train[:: max(1, len(suite.train) // 40)]
    batch = {"games": max(400, 1000 // len(setups)), "duplicate": True, "layout": suite.layout}

    def wins(kind: int, action: int) -> float:
        policy.wanted[kind] = action
        reports = (europoly.evaluate(policy, seed=at, **batch, **setup) for at, setup in enumerate(setups))
        return statistics.fmean(report["bots"][0]["win_rate"] for report in reports)

    wins(0, 1)
    for kind in [*range(len(policy.kinds))] * 2:
        met = np.flatnonzero(policy.met[kind])
        tried = [policy.wanted[kind], *met[:: len(met) // 8 + 1], *met[-1:]]
        policy.wanted[kind] = max(dict.fromkeys(tried), key=lambda action: wins(kind, action))
    return europoly.benchmark(policy, suite)


def expert(name: str) -> Score:
    """Each is trained on one test setup. It plays the suite's own dice for that setup, by its place."""
    suite, scores = europoly.suite(name), []
    for at, setup in enumerate(suite.test):
        trained = europoly.train(games=EXPERT_GAMES[name], seed=1, threads=1, **setup)
        alone = replace(suite, test=[setup], seed=suite.seed + at)
        scores.append(europoly.benchmark(trained, alone))
    mean = statistics.fmean(score["win_rate"] for score in scores)
    reach = float(np.linalg.norm([margin(score) for score in scores])) / len(scores)
    worst = min(scores, key=lambda score: score["win_rate"])
    return {"win_rate": mean, "interval": [mean - reach, mean + reach], "worst": worst}


def bot(name: str, which: str) -> Score:
    return europoly.benchmark(which, name)


def learner(name: str, seed: int, *flags: str) -> Score:
    score: Score = json.loads(subprocess.check_output([sys.executable, LEARNER, name, f"--seed={seed}", *flags]))
    return score


def margin(score: Score) -> float:
    return float(score["interval"][1] - score["interval"][0]) / 2


def told(work: Callable[..., Score], *arguments: Any) -> Score:
    score = work(*arguments)
    print(work.__name__, *arguments, json.dumps(score), file=sys.stderr, flush=True)
    return score


def cell(scores: list[Score]) -> str:
    """Of several seeds: the median one, and the range of all."""
    scores = sorted(scores, key=lambda score: score["win_rate"])
    middle, (low, high) = scores[(len(scores) - 1) // 2], (100 * scores[end]["win_rate"] for end in (0, -1))
    text = f"{100 * middle['win_rate']:.1f} ± {100 * margin(middle):.1f} ({100 * middle['worst']['win_rate']:.1f})"
    return text + (f", seeds {low:.1f}–{high:.1f}" if len(scores) > 1 else "")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    rows: dict[tuple[str, str], list[Any]] = {}
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        for name in SUITES:
            rows["random", name] = [pool.submit(told, bot, name, "random")]
            rows["constant", name] = [pool.submit(told, constant, name)]
            rows["shrewd", name] = [pool.submit(told, bot, name, "shrewd")]
            rows["expert", name] = [pool.submit(told, expert, name)]
        for seed in range(1, parser.parse_args().seeds + 1):
            for name in reversed(SUITES):
                for row, flags in ("learner", []), ("blind learner", ["--blind"]):
                    rows.setdefault((row, name), []).append(pool.submit(told, learner, name, seed, *flags))
        print(f"| | {' | '.join(SUITES)} |\n|---|{'--:|' * len(SUITES)}")
        for row in dict.fromkeys(row for row, _ in rows):
            print(f"| {row} | {' | '.join(cell([run.result() for run in rows[row, name]]) for name in SUITES)} |")


if __name__ == "__main__":
    main()
