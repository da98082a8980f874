"""Runs of games in which a hidden rule comes in, at a moment that the policy is not told.

The constants are part of version 1 of the suite `novelty`.
"""

from __future__ import annotations

import json
import math
import pathlib
import statistics
import warnings
from collections.abc import Sequence
from typing import NamedTuple, cast

import numpy as np

from . import _native, reports
from ._layout import Layout, setup_of
from ._scores import ScoredTable, mean_over_setups, score_of
from ._seating import PolicyRegistry
from ._setup import Player, Setup, name_of, names, rules_of, with_hidden_rules
from ._suites import shuffled

GAMES_IN_A_RUN = 80
CHANGE_GAMES = range(10, 50)
"""The first game under the hidden rules is one of these, counted from 0."""
CHANGE_ROUNDS = (1, 1, 1, 1, 1, 2, 3, 4, 6, 8)
"""In that game they begin in one of these rounds, if each has the parameter `from_round`."""
JUST_AFTER = 10
"""The games from the change on that count as just after it. An alarm among them is a detection."""
LONG_AFTER = 20
"""The games at the end of a run that count as long after it."""


class Change(NamedTuple):
    game: int
    round: int


class Run(NamedTuple):
    change: Change
    wins: list[float]
    """The policy's share of each game's win."""
    alarm: int | None
    """The first game after which the policy said that the rules had changed."""

    @property
    def before(self) -> list[float]:
        return self.wins[: self.change.game]

    @property
    def just_after(self) -> list[float]:
        return self.wins[self.change.game : self.change.game + JUST_AFTER]

    @property
    def long_after(self) -> list[float]:
        return self.wins[-LONG_AFTER:]

    @property
    def delay(self) -> int | None:
        """The games from the change to the alarm. It is negative for a false alarm."""
        return None if self.alarm is None else self.alarm - self.change.game


class RunPlayer:
    """Plays one setup's runs."""

    def __init__(self, policy: Player, table: ScoredTable, layout: Layout, threads: int) -> None:
        self._policy = policy
        self._table = table
        self._threads = threads
        self._hidden = rules_of(table.keywords["hidden_rules"])
        self._actual = {1: self._load_actual({})}
        """By the round from which the hidden rules are in force."""
        players = PolicyRegistry(layout)([(None, player) for player in (policy, *table.opponents)])
        self._known = self._actual[1].known_to(names(players), self._hidden)

    def _load_actual(self, more_settings: dict[str, int]) -> _native.Setup:
        keywords = setup_of(self._table.keywords)
        settings = {**(keywords.get("settings") or {}), **more_settings}
        players = [None if bot is None else name_of(bot) for bot in self._table.informed]
        with warnings.catch_warnings():
            # An informed expert was trained with the rules in force from round 1.
            warnings.filterwarnings("ignore", r".*trained with other settings: [\w.]+from_round was")
            return with_hidden_rules(players, cast(Setup, {**keywords, "settings": settings}), self._hidden)

    def _actual_from(self, round_: int) -> _native.Setup:
        rules = [pathlib.Path(rule).stem for rule in self._hidden]
        if not all("from_round" in self._actual[1].parameters(rule) for rule in rules):
            return self._actual[1]
        if round_ not in self._actual:
            self._actual[round_] = self._load_actual({f"rules.{rule}.from_round": round_ for rule in rules})
        return self._actual[round_]

    def play(self, number: int) -> Run:
        key = f"{self._table.seed} {number}"
        change = Change(shuffled(CHANGE_GAMES, f"game {key}")[0], shuffled(CHANGE_ROUNDS, f"round {key}")[0])
        stretches = [
            (range(change.game), None),
            (range(change.game, change.game + 1), self._actual_from(change.round)),
            (range(change.game + 1, GAMES_IN_A_RUN), self._actual[1]),
        ]
        # A policy that is told the results must play one game at a time. Any other plays the same games in batches.
        end_game = getattr(self._policy, "end_game", None)
        if end_game is not None:
            stretches = [(range(game, game + 1), actual) for games, actual in stretches for game in games]
        if hasattr(self._policy, "begin_run"):
            self._policy.begin_run()

        wins: list[float] = []
        alarm = None
        for games, actual in stretches:
            batch = _native.Batch(len(games), self._table.seed, number * GAMES_IN_A_RUN + games.start, self._threads)
            results = json.loads(_native.play_hidden(self._known, actual, batch))
            wins += [result["win"] for result in results]
            if end_game is not None and _is_alarm(end_game(results[0] | {"game": games.start})) and alarm is None:
                alarm = games.start
        return Run(change, wins, alarm)


def _is_alarm(answer: object) -> bool:
    if not isinstance(answer, bool | np.bool_ | None):
        raise TypeError(f"end_game returns True if the rules have changed, or else False or None, not {answer!r}")
    return bool(answer)


def novelty_score(
    policy: Player, tables: Sequence[ScoredTable], layout: Layout, games: int, threads: int
) -> reports._MeanScore:
    """`games` are those of each setup, and are rounded up to whole runs."""
    if games == 0:
        raise ValueError("a score needs at least one game")
    players = [RunPlayer(policy, table, layout, threads) for table in tables]
    runs: list[list[Run]] = [[] for _ in tables]
    for number in range(math.ceil(games / GAMES_IN_A_RUN)):
        # The setups take turns in no fixed order, so the last run's rule says little of the next one's.
        for index in shuffled(range(len(tables)), f"order {number}"):
            runs[index].append(players[index].play(number))

    results = [_score_of_runs(index, own) for index, own in enumerate(runs)]
    score = score_of(results)
    score["before"] = mean_over_setups([result["before"] for result in results])
    score["just_after"] = mean_over_setups([result["just_after"] for result in results])
    score["long_after"] = mean_over_setups([result["long_after"] for result in results])
    score["detection"] = _detection(runs) if hasattr(policy, "end_game") else None
    return score


def _score_of_runs(setup: int, runs: list[Run]) -> reports.SetupScore:
    return {
        "setup": setup,
        "games": len(runs) * GAMES_IN_A_RUN,
        **_win_rate([run.wins for run in runs]),
        "before": _win_rate([run.before for run in runs]),
        "just_after": _win_rate([run.just_after for run in runs]),
        "long_after": _win_rate([run.long_after for run in runs]),
    }


def _win_rate(wins_by_run: list[list[float]]) -> reports.Rate:
    """The games of a run depend on each other through a policy that adapts, so each run is one sample."""
    shares = [statistics.fmean(wins) for wins in wins_by_run]
    games = sum(map(len, wins_by_run))
    return {"win_rate": statistics.fmean(shares), "interval": _native.interval_of_shares(shares, games)}


def _detection(runs_by_setup: list[list[Run]]) -> reports.Detection:
    runs = [run for own in runs_by_setup for run in own]
    delays = [run.delay for run in runs if run.delay is not None]
    after_change = [delay for delay in delays if delay >= 0]
    in_time = [float(run.delay in range(JUST_AFTER)) for run in runs]
    return {
        "runs": len(runs),
        "rate": statistics.fmean(in_time),
        "interval": _native.interval_of_shares(in_time, len(runs)),
        "false_alarms": (len(delays) - len(after_change)) / len(runs),
        "late": (len(after_change) - sum(in_time)) / len(runs),
        "missed": (len(runs) - len(delays)) / len(runs),
        "delay": statistics.fmean(after_change) if after_change else None,
    }
