"""Europoly: a board game with house rules in Lua, as games, batches and environments for learning agents."""

import gymnasium

from ._env import Env
from ._expert import Expert
from ._game import Game, Step, play
from ._lab import audit, compare, evaluate, rows, simulate, sweep, tournament, train, tune
from ._native import VERSION, ScriptError
from ._selfplay import SelfPlay, Turn
from ._setup import Policy
from ._vector import VectorEnv

__version__ = VERSION
__all__ = [
    "Env",
    "Expert",
    "Game",
    "Policy",
    "ScriptError",
    "SelfPlay",
    "Step",
    "Turn",
    "VectorEnv",
    "audit",
    "compare",
    "evaluate",
    "play",
    "rows",
    "simulate",
    "sweep",
    "tournament",
    "train",
    "tune",
]

# The environment checks the order of calls itself, and is tested against the checker, so it needs neither wrapper.
gymnasium.register(
    "Europoly-v0",
    entry_point="europoly:Env",
    vector_entry_point="europoly:VectorEnv",
    order_enforce=False,
    disable_env_checker=True,
)
