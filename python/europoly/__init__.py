"""Europoly: a board game with house rules in Lua, as games, batches and environments for learning agents."""

import gymnasium

from ._benchmark import benchmark
from ._env import Env, EnvV1
from ._expert import Expert
from ._exploitability import exploitability
from ._game import Game, Step
from ._lab import audit, compare, evaluate, rows, simulate, sweep, tournament, train, tune
from ._layout import Layout
from ._matrices import Matrices
from ._native import VERSION, ScriptError
from ._record import record
from ._selfplay import SelfPlay, Turn
from ._setup import Policy
from ._suites import Suite, suite
from ._table import play, serve
from ._text import TextEnv
from ._vector import VectorEnv, VectorEnvV1

__version__ = VERSION
__all__ = [
    "Env",
    "EnvV1",
    "Expert",
    "Game",
    "Layout",
    "Matrices",
    "Policy",
    "ScriptError",
    "SelfPlay",
    "Step",
    "Suite",
    "TextEnv",
    "Turn",
    "VectorEnv",
    "VectorEnvV1",
    "audit",
    "benchmark",
    "compare",
    "evaluate",
    "exploitability",
    "play",
    "record",
    "rows",
    "serve",
    "simulate",
    "suite",
    "sweep",
    "tournament",
    "train",
    "tune",
]

# The environment checks the order of calls itself, and is tested against the checker, so it needs neither wrapper.
for _id, _suffix in ("Europoly-v0", ""), ("Europoly-v1", "V1"):
    gymnasium.register(
        _id,
        entry_point=f"europoly:Env{_suffix}",
        vector_entry_point=f"europoly:VectorEnv{_suffix}",
        order_enforce=False,
        disable_env_checker=True,
    )
gymnasium.register("EuropolyText-v0", entry_point="europoly:TextEnv", order_enforce=False, disable_env_checker=True)


class _Alongside(int):
    """A version that is kept up beside the earlier ones. Gymnasium calls an id out of date if another is greater."""

    def __gt__(self, other: int) -> bool:
        return False


gymnasium.spec("Europoly-v1").version = _Alongside(1)
