"""A table of people and bots: at the prompt, or in the browser."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from typing_extensions import Unpack

from . import _native
from ._game import Game
from ._layout import layout_of
from ._seating import PolicyRegistry
from ._setup import Path, Player, Players, Policies, Setup, check_keywords, names, options, seated, training_on


def play(
    players: Players | None = None,
    *,
    seed: int | None = None,
    game: int = 0,
    manual: bool = False,
    minutes: float | None = None,
    lang: str | None = None,
    load: Path | None = None,
    threads: int | None = None,
    **setup: Unpack[Setup],
) -> Game:
    """Play at the prompt, where a player may be a policy, and return the game as it was left."""
    check_keywords(play, setup)
    table = _seat(players)
    with training_on(threads):
        if load is None:
            native = _native.Game.deal(options(table, setup).load(), seed, game, manual)
        elif setup or seed is not None or game or manual:
            raise ValueError(
                "a saved game has its own setup; with `load`, give only players, minutes, lang and threads"
            )
        else:
            native = _native.Game.load(load)
        sys.stdout.flush()
        return Game._of(
            native.at_prompt(None if players is None else names(table), lang, minutes, Policies(table) or None)
        )


def serve(
    players: Players | None = None,
    *,
    seed: int | None = None,
    game: int = 0,
    manual: bool = False,
    minutes: float | None = None,
    lang: str | None = None,
    load: Path | None = None,
    resume: bool = False,
    threads: int | None = None,
    port: int | None = None,
    host: str | None = None,
    lan: bool = False,
    hints: bool = False,
    json: bool = False,
    browser: bool = True,
    **setup: Unpack[Setup],
) -> Game:
    """Serve a table in the browser, where a player may be a policy, and return the game as it was left.

    It prints a link for the table and one for each person. It returns when the host leaves the prompt, or with no
    terminal at Ctrl-C. The keywords up to `threads` are those of `play`.

    Args:
        resume: Go on with the last table that was served, at the same links. Give its policies again in `players`.
        port: The port, or 0 for any that is free.
        host: The IP address of this machine to listen on. Without it or `lan`, only this machine can connect.
        lan: Let phones on your network in. It is plain HTTP, for a network that you trust.
        hints: Let the players ask for hints.
        json: Print the links as one line of JSON, and open no browser.
        browser: Whether to open the table in a browser.

    Example:
        europoly.serve(["human", my_policy], edition="tycoon", lan=True)
    """
    check_keywords(serve, setup)
    if (lan and host is not None) or (resume and load is not None):
        raise ValueError("give only one of `lan` and `host`, and only one of `load` and `resume`")
    table = _seat(players)
    server = {"port": port, "host": host, "lan": lan, "hints": hints, "json": json, "browser": browser}
    native: _native.Game | None
    with training_on(threads), _training_in_sight():
        if load is None and not resume:
            native = _native.Game.deal(options(table, setup).load(), seed, game, manual)
        elif setup or seed is not None or game or manual:
            raise ValueError("a saved game has its own setup; with `load` or `resume`, give no setup, seed or game")
        else:
            native = None if load is None else _native.Game.load(load)
        sys.stdout.flush()
        seats = None if players is None else names(table)
        policies = Policies(table) or None
        return Game._of(_native.serve(native, seats, lang, minutes, policies, server | {"threads": threads}))


@contextmanager
def _training_in_sight() -> Iterator[None]:
    """Let the table open before `expert` is trained, so that its screens can show the progress."""
    before = _native.postpone_training(True)
    try:
        yield
    finally:
        _native.postpone_training(before)


def _seat(players: Players | None) -> list[Player | _native.Player]:
    """A count is one person among `shrewd`s."""
    given = seated(2 if players is None else players, "human", "shrewd")
    return [PolicyRegistry().policy(player) if callable(player) and layout_of(player) else player for player in given]
