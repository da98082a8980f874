"""`Europoly-v0` and `Europoly-v1`: one learner against bots or policies."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from typing_extensions import Unpack

from ._lanes import RENDERING, TICKETS, Lanes, Reward, SingleLane, Starts, engine_seed, one_call, whole
from ._layout import Layouts, Setups
from ._seating import Opponents, Seat, Tables
from ._setup import Masks, Observations, Players, Setup, check_keywords


class Env(SingleLane, gymnasium.Env[Observations, np.int64]):
    """`Europoly-v0`: the Gymnasium environment of one learner against bots or policies.

    A step is one decision of the learner. The dice and the opponents play in between.

    Args:
        opponents: the bots, experts, Lua files or policies in the other seats. The default is one `buyer`.
        players: another way to say who plays. A count fills the table with `buyer`s. In a list, the learner is
            `"human"`.
        seat: the learner's seat, or `"random"` for each game.
        reward: `"result"` pays at the end of the game. `"dense"` pays each change in the learner's share of all worth.
        strict: makes an illegal action an error. Otherwise the first legal one is played.
        seed: for a first `reset` that is given none.
        render_mode: `"ansi"`, or `"rgb_array"`, which `RecordVideo` accepts.
        ledger: adds to `info` what the learner paid, got, bought and lost.
        **setup: the setup keywords: `edition`, `rules`, `settings`, `rounds` and `names`.

    Attributes:
        observation_names, action_names: the name of each entry, and the move that each action stands for.

    Example:
        >>> env = europoly.Env(opponents=["shrewd"], rules=["auction"])
        >>> observation, info = env.reset(seed=1)
        >>> action = env.action_space.sample(info["action_mask"])
        >>> observation, reward, terminated, truncated, info = env.step(action)
    """

    metadata: dict[str, Any] = RENDERING

    def __init__(
        self,
        opponents: Opponents | None = None,
        *,
        players: Players | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        render_mode: str | None = None,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(Env, setup)
        tables = Tables.of_one_learner({"opponents": opponents, "players": players, **setup}, seat)
        self._open(tables, reward, strict, seed, render_mode, ledger)

    def _open(
        self, tables: Tables, reward: Reward, strict: bool, seed: int | None, render_mode: str | None, ledger: bool
    ) -> None:
        super().reset(seed=whole(seed))
        self._lanes = lanes = Lanes(1, tables, "Disabled", seed, reward, strict, render_mode=render_mode, ledger=ledger)
        self._native, self._policies = lanes.native, lanes.policies
        self._seeded_from: np.random.Generator | None = None
        self.metadata, self.render_mode = dict(RENDERING), render_mode
        self.observation_space, self.action_space = lanes.observation_space(), lanes.action_space()
        self.observation_names, self.action_names = lanes.observation_names, lanes.action_names

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        """Begin a game.

        Args:
            seed: begins a new sequence of games.
            options: `{"game": game}` starts from a `Game`'s position. In `Europoly-v1`, `{"setup": i}` picks the setup.

        Returns:
            The observation, and an info with `action_mask`, `illegal_action`, `seat`, and in `Europoly-v1` the `setup`.
        """
        starts = self._lanes.starts(options, self._seed_of(seed)) if options else None
        if seed is not None or self._seeded_from is None or self._np_random is not self._seeded_from:
            return self._reseed(seed, starts)
        # Episodes are short, so this too does without the wrapper; see `step`.
        ticket = next(TICKETS)
        try:
            observation, _, _, _, info = self._native.reset_one(None, starts, self._policies, ticket)
            return observation, info
        except KeyboardInterrupt:
            self._native.take_back(ticket)
            raise

    def _seed_of(self, given: int | None) -> int | None:
        """A reset's own seed, or at the first the environment's."""
        return self._lanes.first_seed if given is None and self._seeded_from is None else given

    @one_call
    def _reseed(self, seed: int | None, starts: Starts | None) -> tuple[Observations, dict[str, Any]]:
        """A new generator, from a seed or by assignment, begins a new sequence of games."""
        before, assigned = (self._np_random, self._np_random_seed), self._np_random_seed == -1
        super().reset(seed=whole(self._lanes.first_seed if seed is None and not assigned else seed))
        try:
            first = engine_seed(self.np_random)
            observation, _, _, _, info = self._native.reset_one(first, starts, self._policies, self._lanes.ticket)
        except BaseException:
            self._np_random, self._np_random_seed = before
            raise
        self._seeded_from = self.np_random
        return observation, info

    def step(self, action: int | np.integer[Any]) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        """Make a decision, and play on to the learner's next one.

        Args:
            action: an index into `action_names`.

        Returns:
            The observation, the reward, `terminated`, `truncated` and the info. A game that reaches the cap is
            truncated.
        """
        # This is `one_call` for a step that is all in the engine, and too short to bear a wrapper.
        ticket = next(TICKETS)
        try:
            return self._native.step_one(action, self._policies, ticket)
        except KeyboardInterrupt:
            self._native.take_back(ticket)
            raise

    def action_masks(self) -> Masks:
        """Find the legal actions.

        Returns:
            A 1 for each legal action, as in `info["action_mask"]`.
        """
        mask: Masks = self._lanes.masks()[0]
        return mask

    def render(self) -> Any:
        """Draw the board.

        Returns:
            Text or RGB pixels, as `render_mode` says, or None without one.
        """
        return self._lanes.render(0)


class EnvV1(Env):
    """`Europoly-v1`: an `Env` that draws each game from several setups, and shows the learner its prices and rules.

    Args:
        setups: dicts of `players`, `opponents` and the setup keywords. Each may also have a `weight` and
            `hidden_rules`. The default is one setup.
        layout: more setups, which are not played but get room in the observation and the actions. Or it is a `Layout`.
        opponents, players, **setup: as in `Env`. They are defaults for every setup, in `layout` too. `settings`
            are merged, and a single opponent fills a table of any size.
        seat, reward, strict, seed, render_mode, ledger: as in `Env`.

    Example:
        >>> env = europoly.EnvV1(setups=[{}, {"rules": ["auction"]}], layout=[{"rules": ["loan"]}])
        >>> observation, info = env.reset(seed=1, options={"setup": 1})
        >>> info["setup"]
        1
    """

    def __init__(
        self,
        opponents: Opponents | None = None,
        *,
        setups: Setups | None = None,
        layout: Layouts | None = None,
        players: Players | None = None,
        seat: Seat = 0,
        reward: Reward = "result",
        strict: bool = False,
        seed: int | None = None,
        render_mode: str | None = None,
        ledger: bool = False,
        **setup: Unpack[Setup],
    ) -> None:
        check_keywords(EnvV1, setup)
        tables = Tables.of_one_learner(
            {"opponents": opponents, "players": players, **setup}, seat, setups, [] if layout is None else layout
        )
        self._open(tables, reward, strict, seed, render_mode, ledger)


def either(*, setups: Setups | None = None, layout: Layouts | None = None, **keywords: Any) -> Env:
    """`Europoly-v1` if one of its own keywords is given."""
    return Env(**keywords) if setups is None and layout is None else EnvV1(setups=setups, layout=layout, **keywords)
