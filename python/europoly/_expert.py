"""An expert, as a player and as a judge of positions."""

from __future__ import annotations

import json
import os
from typing import Protocol

from . import _native, reports


class Judged(Protocol):
    """A `Game`."""

    _game: _native.Game


class Expert:
    """A bot that has learnt one rule set. Get one from `train` or `Expert.load`, and use it as you would a bot's name.

    It can be pickled.

    Attributes:
        report: the `Training` report of one that was just trained, and else None.

    Example:
        >>> expert = europoly.train(games=500, seed=1)
        >>> game = europoly.Game(seed=1)
        >>> red, blue = expert.value(game)
        >>> events = game.play(game.advice(expert))
    """

    def __init__(self, native: _native.Expert, report: reports.Training | None = None) -> None:
        self._native = native
        self.report = report

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Expert:
        """Open an expert's file.

        Args:
            path: the file.

        Returns:
            The expert.
        """
        return cls(_native.Expert.load(path))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the expert to a file.

        Args:
            path: the file. It refuses to overwrite anything but an expert.
        """
        self._native.save(path)

    @property
    def games(self) -> int:
        """How many games it has learnt from."""
        return self._native.games()

    @property
    def verdict(self) -> reports.Verdict | None:
        """How it did after its training. It is None if that was cut short, or the file is of an older format."""
        text = self._native.verdict()
        verdict: reports.Verdict | None = None if text is None else json.loads(text)
        return verdict

    def with_playouts(self, playouts: int) -> Expert:
        """Make it check close decisions by playing them out, as `FILE.expert:N` does.

        Args:
            playouts: the most for each move.

        Returns:
            A slower player with the same network.
        """
        return Expert(self._native.with_playouts(playouts), self.report)

    def value(self, game: Judged, seat: int | None = None) -> list[float]:
        """Judge a position.

        Args:
            game: a `Game`.
            seat: whose secrets it may use. The default is nobody's.

        Returns:
            Each seat's chance of winning. A shared win counts as a fraction. What is missing from 1 is the chance of
            the cap.
        """
        native = getattr(game, "_game", None)
        if not isinstance(native, _native.Game):
            raise TypeError(f"value() takes a europoly.Game, not {type(game).__name__}")
        return native.chances(self._native, seat) or []

    def __repr__(self) -> str:
        return f"<europoly.Expert of {self.games:,} games>"
