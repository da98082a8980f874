"""The game as text, for language models."""

from __future__ import annotations

import string
import sys
from typing import Any, NoReturn

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory
from numpy.typing import NDArray

from ._answers import AnswerReader
from ._env import EnvV1, either
from ._game import Game
from ._lanes import RENDERING, Weighted, one_call, whole
from ._setup import Bot, check_keywords, one_of

CHARACTERS = string.printable + "".join(map(chr, range(0x410, 0x450))) + "ѝé“”„…–—"


class AnyText(spaces.Text):
    """Editions and rules may use any characters, so these are only those that `sample` draws."""

    def contains(self, x: Any) -> bool:
        return isinstance(x, str) and self.min_length <= len(x) <= self.max_length

    def character_index(self, char: str) -> np.int32:
        """Any other character is numbered by its code point, after these and the index that pads a flattened text."""
        if char in self.character_set:
            return super().character_index(char)
        return np.int32(len(self.character_set) + 1 + ord(char))


@spaces.unflatten.register(AnyText)
def _unflatten(space: AnyText, indices: NDArray[np.int32]) -> str:  # type: ignore[misc]
    padding = len(space.character_set)
    used = indices[indices != padding].tolist()
    return "".join(space.character_list[index] if index < padding else chr(index - padding - 1) for index in used)


@spaces.flatten_space.register(AnyText)
def _flatten_space(space: AnyText) -> spaces.Box:
    return spaces.Box(0, space.character_index(chr(sys.maxunicode)), (space.max_length,), np.int32)


@create_shared_memory.register(AnyText)
def _not_shared(space: AnyText, *_: object, **__: object) -> NoReturn:
    """Gymnasium would read a shared text only once. Told this, it asks for `shared_memory=False`."""
    raise CustomSpaceError("a text cannot be kept in shared memory")


class TextEnv(Weighted, gymnasium.Env[str, str]):
    """`EuropolyText-v0`: the game for a language model. An observation is `Game.describe`, and an action is an answer.

    It plays the same games as `Env` does for the same seed.

    Args:
        lang: `"en"` or `"bg"`.
        strict: makes an answer that is no legal move an error. Otherwise the first legal move is played.
        rules_once: tells the rules only at a reset, which suits a chat that keeps its earlier messages.
        opponents, **keywords: as in `EnvV1`, but with no hidden rules.

    Example:
        >>> env = europoly.TextEnv(opponents=["shrewd"])
        >>> text, info = env.reset(seed=1)
        >>> info["moves"]
        ('pass', 'buy')
        >>> text, reward, terminated, truncated, info = env.step("It earns well. I choose `buy`.")
    """

    metadata: dict[str, Any] = RENDERING
    _rules_once = False

    def __init__(
        self,
        opponents: Any = None,
        *,
        lang: str = "en",
        strict: bool = False,
        rules_once: bool = False,
        **keywords: Any,
    ) -> None:
        check_keywords(TextEnv, keywords, passes_to=EnvV1)
        one_of("language", lang, ["en", "bg"])
        self._env = either(opponents=opponents, strict=strict, **keywords)
        self._lanes, self._language, self._strict = self._env._lanes, lang, strict
        self._rules_once = rules_once
        if self._lanes.has_hidden_rules:
            raise ValueError("a text tells every rule, so its setups cannot have `hidden_rules`")
        self.render_mode = self._env.render_mode
        self.observation_space = AnyText(2**20, charset=CHARACTERS)
        self.action_space = AnyText(2**12, min_length=0, charset=CHARACTERS)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[str, dict[str, Any]]:
        """Begin a game.

        Args:
            seed, options: as in `Env.reset`.

        Returns:
            The text, and an info that has the legal `moves` in place of a mask.
        """
        info = self._env.reset(seed=seed, options=options)[1]
        super().reset(seed=whole(seed))
        return self._told(info, is_over=False, brief=False)

    @one_call
    def step(self, action: str) -> tuple[str, float, bool, bool, dict[str, Any]]:
        """Read an answer, play its move, and play on to the learner's next decision.

        Args:
            action: what the model wrote.

        Returns:
            The same as `Env.step`. If the answer was no legal move, `info["refusal"]` says what could be played.
        """
        if not isinstance(action, str):
            raise TypeError(f"a move is a text, such as 'buy', not {type(action).__name__}")
        game, refusal = self.game, None
        try:
            moves = AnswerReader(lambda line: game._game.read(line, self._language), self._language).read(action)
        except ValueError as error:
            step = game.pending
            if self._strict and step:
                raise
            moves, refusal = (step.moves[0] if step else "",), str(error)
        # An action with its arguments is several steps of the environment underneath.
        reward = 0.0
        for move in moves:
            _, gain, terminated, truncated, info = self._lanes.native.play_one(
                self.game._game, move, self._lanes.policies, self._lanes.ticket
            )
            reward += gain
            if terminated or truncated:
                break
        info["illegal_action"] = refusal is not None
        text, info = self._told(info, is_over=terminated or truncated, brief=self._rules_once)
        return text, reward, terminated, truncated, info | {"refusal": refusal or ""}

    def _told(self, info: dict[str, Any], is_over: bool, brief: bool) -> tuple[str, dict[str, Any]]:
        game = self.game
        moves = tuple(step.moves) if not is_over and (step := game.pending) else ()
        del info["action_mask"]
        return game.describe(info["seat"], self._language, brief=brief), info | {"moves": moves, "refusal": ""}

    @property
    def game(self) -> Game:
        """A copy of the game as it stands."""
        return self._env.game

    def advice(self, bot: Bot = "shrewd") -> str:
        """Ask what a bot would play.

        Args:
            bot: a bot or an expert.

        Returns:
            Its move, as text.
        """
        return self.game.advice(bot)

    def value(self, expert: Bot) -> float:
        """Ask an expert how the learner stands.

        Args:
            expert: an expert or its file.

        Returns:
            The chance of winning of the learner who must decide, as far as that learner can tell.
        """
        return self._env.value(expert)

    def finished_game(self) -> Game | None:
        """Get the last game that ended, to save or to review. A reset keeps it.

        Returns:
            A copy of it, or None before any game has ended.
        """
        return self._env.finished_game()

    def render(self) -> Any:
        """Draw the board.

        Returns:
            Text or RGB pixels, as `render_mode` says, or None without one.
        """
        return self._env.render()
