"""Europoly: a board game with house rules in Lua, as games, batches and environments for learning agents.

The package is typed, and one wheel serves Python 3.10 and later. Its examples assume `import europoly`.

**Setup keywords.** Wherever a function takes `**setup`, these say what game is played:

- `edition`: the board and its values, as a shipped name or a `.toml` file. The default is `"standard"`.
- `rules`: house rules, as shipped names or `.lua` files, in the order in which they apply.
- `settings`: changes to the edition or to a rule's parameters, such as `{"rules.salary.amount": 50}`.
- `rounds`: an agreed duration, after which the highest worth wins.
- `names`: what the players are called, from the first seat.

**Players.** A bot is a name such as `"shrewd"`, or a `.lua` file. An expert is an `Expert`, an `.expert` file, or
`"expert"`, which is trained on first use. A policy is your own function `policy(observations, masks)`, which is
given a row for each game and returns an action for each.

**Errors.** A wrong move, edition, setting or bot raises `ValueError`, and a file that cannot be opened `OSError`.
A failing Lua script raises `ScriptError`.

**Threads.** Every call is safe from any thread. Threads that share a `Game` or an environment take turns with it,
and copies work side by side. Batches, `train`, `hint`, the bot `search`, `log` and batched steps release the GIL, and
stop at Ctrl-C with `KeyboardInterrupt`.

**Adapters.** `europoly.pettingzoo`, `.sb3`, `.rllib`, `.ray` and `.openspiel` each need the extra of their name, as in
`pip install '.[sb3]'`, and their own import.
"""

import gymnasium

from . import reports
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
    "reports",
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
