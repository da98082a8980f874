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
    """Play at the prompt, as the command does. A player may be a policy.

    Args:
        players: who sits in each seat, such as `["human", policy]`. A count seats one person, and `shrewd`s.
        seed, game, **setup: as in `Game`.
        manual: if true, people type in the dice and cards of a real board.
        minutes: an agreed duration on the clock.
        lang: `"en"` or `"bg"`. The default is the locale's.
        load: a saved game to go on with. It does not carry a policy, so give `players` again.
        threads: how many threads to train `"expert"` on, if it is new to these rules.

    Returns:
        The game as it was left.

    Example:
        >>> game = europoly.play(["human", lambda observations, masks: masks.argmax(axis=1)], seed=1)
    """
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
    """Serve a table in the browser, as the command does. A player may be a policy.

    It prints a link for the table and one for each person. It returns when the host types `quit`. If there is no
    terminal, it returns at Ctrl-C.

    Args:
        resume: goes on with the last table that was served, at the same links. Give its policies again in `players`.
        port: 0 takes any free port. The default is 8642, or any if that is in use.
        host: the IP address of this machine to listen on. Without it or `lan`, only this machine can connect.
        lan: lets phones on your network in. It is plain HTTP, for a network that you trust.
        hints: gives each person a button for hints.
        json: prints the links as one line of JSON, and opens no browser.
        browser: whether to open the table in a browser.
        players, seed, game, manual, minutes, lang, load, threads, **setup: as in `play`.

    Returns:
        The game as it was left.

    Example:
        >>> game = europoly.serve(["human", "shrewd"], edition="tycoon")  # doctest: +SKIP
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
