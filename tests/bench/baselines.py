"""The tables of docs/research/benchmark.md, from one run. It needs torch, for the example learner."""

import argparse
import json
import os
import statistics
import sys
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[2] / "python/examples"))

import europoly
import generalise
import numpy as np
from europoly._novelty import novelty_score
from europoly._reference import informed_keywords, known_keywords, reference_expert
from europoly._scores import ScoredTable, score_of
from numpy.typing import NDArray

FIRST_SUITES = ["tycoon", "boards", "rules"]
SUITES = ["classic", "bargain", "novelty", *FIRST_SUITES]
UPDATES = dict.fromkeys(SUITES, 400) | {"classic": 200}
EXPERT_GAMES = {
    "classic": 2000,
    "bargain": 4000,
    "novelty": 10_000,
    "tycoon": 12_000,
    "boards": 30_000,
    "rules": 12_000,
}
"""For each test setup."""
TEST_GAMES = {"classic": 400, "bargain": 1200}
"""The first of the suite's games, where experts are slow."""
Score = dict[str, Any]
Scores = dict[tuple[str, str], Score]
"""By row, and by opponent."""


def opponents_in(name: str) -> list[str]:
    return ["buyer", "expert"] if name in FIRST_SUITES else ["expert"]


def scored(row: str, player: Any, name: str, about: Score | None = None) -> Scores:
    score = partial(europoly.benchmark, player, name, games=TEST_GAMES.get(name))
    return {(row, opponent): score(opponent=opponent) | (about or {}) for opponent in opponents_in(name)}


def bot(name: str, which: str) -> Scores:
    return scored(f"`{which}`", which, name)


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


def constant(name: str) -> Scores:
    """The best against `buyer` that two passes over the kinds find, on up to 40 of the training setups."""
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
    return scored("the best constant policy", policy, name)


class Watchful:
    """A policy that raises an alarm by a two-sided CUSUM of its wins and of the games' lengths. It does not adapt."""

    SLACK = 0.5
    """In standard deviations."""
    FALSE_ALARMS = 0.1
    """In 30 games with no change, which is the mean wait for one."""

    def __init__(self, policy: europoly.Policy, suite: europoly.Suite) -> None:
        self.policy = policy
        practice = {"games": 6000, "seed": 1, "seat": "random", "layout": suite.layout, **suite.train[0]}
        results = europoly.evaluate(policy, suite.expert(), results=True, **practice)["results"]
        measures = np.array([self.measures(result) for result in results])
        self.mean, self.deviation = measures.mean(axis=0), measures.std(axis=0)
        peaks = []
        for start in range(0, len(results), 30):
            self.begin_run()
            peaks.append(max(self.add(result) for result in results[start : start + 30]))
        self.threshold = np.quantile(peaks, 1 - self.FALSE_ALARMS)

    @staticmethod
    def measures(result: Score) -> list[float]:
        return [result["win"], result["rounds"]]

    def add(self, result: Score) -> float:
        surprise = (self.measures(result) - self.mean) / self.deviation
        self.sums = np.maximum(0, self.sums + np.array([surprise, -surprise]) - self.SLACK)
        return float(self.sums.max())

    def __call__(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> Any:
        return self.policy(observations, masks)

    def begin_run(self) -> None:
        self.sums = np.zeros((2, 2))

    def end_game(self, result: Score) -> bool:
        return bool(self.add(result) > self.threshold)


def learner(name: str, seed: int, blind: bool) -> Scores:
    suite = europoly.suite(name)
    policy, took = generalise.trained(suite, UPDATES[name], seed, blind)
    player = Watchful(policy, suite) if name == "novelty" else policy
    return scored("the learner, blind" if blind else "the learner", player, name, took)


def trained(name: str, setup: dict[str, Any], seed: int) -> europoly.Expert:
    return europoly.train(games=EXPERT_GAMES[name], seed=seed, threads=1, **setup)


def decisions_of(expert: europoly.Expert, setup: dict[str, Any]) -> float:
    """An estimate: its games of training, times the decisions in a game against itself."""
    table = setup | {"players": [expert] * setup["players"]}
    report = europoly.simulate(games=20, seed=1, threads=1, **table)
    return float(expert.games * report["decisions"] / report["games"])


def one_for_each_setup(row: str, name: str, experts: list[europoly.Expert], opponents: list[str]) -> Scores:
    """Each plays the suite's own dice for its setup."""
    suite = europoly.suite(name)
    setups = [known_keywords(setup) for setup in suite.test]
    decisions = sum(decisions_of(expert, setup) for expert, setup in zip(experts, setups, strict=True))
    scores = {}
    for opponent in opponents:
        results = []
        for at, player in enumerate(experts):
            alone = replace(suite, test=[suite.test[at]], seed=suite.seed + at)
            results.append(europoly.benchmark(player, alone, opponent=opponent, games=TEST_GAMES.get(name)))
        scores[row, opponent] = score_of(results) | {"decisions": decisions}
    return scores


def expert(name: str, seed: int) -> Scores:
    suite = europoly.suite(name)
    if name == "novelty":
        return knowing_or_not(suite, seed)
    experts = [trained(name, known_keywords(setup), seed) for setup in suite.test]
    scores = one_for_each_setup("an expert", name, experts, opponents_in(name))
    if name == "bargain":
        scores |= scored("an expert that never trades", never_trading(experts[0]), name)
    return scores


def never_trading(expert: europoly.Expert) -> europoly.Expert:
    return europoly.Expert(expert._native.without_action("offer").always_answering("respond no"))


def knowing_or_not(suite: europoly.Suite, seed: int) -> Scores:
    """One expert plays every game. Or from the change on, one that was trained under the new rule takes over."""
    known = known_keywords(suite.test[0])
    unaware = trained(suite.name, known, seed)
    decisions = decisions_of(unaware, known)
    scores = scored("an expert", unaware, suite.name, {"decisions": decisions})
    tables = []
    for at, setup in enumerate(suite.test):
        whole = informed_keywords(setup)
        informed = trained(suite.name, whole, seed)
        decisions += decisions_of(informed, whole)
        tables.append(ScoredTable(setup, [suite.expert(at)], [informed, reference_expert(whole)], suite.seed + at))
    score = novelty_score(unaware, tables, suite.layout, suite.games, threads=1)
    return scores | {("an expert that knows the new rule", "expert"): score | {"decisions": decisions}}


def reference(name: str) -> Scores:
    """Against itself it wins an equal share, so it is scored only against `buyer`, or without trading."""
    suite = europoly.suite(name)
    if name == "bargain":
        return scored("the reference expert, never trading", never_trading(suite.expert()), name)
    return one_for_each_setup("the reference expert", name, [*map(suite.expert, range(len(suite.test)))], ["buyer"])


def told(work: Callable[..., Scores], *arguments: Any) -> Scores:
    scores = work(*arguments)
    for key, score in scores.items():
        print(json.dumps([work.__name__, *arguments, *key, score]), file=sys.stderr, flush=True)
    return scores


def percent(rate: Score, key: str = "win_rate") -> str:
    low, high = rate["interval"]
    return f"{100 * rate[key]:.1f} ± {50 * (high - low):.1f}"


def by_win_rate(seeds: list[Score]) -> list[Score]:
    return sorted(seeds, key=lambda score: score["win_rate"])


def median(seeds: list[Score]) -> Score:
    return by_win_rate(seeds)[(len(seeds) - 1) // 2]


def cell(seeds: list[Score]) -> str:
    """The median seed with its worst setup, above the range of all seeds."""
    if not seeds:
        return ""
    middle = median(seeds)
    text = percent(middle)
    if len(middle["results"]) > 1:
        text += f" ({100 * middle['worst']['win_rate']:.1f})"
    if len(seeds) > 1:
        lowest, *_, highest = (100 * score["win_rate"] for score in by_win_rate(seeds))
        text += f"<br>{lowest:.1f}–{highest:.1f}"
    return text


def print_table(title: str, columns: list[str], rows: dict[str, list[str]]) -> None:
    print(f"\n| {title} | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row, cells in rows.items():
        if any(cells):
            print(f"| {row} | {' | '.join(cells)} |")


def print_tables(found: dict[tuple[str, str, str], list[Score]]) -> None:
    """`found` has the scores of all seeds, by row, opponent and suite."""
    rows = sorted({row for row, _, _ in found}, key=lambda row: ("expert" in row, "learner" in row, row))
    for opponent, names in ("expert", SUITES), ("buyer", FIRST_SUITES):
        cells = {row: [cell(found[row, opponent, name]) for name in names] for row in rows}
        print_table(f"Against `{opponent}`", [f"`{name}`" for name in names], cells)

    in_novelty = {row: median(seeds) for row in rows if (seeds := found[row, "expert", "novelty"])}
    phases = ["before", "just_after", "long_after"]
    print_table("`novelty`", phases, {row: [percent(it[phase]) for phase in phases] for row, it in in_novelty.items()})
    for score in found["the learner", "expert", "novelty"]:
        print(f"\nThe learner's detection: {score['detection']}")

    def cost(row: str, key: str, form: Callable[[float], str]) -> list[str]:
        by_suite = [found[row, "expert", name] or found[row, "buyer", name] for name in SUITES]
        values = [sorted(score[key] for score in seeds if key in score) for seeds in by_suite]
        return [form(statistics.median(own)) if own else "" for own in values]

    costs = {f"{row}: decisions": cost(row, "decisions", lambda count: f"{count / 1e6:.1f}M") for row in rows}
    costs["the learner: seconds"] = cost("the learner", "seconds", "{:.0f}".format)
    costs["the environment's share of those"] = cost("the learner", "environment_share", "{:.0%}".format)
    print_table("Training", [f"`{name}`" for name in SUITES], costs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=3)
    seeds = range(1, parser.parse_args().seeds + 1)
    jobs: list[tuple[Any, ...]] = []
    for name in SUITES:
        jobs += [(learner, name, seed, False) for seed in seeds]
        jobs += [(learner, name, seed, True) for seed in seeds if name in ("boards", "rules")]
        jobs += [(expert, name, seed) for seed in seeds]
        jobs += [(bot, name, which) for which in ("random", "shrewd")]
        jobs += [(constant, name)] if name in FIRST_SUITES else []
        jobs += [(reference, name)] if name in (*FIRST_SUITES, "bargain") else []

    found: dict[tuple[str, str, str], list[Score]] = defaultdict(list)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        runs = [(job[1], pool.submit(told, *job)) for job in jobs]
        for name, run in runs:
            for (row, opponent), score in run.result().items():
                found[row, opponent, name].append(score)
    print_tables(found)


if __name__ == "__main__":
    main()
