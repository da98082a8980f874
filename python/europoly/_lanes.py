"""The engine's lanes, as every environment and adapter uses them."""

from __future__ import annotations

import contextlib
import functools
import itertools
import json
import operator
import os
import threading
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias, TypeVar, cast

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._game import Game
from ._layout import Layout, native_of
from ._seating import Table, Tables
from ._setup import Bot, Masks, Observations, Policies, as_actions, check_options, name_of, one_of

Flags: TypeAlias = NDArray[np.bool_]
Reward: TypeAlias = Literal["result", "dense"]
Seeds: TypeAlias = int | Sequence[int | None] | None
Frame: TypeAlias = str | NDArray[np.uint8]
Options: TypeAlias = Mapping[str, Any] | None
Starts: TypeAlias = list[tuple[int | None, _native.Game | None]]
Method = TypeVar("Method", bound=Callable[..., object])

RENDERING = {"render_modes": ["ansi", "rgb_array"], "render_fps": 2}
TICKETS = itertools.count(1)
"""Numbers for steps and resets, by which one can be taken back."""
ENDINGS = np.array(_native.ending_names())

# Apart from the lanes, so that those pickle.
_locks: weakref.WeakKeyDictionary[Lanes, threading.RLock] = weakref.WeakKeyDictionary()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_locks.clear)
    os.register_at_fork(after_in_child=_native.forked)


class Output(NamedTuple):
    observations: Observations
    masks: Masks
    rewards: NDArray[np.float64]
    terminated: Flags
    truncated: Flags
    illegal: Flags
    seats: NDArray[np.int64]


class Successors(NamedTuple):
    """A row for each legal action of each lane, lane by lane."""

    observations: Observations
    """What the player would observe after the action, before any more dice or cards."""
    lanes: NDArray[np.int64]
    actions: NDArray[np.int64]


def whole(seed: SupportsIndex | None) -> int | None:
    """Gymnasium takes no NumPy integer for a seed."""
    return None if seed is None else operator.index(seed)


def engine_seed(generator: np.random.Generator) -> int:
    return int(generator.integers(2**63))


def one_call(method: Method) -> Method:
    """Make a `step` or `reset` one call: threads take turns, and if Ctrl-C loses its result, no lane has changed."""

    @functools.wraps(method)
    def call(self: Any, *args: object, **keywords: object) -> object:
        lanes: Lanes = self._lanes
        lock, ticket = _locks.get(lanes) or _locks.setdefault(lanes, threading.RLock()), next(TICKETS)
        before: dict[str, Any] = {}
        try:
            with lock:
                before = {name: it.copy() if type(it) in (dict, list) else it for name, it in vars(self).items()}
                lanes.ticket = ticket
                return method(self, *args, **keywords)
        except KeyboardInterrupt:
            lanes.native.take_back(ticket)
            vars(self).update(before)
            lanes.restore_kept()
            raise
        except BaseException:
            lanes.restore_kept()
            raise

    return cast(Method, call)


class Lanes:
    ticket = 0
    layout: Layout | None = None
    keeps_ledger = False
    _kept: Observations | None = None
    _weights: list[float] | None = None

    def __init__(
        self,
        count: int,
        tables: Tables,
        autoreset: str,
        seed: int | None,
        reward: Reward,
        strict: bool,
        threads: int = 1,
        render_mode: str | None = None,
        max_steps: int | None = None,
        copy: bool = True,
        ledger: bool = False,
    ) -> None:
        one_of("reward", reward, ["result", "dense"])
        if render_mode is not None:
            one_of("render_mode", render_mode, ["ansi", "rgb_array"])
        # A policy that sits at several tables is asked about them all at once.
        players = [player for table in tables.each for player in table.players]
        first = {id(player): at for at, player in reversed(list(enumerate(players)))}
        numbers = [[first[id(player)] for player in table.players] for table in tables.each]
        if len(numbers) == 1:
            numbers = [list(range(len(players)))]
        config = {
            "lanes": _within("num_envs", count, 1, 2**20),
            "threads": _within("threads", threads, 1, 1024),
            "seat": None,
            "tables": [(_seat(table), own) for table, own in zip(tables.each, numbers, strict=True)],
            "dense": reward == "dense",
            "strict": bool(strict),
            "autoreset": autoreset,
            "max_steps": None if max_steps is None else _within("max_episode_steps", max_steps, 1, 2**63),
            "ledger": bool(ledger),
        }
        setup, *others = (table.setup for table in tables.each)
        actual = [table.actual for table in tables.each]
        self.native = _native.Lanes(setup, json.dumps(config), others, native_of(tables.layout), actual)
        self.set_weights([table.weight for table in tables.each])
        self.keeps_ledger = bool(ledger)
        self.has_hidden_rules = any(setup is not None for setup in actual)
        self.policies, self.layout = Policies(players, strict), tables.layout
        self.count, self.first_seed, self.render_mode = int(count), seed, render_mode
        self.action_names, self.observation_names = self.native.names()
        self._dealt = False
        if not copy:
            self._kept = self._arrays()[0]

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        # An unpickled array may be read-only, or shared with other processes.
        if self._kept is not None:
            self._kept = self._kept.copy()
        if self._weights is not None:
            self.native.set_weights(self._weights)

    def restore_kept(self) -> None:
        """After a call that failed, take the array that is kept for `copy=False` back to where the lanes are."""
        if self._kept is not None and self._dealt:
            # The lanes cannot be read if the failure was that they are in use.
            with contextlib.suppress(RuntimeError):
                self.native.observe_all(self._arrays())

    def observation_space(self) -> spaces.Space[Any]:
        return spaces.Box(-_native.BOUND, _native.BOUND, (len(self.observation_names),), np.float32)

    def action_space(self) -> spaces.Discrete[np.int64]:
        return spaces.Discrete(len(self.action_names))

    def _arrays(self) -> tuple[Observations, Masks]:
        return (
            np.empty((self.count, len(self.observation_names)), np.float32) if self._kept is None else self._kept,
            np.empty((self.count, len(self.action_names)), np.int8),
        )

    def starts(self, options: Options, seed: Seeds, *also: str) -> Starts:
        """The setup and the game that the options of a reset give each lane. With a seed, a game has fresh dice."""
        check_options(options, *also, "game", *(["setup"] if self.layout else []))
        if not options or not options.keys() & {"setup", "game"}:
            return []
        seeds = range(int(seed), int(seed) + self.count) if isinstance(seed, int | np.integer) else seed
        setups, games = (self._by_lane(f"{it}s", options.get(it)) for it in ("setup", "game"))
        starts: Starts = []
        for setup, game, dice in zip(setups, games, self._by_lane("seeds", seeds), strict=True):
            if not isinstance(game, Game | None):
                raise TypeError(f"the option 'game' takes a europoly.Game, not {type(game).__name__}")
            if not isinstance(setup, int | np.integer | None):
                raise TypeError(f"the option 'setup' takes a setup's place in `setups`, not {setup!r}")
            native = None if game is None else (game if dice is None else game.copy(seed=dice))._game
            starts.append((whole(setup), native))
        return starts

    def _by_lane(self, what: str, given: Any) -> list[Any]:
        is_many = isinstance(given, Sequence | np.ndarray) and not isinstance(given, str)
        if is_many and len(given) != self.count:
            raise ValueError(f"the {what} must be {self.count}, one for each lane, not {len(given)}")
        return list(given) if is_many else [given] * self.count

    def reset(self, seed: Seeds = None, options: Options = None, *also: str) -> Output:
        """Lane `i` of seed `s` is a single environment's seed `s + i`. With no seed, each lane goes on with its own."""
        if seed is None and not self._dealt:
            seed = self.first_seed
        starts, chosen = self.starts(options, seed, *also), (options or {}).get("reset_mask")
        if isinstance(seed, int | np.integer):
            seed = range(int(seed), int(seed) + self.count)
        seeds = [
            None if one is None and self._dealt else engine_seed(seeding.np_random(whole(one))[0])
            for one in ([None] * self.count if seed is None else seed)
        ]
        flags = [True] * self.count if chosen is None else np.asarray(chosen, bool).ravel().tolist()
        arrays = self._arrays()
        output = Output._make(arrays + self.native.reset(seeds, flags, starts, arrays, self.policies, self.ticket))
        self._dealt = True
        return output

    def step(self, actions: ArrayLike) -> Output:
        arrays = self._arrays()
        return Output._make(
            arrays + self.native.step(as_actions(actions, self.count), arrays, self.policies, self.ticket)
        )

    def masks(self) -> Masks:
        return self.native.masks()

    def game(self, lane: int) -> Game:
        return Game._of(self.native.game(lane), self.layout)

    def finished_game(self, lane: int) -> Game | None:
        native = self.native.finished_game(lane)
        return native and Game._of(native, self.layout)

    def advice(self, bot: Bot) -> NDArray[np.int64]:
        return self.native.advice(name_of(bot))

    def weights(self) -> NDArray[np.float64]:
        weights = np.array(self._weights or [1.0] * self.native.setup_count(), np.float64)
        # Writing into a copy would silently change nothing.
        weights.flags.writeable = False
        return weights

    def set_weights(self, weights: ArrayLike) -> None:
        array = np.asarray(weights)
        if array.ndim != 1 or array.dtype.kind not in "biuf":
            raise TypeError("the weights are a list of numbers, one for each setup")
        numbers = [float(weight) for weight in array]
        self.native.set_weights(numbers)
        self._weights = numbers

    def ledger(self, by_seat: bool = False) -> dict[str, NDArray[Any]]:
        """What `ledger=True` adds to the infos: of each lane's first learner, or of every seat."""
        if not self.keeps_ledger:
            return {}
        arrays = self.native.ledger(by_seat)
        return arrays | {"ending": ENDINGS[arrays["ending"]]}

    def setups(self) -> dict[str, NDArray[np.int64]]:
        """What `Europoly-v1` adds to the infos."""
        return {"setup": self.native.setups()} if self.layout else {}

    def render(self, lane: int) -> Frame | None:
        if self.render_mode is None:
            return None
        return self.game(lane).board() if self.render_mode == "ansi" else self.game(lane).picture()


class Weighted:
    """The weights of an environment's setups."""

    _lanes: Lanes

    @property
    def weights(self) -> NDArray[np.float64]:
        """How likely each setup is to be drawn, in proportion. Assign a list to change it for later games."""
        return self._lanes.weights()

    @weights.setter
    def weights(self, weights: ArrayLike) -> None:
        self._lanes.set_weights(weights)


class OverLanes(Weighted):
    """What every environment with numbers for observations has."""

    @property
    def layout(self) -> Layout | None:
        """The layout of its observations and actions. It is None for the spaces of `Europoly-v0`."""
        return self._lanes.layout

    def successors(self) -> Successors:
        """Look one action ahead. Asking changes nothing.

        Returns:
            `(observations, lanes, actions)`, with a row for each legal action of each lane. Each observation is the one
            after that action, before any more dice or cards. A lane whose game is over has no row.
        """
        return Successors(*self._lanes.native.successors())


class SingleLane(OverLanes):
    """What every environment of one game tells of it."""

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._lanes.game(0)

    def advice(self, bot: Bot = "shrewd") -> int:
        """Ask what a bot would do. Asking changes nothing.

        Args:
            bot: a bot or an expert.

        Returns:
            Its action. A number between two rungs becomes the nearer rung.
        """
        return int(self._lanes.advice(bot)[0])

    def value(self, expert: Bot) -> float:
        """Ask an expert how the learner stands.

        Args:
            expert: an expert or its file.

        Returns:
            The chance of winning of the learner who must decide, as far as that learner can tell.
        """
        return float(self._lanes.native.values(name_of(expert))[0])

    def finished_game(self) -> Game | None:
        """Get the last game that ended, to save or to review. A reset keeps it.

        Returns:
            A copy of it, or None before any game has ended.
        """
        return self._lanes.finished_game(0)


class Batched(OverLanes):
    """What every batched environment tells of its lanes."""

    def game(self, lane: int) -> Game:
        """Look into a lane.

        Args:
            lane: its number.

        Returns:
            A copy of its game as it stands.
        """
        return self._lanes.game(lane)

    def advice(self, bot: Bot = "shrewd") -> NDArray[np.int64]:
        """Ask what a bot would do in each lane. It runs on the environment's threads, and changes nothing.

        Args:
            bot: a bot or an expert.

        Returns:
            An action for each lane. A number between two rungs becomes the nearer rung.
        """
        return self._lanes.advice(bot)

    def value(self, expert: Bot) -> NDArray[np.float64]:
        """Ask an expert how the learner stands in each lane.

        Args:
            expert: an expert or its file.

        Returns:
            For each lane, the chance of winning of the learner who must decide, as far as that learner can tell.
        """
        return self._lanes.native.values(name_of(expert))

    def finished_game(self, lane: int) -> Game | None:
        """Get the last game that ended in a lane, to save or to review. A reset keeps it.

        Args:
            lane: its number.

        Returns:
            A copy of that game, or None before any has ended.
        """
        return self._lanes.finished_game(lane)


def _seat(table: Table) -> int | None:
    if isinstance(table.seat, str) and table.seat != "random":
        raise ValueError(f"a seat is a number from 0, or 'random', not {table.seat!r}")
    return None if table.seat == "random" else _within("seat", table.seat, 0, len(table.players) - 1)


def _within(name: str, value: int, least: int, most: int) -> int:
    if not least <= operator.index(value) <= most:
        raise ValueError(f"{name} must be from {least} to {most}, not {value}")
    return int(value)
