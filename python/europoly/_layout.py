"""Several setups, and one layout of observations and actions for all of them."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._matrices import Matrices, MatrixIndex
from ._setup import (
    Masks,
    MergedSettings,
    Observations,
    Player,
    Setup,
    listed,
    names,
    one_of,
    options,
    rules_of,
    seated,
    with_hidden_rules,
)

Keywords: TypeAlias = Mapping[str, Any]
Setups: TypeAlias = Sequence[Keywords]
Result = TypeVar("Result")

KEYWORDS = ["players", "opponents", *Setup.__annotations__, "hidden_rules", "weight"]


class Layout:
    """One fixed list of observation entries, and one of actions, for several setups.

    A setup that does not fit a layout is refused, so a trained network is never shown entries that have moved. Pickle
    the layout with your weights. A policy whose attribute `layout` is a `Layout` is shown that one wherever it plays.

    Args:
        setups: dicts of setup keywords, as in `EnvV1`. Their order makes no difference.

    Example:
        >>> layout = europoly.Layout([{}, {"rules": ["insurance"]}])
        >>> layout.action_names[-2:]
        ['insure no', 'insure yes']
    """

    def __init__(self, setups: Setups) -> None:
        self._native = _native.lay_out(for_each("setups", setups, {}, lambda name, it: (name, bare(it))))

    @classmethod
    def _of(cls, native: _native.Layout) -> Layout:
        layout = cls.__new__(cls)
        layout._native = native
        return layout

    @property
    def action_names(self) -> list[str]:
        """The move that each action's number stands for."""
        return self._native.names()[0]

    @property
    def observation_names(self) -> list[str]:
        """The name of each entry of an observation."""
        return self._native.names()[1]

    def split(self, observations: Any) -> Matrices:
        """Split observations into three matrices, for models that attend to players and objects.

        Args:
            observations: a NumPy array or a torch tensor, of shape `(..., entries)`.

        Returns:
            Arrays or tensors. Each entry is in exactly one cell, whatever the house rules.
        """
        return self._matrix_index.split(observations)

    @property
    def columns(self) -> Matrices:
        """The names of the columns of each matrix of `split`."""
        return Matrices(*map(list, self._matrix_index.columns))

    @property
    def object_names(self) -> list[str]:
        """The id of each row of `objects`, in board order."""
        return [id_ for id_, _, _ in self._native.objects()]

    @property
    def object_squares(self) -> NDArray[np.int64]:
        """The square on which each object stands."""
        return np.array([square for _, square, _ in self._native.objects()], np.int64)

    @property
    def group_names(self) -> list[str]:
        """The ids of the objects' groups, in board order."""
        return list(dict.fromkeys(group for _, _, group in self._native.objects() if group is not None))

    @property
    def object_groups(self) -> NDArray[np.int64]:
        """Each object's index in `group_names`. It is -1 if it has no group, or if the setups disagree."""
        places = {group: place for place, group in enumerate(self.group_names)}
        return np.array([places.get(group or "", -1) for _, _, group in self._native.objects()], np.int64)

    @cached_property
    def _matrix_index(self) -> MatrixIndex:
        return MatrixIndex(self.observation_names, self.object_names, self._native.seats())

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_matrix_index"}

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Layout) and self._native == other._native

    def __hash__(self) -> int:
        return hash(tuple(self.observation_names))

    def __repr__(self) -> str:
        return f"<europoly.Layout of {len(self.observation_names)} entries and {len(self.action_names)} actions>"


Layouts: TypeAlias = Setups | Layout


def native_of(layout: Layout | None) -> _native.Layout | None:
    return None if layout is None else layout._native


def layout_of(policy: object) -> Layout | None:
    own = getattr(policy, "layout", None)
    if isinstance(own, list | tuple) and own and all(isinstance(setup, Mapping) for setup in own):
        warnings.warn("a policy's `layout` is ignored unless it is a europoly.Layout(setups)", stacklevel=1)
    return own if isinstance(own, Layout) else None


def check_fits(entries: int, actions: int, observations: Observations, masks: Masks) -> None:
    """Refuse a game whose spaces differ in size from a network's. Its framework's own error would name no cause."""
    if (entries, actions) != (observations.shape[1], masks.shape[1]):
        raise ValueError(
            f"this agent was trained on {entries} observation entries and {actions} actions, "
            f"but this game has {observations.shape[1]} and {masks.shape[1]}; "
            "give it the edition, the rules and the number of players that it was trained on, or its `layout`"
        )


def fitted(layout: Layouts, playing: Sequence[tuple[str, _native.Setup]], common: Keywords) -> Layout:
    """A list is widened to the setups that are played, each with what to call it in an error."""
    if isinstance(layout, Layout):
        _native.lay_out(playing)  # They must suit each other too, and a `Layout` knows a rule only by its name.
        return layout
    settings = common.get("settings") or {}
    rules_by_key = {key: options([], {"settings": {key: settings[key]}}).rules_with_settings() for key in settings}

    def unplayed(name: str, keywords: Keywords) -> tuple[str, _native.Setup]:
        """Without the common parameters of rules that it lacks."""
        if any(rules_by_key.values()):
            in_play = set(bare({**keywords, "settings": None}).rules())
            own: MergedSettings = keywords["settings"]
            kept = [(key, value) for key, value in own if in_play.issuperset(rules_by_key.get(key, []))]
            keywords = {**keywords, "settings": MergedSettings(kept)}
        return name, bare(keywords)

    return Layout._of(_native.lay_out([*playing, *for_each("layout", layout, common, unplayed)]))


def for_each(what: str, setups: Setups, common: Keywords, work: Callable[[str, Keywords], Result]) -> list[Result]:
    """`work` is given each setup's name, and its keywords with those of `common` that it lacks."""
    if isinstance(setups, str | Mapping) or not isinstance(setups, Sequence):
        raise TypeError(f"`{what}` is a list of dicts of setup keywords, such as [{{'rules': ['auction']}}]")
    done = []
    for number, own in enumerate(setups):
        name = f"{what}[{number}]"
        try:
            done.append(work(name, _merged(common, own)))
        except (TypeError, ValueError) as error:
            raise type(error)(f"{name}: {error}") from None
    return done


def _merged(common: Keywords, own: Keywords) -> Keywords:
    if not isinstance(own, Mapping):
        raise TypeError(f"a setup is a dict of keywords, such as {{'rules': ['auction']}}, not {own!r}")
    for keyword in own:
        one_of("setup keyword", keyword, KEYWORDS)
    merged = {**common, **own, **_merged_settings(common, own)}
    if own.get("opponents") is not None:
        merged["players"] = own.get("players")
    elif own.get("players") is not None and common.get("opponents") is not None:
        table, opponents = seated(own["players"], "", ""), listed(common["opponents"])
        if any(table):  # Players that are named replace the opponents.
            merged["opponents"] = None
        elif len(opponents) == 1:  # One opponent fills a table of any size.
            merged["players"], merged["opponents"] = None, opponents * (len(table) - 1)
    return merged


def _merged_settings(common: Keywords, own: Keywords) -> Keywords:
    """The settings and the rounds, as the engine merges them. A setup's own None clears the common keyword."""
    keywords = ("settings", "rounds")
    below = {key: common.get(key) for key in keywords if own.get(key, ...) is not None}
    above = {key: own.get(key) for key in keywords}
    merged = options([], setup_of(below)).varied(options([], setup_of(above)), edition=False)
    return {"settings": MergedSettings(merged.settings()), "rounds": merged.rounds()}


def setup_of(keywords: Keywords) -> Setup:
    return cast(Setup, {key: value for key, value in keywords.items() if key in Setup.__annotations__})


def weight_of(keywords: Keywords) -> float:
    weight = keywords.get("weight", 1)
    if not isinstance(weight, Real):
        raise TypeError(f"a weight is a number, not {weight!r}")
    return float(weight)


def table_size(keywords: Keywords) -> int:
    if keywords.get("opponents") is not None:
        return len(listed(keywords["opponents"])) + 1
    players = keywords.get("players")
    return len(seated(2 if players is None else players, "", ""))


def load(players: Sequence[Player], keywords: Keywords) -> tuple[_native.Setup, _native.Setup | None]:
    """A setup as its players know it, and if it has hidden rules, as it is in force."""
    hidden = rules_of(keywords.get("hidden_rules"))
    if not hidden:
        return options(players, setup_of(keywords)).load(), None
    learners = ["human" if player == "human" else None for player in players]
    actual = with_hidden_rules(learners, setup_of(keywords), hidden)
    return actual.known_to(names(players), hidden), actual


def bare(keywords: Keywords) -> _native.Setup:
    """With only the number of its players, so that no bot is loaded and no expert trained."""
    return load(["buyer"] * table_size(keywords), keywords)[0]
