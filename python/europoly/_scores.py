"""What every suite is scored from, and one score from those of several setups."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from ._lab import Result
from ._layout import Keywords
from ._setup import Bot, Player


class ScoredTable(NamedTuple):
    """One setup of a suite, with whom a policy meets there."""

    keywords: Keywords
    opponents: list[Player]
    informed: list[Bot | None]
    """For the policy and each opponent: None, or a bot that knows the hidden rules and takes over when they begin."""
    seed: int


def mean_over_setups(rates: Sequence[Result], key: str = "win_rate") -> Result:
    """The mean of each rate's `key`, with its `interval`."""
    mean = statistics.fmean(rate[key] for rate in rates)
    # Each setup has dice of its own, so their errors add in squares.
    below, above = (math.hypot(*(rate["interval"][end] - rate[key] for rate in rates)) for end in (0, 1))
    return {key: mean, "interval": [mean - below / len(rates), mean + above / len(rates)]}


def score_of(results: list[Result]) -> Result:
    """The keys that every suite's score has, from the result of each setup."""
    return {
        "games": sum(result["games"] for result in results),
        **mean_over_setups(results),
        "worst": min(results, key=lambda result: result["win_rate"]),
        "results": results,
    }
