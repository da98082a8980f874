"""The keywords that every function shares, on their way to the engine."""

from __future__ import annotations

import contextlib
import difflib
import functools
import inspect
import json
import os
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from numbers import Integral
from typing import Any, TypeAlias, TypedDict, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._expert import Expert

Path: TypeAlias = str | os.PathLike[str]
Observations: TypeAlias = NDArray[np.float32]
Masks: TypeAlias = NDArray[np.int8]
Policy: TypeAlias = Callable[[Observations, Masks], ArrayLike]
"""Your agent: a function from observations `(n, entries)` and masks `(n, actions)` to `n` action numbers.

It is asked about many games at once. It sees the spaces of `Europoly-v0`, unless it or the call has a `layout`. If it
returns an illegal action, the first legal one is played, with a warning.
"""
Bot: TypeAlias = Path | Expert
Player: TypeAlias = Bot | Policy
Players: TypeAlias = int | str | Sequence[Player]
Entrants: TypeAlias = Players | Mapping[str, Player]
"""Players, perhaps by the names that a report is to give them."""
Seated: TypeAlias = Player | _native.Player
EnginePlayer: TypeAlias = str | _native.Expert | _native.Player | None
Function = TypeVar("Function", bound=Callable[..., object])


class Setup(TypedDict, total=False):
    """The setup keywords, which the package's docstring explains."""

    edition: Path
    rules: Path | Sequence[Path] | None
    settings: Mapping[str, Any] | None
    rounds: int | None
    names: str | Sequence[str] | None


def check_keywords(
    function: Callable[..., object], given: Mapping[str, object], passes_to: Callable[..., object] | None = None
) -> None:
    """Refuse the keywords that `function` gathered and cannot use, in Python's own words, which TorchRL looks for.

    It can use the setup keywords, and those of the function that it `passes_to`.
    """
    known = Setup.__annotations__.keys() | (_keywords_of(passes_to) if passes_to else set())
    for keyword in sorted(given.keys() - known):
        close = difflib.get_close_matches(keyword, known | _keywords_of(function), 1, 0.7)
        near = "".join(f"; did you mean {it!r}?" for it in close)
        if keyword in ("setups", "layout") and function.__name__.endswith("Env"):
            near = "; it is a keyword of Europoly-v1"
        if keyword in ("hidden_rules", "weight", "weights"):
            key = keyword.replace("weights", "weight")
            near = f"; `{key}` is a key of each dict in an environment's `setups`"
        raise TypeError(f"{function.__name__}() got an unexpected keyword argument {keyword!r}{near}")


def _keywords_of(function: Callable[..., object]) -> set[str]:
    parameters = inspect.signature(function).parameters.values()
    return {parameter.name for parameter in parameters if parameter.kind != parameter.VAR_KEYWORD}


@contextlib.contextmanager
def training_on(threads: int | None) -> Iterator[None]:
    """Within it, an `expert` that must first be trained takes only these threads."""
    before = _native.train_on(threads)
    try:
        yield
    finally:
        _native.train_on(before)


def trains_on_its_threads(function: Function) -> Function:
    """Apply `training_on` to the function's keyword `threads`."""

    @functools.wraps(function)
    def call(*args: Any, **keywords: Any) -> object:
        with training_on(keywords.get("threads")):
            return function(*args, **keywords)

    return cast(Function, call)


def check_options(options: Mapping[str, object] | None, *known: str) -> None:
    for option in sorted((options or {}).keys() - known):
        raise ValueError(f"unknown option {option!r} of reset; it takes {', '.join(known) or 'none'}")


def one_of(what: str, word: object, known: Sequence[str]) -> None:
    if word not in known:
        raise ValueError(f"unknown {what} {word!r}; choose from {', '.join(known)}")


def seated(players: Players | Player, first: str, rest: str) -> list[Player]:
    """Who sits in each seat. A count seats `first`, and `rest` in the other seats."""
    if isinstance(players, Integral | int) or (isinstance(players, str) and players.strip().isdecimal()):
        return [*_native.Options.count(int(players), first, rest)]
    return listed(players)


def listed(players: Player | Sequence[Player]) -> list[Player]:
    if isinstance(players, str):
        return list(players.split(","))
    return list(players) if isinstance(players, Sequence) else [players]


def name_of(bot: Bot) -> str | _native.Expert:
    if callable(bot):
        raise TypeError("this takes a bot or an expert, and not a policy")
    if not isinstance(bot, str | os.PathLike | Expert):
        raise TypeError(f"this takes a bot's name, its file or an Expert, not {type(bot).__name__}")
    return bot._native if isinstance(bot, Expert) else os.fspath(bot)


def names(players: Sequence[Seated]) -> list[EnginePlayer]:
    """To the engine, a policy that it must ask `Policies` about is `None`."""
    for player in players:
        if not (callable(player) or isinstance(player, str | os.PathLike | Expert | _native.Player)):
            kind = type(player).__name__
            raise TypeError(
                f"a player is a bot's name, an Expert, a Lua file or a function of (observations, masks), not {kind}"
            )
    return [it if isinstance(it, _native.Player) else None if callable(it) else name_of(it) for it in players]


def rules_of(rules: Path | Sequence[Path] | None) -> list[str]:
    if isinstance(rules, Set):
        raise TypeError("the order of rules matters, so give a list and not a set")
    if rules and not isinstance(rules, Iterable | os.PathLike):
        raise TypeError(f"rules are a list of names or files, such as ['auction'], not {rules!r}")
    return [os.fspath(rule) for rule in ([rules] if isinstance(rules, str | os.PathLike) else rules or [])]


def to_json(value: object) -> str:
    def plain(item: object) -> object:
        if isinstance(item, np.generic | np.ndarray):
            return item.tolist()
        raise TypeError(f"a setting cannot be a {type(item).__name__}")

    return json.dumps(value, default=plain, allow_nan=False)


class MergedSettings(list[tuple[str, str]]):
    """Each key with its value as JSON, in order. Unlike a dict, it can have two tables for one key."""


def options(players: Sequence[Seated], setup: Setup) -> _native.Options:
    return _options(names(players), setup)


def with_hidden_rules(players: Sequence[EnginePlayer], setup: Setup, hidden: list[str]) -> _native.Setup:
    """The setup that is in force. A bot among its `players` knows the hidden rules, so most are None."""
    return _options(players, {**setup, "rules": rules_of(setup.get("rules")) + hidden}).load()


def _options(players: Sequence[EnginePlayer], setup: Setup) -> _native.Options:
    settings = _settings_of(setup.get("settings"))
    edition = os.fspath(setup.get("edition", "standard"))
    rules = rules_of(setup.get("rules"))
    player_names = _player_names(setup.get("names"))
    return _native.Options(players, edition, rules, settings, setup.get("rounds"), player_names)


def _player_names(given: object) -> list[str]:
    called = given.split(",") if isinstance(given, str) else given or []
    if not isinstance(called, Sequence) or not all(isinstance(name, str) for name in called):
        raise TypeError("names are a list of strings, such as ['Maria', 'Ivan']")
    return list(called)


def _settings_of(given: object) -> list[tuple[str, str]]:
    if isinstance(given, MergedSettings):
        return given
    given = given or {}
    if not isinstance(given, Mapping):
        raise TypeError("settings are a dict, such as {'start_cash': 1200}")
    return [(key, to_json(value)) for key, value in given.items()]


def as_actions(actions: ArrayLike, count: int, subject: str = "there must be") -> NDArray[np.int64]:
    array = np.asarray(actions)
    if array.size != count or array.dtype.kind != "i":
        _check_actions(array, count, subject)
    return np.ascontiguousarray(array.reshape(count), dtype=np.int64)


def _check_actions(array: NDArray[Any], count: int, subject: str) -> None:
    # NumPy holds an integer beyond 64 bits as an object.
    is_whole = array.dtype.kind in "iu" or (array.dtype == object and all(type(it) is int for it in array.flat))
    if array.size != count:
        has_a_row_each = array.ndim == 2 and len(array) == count
        advice = "; if these are logits or probabilities, choose one action from each row" if has_a_row_each else ""
        wanted = f"{count} actions" if is_whole else f"{count} whole numbers"
        message = f"{subject} {wanted}, one for each lane, not an array of shape {array.shape}{advice}"
        raise ValueError(message) if is_whole else TypeError(message)
    if not is_whole:
        raise TypeError(f"actions must be whole numbers, not {array.dtype}")
    if not all(-(2**63) <= int(extreme) < 2**63 for extreme in (array.min(), array.max())):
        raise ValueError("an action's number is too large")


class Policies:
    """Hands the engine's flat batches to whichever of the players' policies must decide."""

    _strict = False

    def __init__(self, players: Sequence[Seated], strict: bool = False) -> None:
        self._strict = strict
        self._policies = {index: player for index, player in enumerate(players) if callable(player)}

    def __bool__(self) -> bool:
        return bool(self._policies)

    def __call__(self, player: int, count: int, observations: Observations, masks: Masks) -> list[int]:
        masks = masks.reshape(count, -1)
        answer = self._policies[player](observations.reshape(count, -1), masks.copy())
        if isinstance(answer, tuple) and any(part is None for part in answer):
            raise TypeError("a policy returns its actions alone; of a pair such as predict's, take the first")
        actions = as_actions(answer, count, "a policy must return")
        plays_on = not self._strict and ((actions >= 0) & (actions < masks.shape[1])).all()
        if plays_on and not masks[np.arange(count), actions].all():
            warnings.warn("a policy chose an illegal action; the first legal one is played instead", stacklevel=1)
        return [int(action) for action in actions.tolist()]
