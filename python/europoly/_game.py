"""One game, move by move."""

from __future__ import annotations

import builtins
import json
import operator
import os
from dataclasses import dataclass, field
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native
from ._layout import Layout, Layouts, fitted, native_of
from ._seating import PolicyRegistry
from ._setup import (
    Bot,
    Masks,
    Observations,
    Path,
    Player,
    Players,
    Setup,
    check_keywords,
    name_of,
    names,
    options,
    seated,
    training_on,
)

Events = list[dict[str, Any]]


@dataclass(frozen=True)
class Step:
    """What a game waits for."""

    kind: str
    seat: int
    player: str
    moves: list[str]
    probabilities: list[float] | None
    """Parallel to `moves` at a chance step, and None at a decision."""
    object: str | None
    amount: int | None
    range: builtins.range | None = None
    """Every number that answers the step, of which `moves` has at most 16."""
    prompt: str = field(default="", compare=False)
    """The question in English, as the prompt would put it."""


class Game:
    """A game that makes no decision by itself. Chance plays itself, unless the game is `manual`."""

    layout: Layout | None = None
    """That of its observations and actions; with none, they are those of `Europoly-v0`."""

    def __init__(
        self,
        players: Players = 2,
        *,
        seed: int | None = None,
        game: int = 0,
        manual: bool = False,
        layout: Layouts | None = None,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(Game, setup)
        loaded = options(seated(players, "human", "human"), setup).load()
        self._game = _native.Game.deal(loaded, seed, game, manual)
        if layout is not None:
            self.layout = fitted(layout, [("the game", loaded)], {"players": players, **setup})
        if not manual:
            self._game.roll_on()

    @classmethod
    def _of(cls, native: _native.Game, layout: Layout | None = None) -> Game:
        game = cls.__new__(cls)
        game._game, game.layout = native, layout
        return game

    @classmethod
    def load(cls, path: Path) -> Game:
        """Open a saved game at exactly the step where it was saved, which from the prompt may be a throw."""
        return cls._of(_native.Game.load(path))

    def save(self, path: Path) -> None:
        self._game.save(path)

    def copy(self, *, seed: int | None = None, seat: int | None = None) -> Game:
        """An independent game with the same past and the same dice to come, so a planner that plays it sees the future.

        With `seed` it has fresh dice and cards, and with `seat` also fresh secrets and sealed answers for the others.
        """
        native = self._game.copy()
        if seed is not None or seat is not None:
            native.reseed(seed, seat)
        return self._of(native, self.layout)

    def __copy__(self) -> Game:
        return self.copy()

    def __deepcopy__(self, memo: object) -> Game:
        return self.copy()

    @property
    def seed(self) -> int:
        return self._game.numbers()[0]

    @property
    def number(self) -> int:
        """Which game of the seed this is."""
        return self._game.numbers()[1]

    @property
    def pending(self) -> Step | None:
        """None once the game is over."""
        return self._step(self._game.prompt() or "")

    def _step(self, prompt: str = "") -> Step | None:
        pending = self._game.pending()
        if pending is None:
            return None
        span = pending[-1]
        return Step(*pending[:-1], range(span[0], span[1] + 1, span[2]) if span else None, prompt)

    def state(self, seat: int | None = None) -> dict[str, Any]:
        """What the whole table may know, or what `seat` may."""
        state: dict[str, Any] = json.loads(self._game.state(seat))
        return state

    def log(self, seat: int | None = None) -> Events:
        """Every event so far that the whole table may know of, or that `seat` may."""
        return _events(self._game.events(seat))

    @property
    def winners(self) -> list[str]:
        """The winners' colours, as in `state()`. It is empty before the end, and at the cap."""
        return self._game.winners()

    def key(self, seat: int | None = None) -> int:
        """A 64-bit hash of the position, for transposition tables. The way there and the dice to come do not count.

        With `seat`, it covers only what that seat knows of the position. Compare keys within one setup and one release.
        """
        return self._game.fingerprint(seat)

    def describe(self, seat: int, lang: str = "en", *, brief: bool = False) -> str:
        """A plain account for a language model: the rules, the table as `seat` may see it, and what is asked.

        A `brief` one leaves out all that stays the same in a game, such as the rules and the cards' texts.
        """
        return self._game.describe(seat, lang, not brief)

    def play(self, move: str | SupportsIndex) -> Events:
        """Play a move or an action and return what came of it. An illegal one raises ValueError and changes nothing.

        A house rule's action may come with its arguments, as in `lend blue 300`.
        """
        if isinstance(move, str):
            return _events(self._game.play(move))
        if isinstance(move, bool) or not isinstance(move, SupportsIndex):
            raise TypeError(f"a move is a text or an action's number, not {type(move).__name__}")
        return _events(self._game.act(operator.index(move), self._native_layout()))

    def play_out(self, bot: Player = "shrewd") -> list[str]:
        """Play to the end with a bot, an expert or a policy in every seat, and return the `winners`.

        It plays what `advice` would, on the game's own dice, and one `undo` takes it back.

        Example:
            >>> won = game.pending.player in game.copy(seed=1).play_out("shrewd")
        """
        [player] = names(PolicyRegistry(self.layout)([(None, bot)]))
        self._game.play_out(player)
        return self.winners

    def undo(self) -> None:
        """Go back to before the last change; the same dice then come again."""
        self._game.undo()

    def advice(self, bot: Bot = "shrewd") -> str:
        """The bot's move, or at a chance step the game's own draw. Asking changes nothing."""
        return self._game.advice(name_of(bot))

    def hint(self, games: int = 2000, *, expert: Bot | None = None) -> dict[str, dict[str, Any]]:
        """Each legal move's `win_rate` and `interval`, from so many games played out after it.

        If an expert is given or sits at the table, the rates are its own, and have no interval.
        """
        if games < 1:
            raise ValueError(f"a hint needs at least one game, not {games}")
        if (chances := self._game.expert_hint(None if expert is None else name_of(expert))) is not None:
            return {move: {"win_rate": chance, "interval": None} for move, chance in chances}
        hint: dict[str, dict[str, Any]] = json.loads(self._game.hint(games))
        return hint

    def explain(self, *, expert: Bot | None = None, lang: str = "en") -> str:
        """What the prompt's `hint` says: the few best moves, and why the best is so.

        It needs an expert, which is given or sits at the table.
        """
        text = self._game.explain(None if expert is None else name_of(expert), lang)
        if text is None:
            raise ValueError("no expert sits at this table; give one as expert=")
        return text

    def review(
        self, *, expert: Bot | None = None, html: Path | None = None, lang: str = "en", threads: int | None = None
    ) -> dict[str, Any]:
        """What `europoly review --json` prints. With no expert given or seated, `expert` may first be trained."""
        with training_on(threads):
            text = self._game.review(None if expert is None else name_of(expert), html, lang)
        review: dict[str, Any] = json.loads(text)
        return review

    def at(self, n: int) -> Game:
        """A copy of the game after the players' first `n` moves, and so before `review()["moves"][n]`."""
        return self._of(self._game.at(n), self.layout)

    def add_rule(self, rule: Path) -> Events:
        return _events(self._game.change_rule("add", os.fspath(rule)))

    def remove_rule(self, rule: Path) -> Events:
        return _events(self._game.change_rule("remove", os.fspath(rule)))

    def reload_rule(self, rule: Path) -> Events:
        """Read a rule's file again. Its variables keep their values."""
        return _events(self._game.change_rule("reload", os.fspath(rule)))

    def lua(self, code: str) -> str:
        """Run Lua against the game, as at the prompt, and return what it shows."""
        return "\n".join(self._game.lua(code))

    @property
    def action_names(self) -> list[str]:
        return self._game.names(self._native_layout())[0]

    @property
    def observation_names(self) -> list[str]:
        return self._game.names(self._native_layout())[1]

    def observe(self, seat: int) -> tuple[Observations, Masks]:
        """What a policy in `seat` would be shown. The mask is all zero unless that seat is deciding."""
        return self._game.observe(seat, self._native_layout())

    def successors(self) -> Observations:
        """For each of `pending.moves`, a row of what its player would see after it, before any more dice or cards."""
        return self._game.successors(self._native_layout())

    def _native_layout(self) -> _native.Layout | None:
        if not isinstance(self.layout, Layout | None):
            raise TypeError("a game's layout is a europoly.Layout, such as europoly.Layout(setups)")
        return native_of(self.layout)

    def board(self, lang: str = "en", width: int | None = None) -> str:
        """The board in `width` columns. Unless that is given, it takes 80 for up to 24 squares, and otherwise 120."""
        return self._game.board(lang, width)

    def picture(self, lang: str = "en") -> NDArray[np.uint8]:
        """The board as RGB pixels."""
        return self._game.picture(lang)

    def __str__(self) -> str:
        return self.board()

    def __repr__(self) -> str:
        step = self.pending
        return (
            f"<europoly.Game seed={self.seed} game={self.number}: {f'{step.player} {step.kind}' if step else 'over'}>"
        )

    def _repr_png_(self) -> bytes:
        return self._game.png()


def _events(text: str) -> Events:
    events: Events = json.loads(text)
    return events
