"""An expert, as a player and as a judge of positions."""

from __future__ import annotations

import json
import os
from typing import Any, Protocol

from . import _native


class Judged(Protocol):
    """A `Game`."""

    _game: _native.Game


class Expert:
    """What `europoly.train` has learnt for one rule set. It stands wherever a bot's name does."""

    def __init__(self, native: _native.Expert, report: dict[str, Any] | None = None) -> None:
        self._native = native
        self.report = report
        """What `europoly train --json` prints, for one that was just trained."""

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Expert:
        return cls(_native.Expert.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        self._native.save(path)

    @property
    def games(self) -> int:
        """How many it has learnt from."""
        return self._native.games()

    @property
    def verdict(self) -> dict[str, Any] | None:
        """How it did at the end of its training, and whether to train on. A file of format 1 has none."""
        text = self._native.verdict()
        return None if text is None else dict(json.loads(text))

    def with_playouts(self, playouts: int) -> Expert:
        """The same expert as `FILE.expert:N`, which plays out each move of a close decision up to this often."""
        return Expert(self._native.with_playouts(playouts), self.report)

    def value(self, game: Judged, seat: int | None = None) -> list[float]:
        """Each seat's chance of winning, as far as the whole table can tell, or as `seat` can."""
        native = getattr(game, "_game", None)
        if not isinstance(native, _native.Game):
            raise TypeError(f"value() takes a europoly.Game, not {type(game).__name__}")
        return native.chances(self._native, seat) or []

    def __repr__(self) -> str:
        return f"<europoly.Expert of {self.games:,} games>"
