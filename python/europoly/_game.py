"""One game, move by move."""

from __future__ import annotations

import builtins
import json
import operator
import os
from dataclasses import dataclass, field
from typing import SupportsIndex

import numpy as np
from numpy.typing import NDArray
from typing_extensions import Unpack

from . import _native, reports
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


@dataclass(frozen=True)
class Step:
    """What a game waits for: a player's decision, a throw or a card.

    Attributes:
        kind: such as `buy`, `dice`, or the name of a house rule's choice.
        seat, player: whose step it is, by number and by colour.
        moves: the legal moves.
        probabilities: for a throw or a card, that of each move. It is None for a decision.
        object, amount: the object and the sum at stake, or None.
        range: every number that answers a question for a number. `moves` has at most 16 of them.
        prompt: the question, in English.
    """

    kind: str
    seat: int
    player: str
    moves: list[str]
    probabilities: list[float] | None
    object: str | None
    amount: int | None
    range: builtins.range | None = None
    prompt: str = field(default="", compare=False)


class Game:
    """One game, played move by move. It makes no decision by itself, but it throws the dice and draws the cards.

    A wrong move, edition, setting or bot raises `ValueError`, and changes nothing. A game can be pickled, with its
    scripts. `print` shows its board, and so does a notebook.

    Args:
        players: how many play, or who sits in each seat.
        seed: fixes the dice and cards. The default is a fresh one.
        game: which game of that seed to play, as a batch numbers them.
        manual: if true, you play the throws and the cards too, as moves.
        layout: a `Layout` or a list of setups, for the spaces of `Europoly-v1`. The default is those of `Europoly-v0`.
        **setup: the setup keywords: `edition`, `rules`, `settings`, `rounds` and `names`.

    Attributes:
        layout: its `Layout`, or None.

    Example:
        >>> game = europoly.Game(players=2, seed=7, rules=["auction"])
        >>> game.pending.moves
        ['pass', 'buy']
        >>> while game.pending:
        ...     events = game.play(game.advice("shrewd"))
        >>> game.winners
        ['red']
    """

    layout: Layout | None = None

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
        """Open a saved game.

        Args:
            path: its file.

        Returns:
            The game at the very step where it was saved. If it was saved at the prompt, that may be a throw.
        """
        return cls._of(_native.Game.load(path))

    def save(self, path: Path) -> None:
        """Save the game, with its edition, scripts and experts.

        Args:
            path: the file. It refuses to overwrite anything but a saved game.
        """
        self._game.save(path)

    def copy(self, *, seed: int | None = None, seat: int | None = None) -> Game:
        """Copy the game. **A plain copy has the same dice to come, so a planner that plays it sees the future.**

        Args:
            seed: gives the copy fresh dice and unseen cards, the same for the same seed. It then cannot undo earlier
                moves.
            seat: also redraws the secrets, hands and sealed answers that this seat does not know. Without `seed`, a
                fresh one is taken. The copy's `log` and `describe` still tell the true past, so do not read another
                seat's.

        Returns:
            An independent game, which saves and pickles like any other.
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
        """The seed of the dice and cards."""
        return self._game.numbers()[0]

    @property
    def number(self) -> int:
        """Which game of the seed this is."""
        return self._game.numbers()[1]

    @property
    def pending(self) -> Step | None:
        """The step that the game waits for, or None once it is over."""
        return self._step(self._game.prompt() or "")

    def _step(self, prompt: str = "") -> Step | None:
        pending = self._game.pending()
        if pending is None:
            return None
        span = pending[-1]
        return Step(*pending[:-1], range(span[0], span[1] + 1, span[2]) if span else None, prompt)

    def state(self, seat: int | None = None) -> reports.State:
        """Get the position.

        Args:
            seat: whose secrets to include. The default is nobody's.

        Returns:
            The position, as far as that seat or the whole table may know it.
        """
        state: reports.State = json.loads(self._game.state(seat))
        return state

    def log(self, seat: int | None = None) -> list[reports.Event]:
        """Get the history.

        Args:
            seat: as in `state`.

        Returns:
            Every event so far.
        """
        return _events(self._game.events(seat))

    @property
    def winners(self) -> list[str]:
        """The winners' colours. The list is empty before the end, and if the game reached the cap."""
        return self._game.winners()

    def key(self, seat: int | None = None) -> int:
        """Hash the position, for a transposition table. It ignores the history and the future dice.

        Args:
            seat: covers only the secrets that this seat knows. The default covers them all.

        Returns:
            A 64-bit number. Compare keys only within one setup and one release.
        """
        return self._game.fingerprint(seat)

    def describe(self, seat: int, lang: str = "en", *, brief: bool = False) -> str:
        """Tell the game in words, for a language model.

        Args:
            seat: who reads it. The text holds only what this seat may know.
            lang: `"en"` or `"bg"`.
            brief: leaves out all that stays the same during a game, such as the rules and the cards' texts.

        Returns:
            The rules, the table, what has just happened, and the question.
        """
        return self._game.describe(seat, lang, not brief)

    def play(self, move: str | SupportsIndex) -> list[reports.Event]:
        """Play a move. Unless the game is `manual`, the dice and cards follow, up to the next decision.

        Args:
            move: a move such as `"buy"` or `"lend blue 300"`, or its number in `action_names`.

        Returns:
            What came of it, as the whole table sees it.
        """
        if isinstance(move, str):
            return _events(self._game.play(move))
        if isinstance(move, bool) or not isinstance(move, SupportsIndex):
            raise TypeError(f"a move is a text or an action's number, not {type(move).__name__}")
        return _events(self._game.act(operator.index(move), self._native_layout()))

    def play_out(self, bot: Player = "shrewd") -> list[str]:
        """Play to the end, on the game's own dice. One `undo` takes it all back.

        Args:
            bot: a bot, an expert or a policy, which takes every seat.

        Returns:
            The `winners`.
        """
        [player] = names(PolicyRegistry(self.layout)([(None, bot)]))
        self._game.play_out(player)
        return self.winners

    def undo(self) -> None:
        """Go back to before the last change. The same dice then come again."""
        self._game.undo()

    def advice(self, bot: Bot = "shrewd") -> str:
        """Ask what a bot would play. Asking changes nothing.

        Args:
            bot: a bot or an expert.

        Returns:
            Its move. At a throw or a card, it is the game's own draw.
        """
        return self._game.advice(name_of(bot))

    def hint(self, games: int = 2000, *, expert: Bot | None = None) -> dict[str, reports.MoveHint]:
        """Estimate each legal move's chance of winning.

        Args:
            games: how many games to play out after each move, if there is no expert.
            expert: who estimates the chances instead. The default is an expert that sits at the table.

        Returns:
            The estimates, by move.
        """
        if games < 1:
            raise ValueError(f"a hint needs at least one game, not {games}")
        if (chances := self._game.expert_hint(None if expert is None else name_of(expert))) is not None:
            return {move: {"win_rate": chance, "interval": None} for move, chance in chances}
        hint: dict[str, reports.MoveHint] = json.loads(self._game.hint(games))
        return hint

    def explain(self, *, expert: Bot | None = None, lang: str = "en") -> str:
        """Ask an expert for the few best moves, with its reasons for the best one.

        Args:
            expert: whom to ask. It is needed unless an expert sits at the table.
            lang: `"en"` or `"bg"`.

        Returns:
            What `hint` says at the prompt.
        """
        text = self._game.explain(None if expert is None else name_of(expert), lang)
        if text is None:
            raise ValueError("no expert sits at this table; give one as expert=")
        return text

    def review(
        self, *, expert: Bot | None = None, html: Path | None = None, lang: str = "en", threads: int | None = None
    ) -> reports.Review:
        """Go through the game with an expert, to tell luck from decisions.

        Args:
            expert: who judges. The default is an expert at the table, or else `"expert"`, which may first be trained.
            html: a file for a page that replays the game.
            lang: the page's language, `"en"` or `"bg"`.
            threads: how many threads that training takes.

        Returns:
            Each player's luck and mistakes, and the loss of each move.

        Example:
            >>> game = europoly.Game(seed=1)
            >>> winners = game.play_out("random")
            >>> moves = game.review(expert=europoly.train(games=500, seed=1))["moves"]
            >>> worst = max(range(len(moves)), key=lambda n: moves[n]["loss"])
            >>> events = game.at(worst).play(moves[worst]["best"])
        """
        with training_on(threads):
            text = self._game.review(None if expert is None else name_of(expert), html, lang)
        review: reports.Review = json.loads(text)
        return review

    def at(self, n: int) -> Game:
        """Go back in a copy of the game.

        Args:
            n: how many of the players' moves to keep.

        Returns:
            The game just before `review()["moves"][n]`.
        """
        return self._of(self._game.at(n), self.layout)

    def add_rule(self, rule: Path) -> list[reports.Event]:
        """Add a house rule in mid-game. Its `on_setup` runs at once.

        Args:
            rule: a shipped name or a `.lua` file.

        Returns:
            What came of it.
        """
        return _events(self._game.change_rule("add", os.fspath(rule)))

    def remove_rule(self, rule: Path) -> list[reports.Event]:
        """Take a house rule out.

        Args:
            rule: its name or its file.

        Returns:
            What came of it.
        """
        return _events(self._game.change_rule("remove", os.fspath(rule)))

    def reload_rule(self, rule: Path) -> list[reports.Event]:
        """Read a house rule's file again. Its variables keep their values.

        Args:
            rule: its name or its file.

        Returns:
            What came of it.
        """
        return _events(self._game.change_rule("reload", os.fspath(rule)))

    def lua(self, code: str) -> str:
        """Run Lua against the game, as at the prompt.

        Args:
            code: such as `'red:take(game:object("hotel"))'`.

        Returns:
            What the prompt would show.
        """
        return "\n".join(self._game.lua(code))

    @property
    def action_names(self) -> list[str]:
        """The move that each action's number stands for."""
        return self._game.names(self._native_layout())[0]

    @property
    def observation_names(self) -> list[str]:
        """The name of each entry of an observation."""
        return self._game.names(self._native_layout())[1]

    def observe(self, seat: int) -> tuple[Observations, Masks]:
        """See the game as a policy would.

        Args:
            seat: the policy's seat.

        Returns:
            The observation and the mask. The mask is all zero unless that seat is deciding.
        """
        return self._game.observe(seat, self._native_layout())

    def successors(self) -> Observations:
        """Look one move ahead. What the mover cannot know, such as a sealed bid, is guessed once for all moves.

        Returns:
            A row for each of `pending.moves`: what the mover would observe after it, before any more dice or cards.
        """
        return self._game.successors(self._native_layout())

    def _native_layout(self) -> _native.Layout | None:
        if not isinstance(self.layout, Layout | None):
            raise TypeError("a game's layout is a europoly.Layout, such as europoly.Layout(setups)")
        return native_of(self.layout)

    def board(self, lang: str = "en", width: int | None = None) -> str:
        """Draw the board as text.

        Args:
            lang: `"en"` or `"bg"`.
            width: in columns. The default is 80, or 120 for more than 24 squares.

        Returns:
            The drawing.
        """
        return self._game.board(lang, width)

    def picture(self, lang: str = "en") -> NDArray[np.uint8]:
        """Draw the board as a picture.

        Args:
            lang: `"en"` or `"bg"`.

        Returns:
            RGB pixels, of shape `(height, width, 3)`.
        """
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


def _events(text: str) -> list[reports.Event]:
    events: list[reports.Event] = json.loads(text)
    return events
