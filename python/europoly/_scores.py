"""What every suite is scored from, and one score from those of several setups."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from . import reports
from ._layout import Keywords
from ._setup import Bot, Player


class ScoredTable(NamedTuple):
    """One setup of a suite, with whom a policy meets there."""

    keywords: Keywords
    opponents: list[Player]
    informed: list[Bot | None]
    """For the policy and each opponent: None, or a bot that knows the hidden rules and takes over when they begin."""
    seed: int


def mean_over_setups(rates: Sequence[reports.Rate]) -> reports.Rate:
    mean = statistics.fmean(rate["win_rate"] for rate in rates)
    # Each setup has dice of its own, so their errors add in squares.
    below, above = (math.hypot(*(rate["interval"][end] - rate["win_rate"] for rate in rates)) for end in (0, 1))
    return {"win_rate": mean, "interval": [mean - below / len(rates), mean + above / len(rates)]}


def score_of(results: list[reports.SetupScore]) -> reports._MeanScore:
    mean = mean_over_setups(results)
    return {
        "games": sum(result["games"] for result in results),
        "win_rate": mean["win_rate"],
        "interval": mean["interval"],
        "worst": min(results, key=lambda result: result["win_rate"]),
        "results": results,
    }
