"""Batches of games. Each function returns what its command prints with `--json`."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, cast

from typing_extensions import Unpack

from . import _native, reports
from ._expert import Expert
from ._layout import Layouts, layout_of, native_of
from ._seating import Entrant, Opponents, PolicyRegistry, Seat, batch_layout, entrants, one_learner
from ._setup import (
    Bot,
    Entrants,
    Path,
    Player,
    Players,
    Policies,
    Seated,
    Setup,
    check_keywords,
    listed,
    name_of,
    options,
    seated,
    to_json,
    trains_on_its_threads,
)

MAX_VALUES = 1_000_000
"""The most values that a setting may be varied over."""
TUNING_SECONDS = 20


def bots(players: Players) -> list[Player]:
    table = seated(players, "buyer", "buyer")
    if any(callable(player) for player in table):
        raise TypeError("this takes bots; to play a policy, use europoly.simulate or europoly.evaluate")
    return table


def _table(players: Entrants, layout: Layouts | None, setup: Setup, seats: int | None = None) -> _native.Options:
    """A batch's options, where a player may be a policy and have a name."""
    table = entrants(players)
    return options(
        PolicyRegistry(batch_layout(layout, {"players": seats or len(table), **setup}))(table), setup
    ).for_batch()


@trains_on_its_threads
def simulate(
    players: Entrants = 2,
    *,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    threads: int | None = None,
    rotate: bool = False,
    detail: bool = False,
    csv: Path | None = None,
    html: Path | None = None,
    duplicate: bool = False,
    luck: bool = False,
    layout: Layouts | None = None,
    **setup: Unpack[Setup],
) -> reports.Simulation:
    """Play many games between bots, experts or policies.

    Args:
        players: a count of `buyer`s, or who sits in each seat. A dict also gives them names for the report.
            Without one, a policy is called `policy`, and several are `policy 1` and `policy 2`.
        games: how many to play.
        seed: fixes the dice. The default is a fresh one, which the report gives.
        first_game: the number of the first game, to share a run between machines.
        threads: how many to play on; None is one for each core. It changes neither the result nor a policy's inputs.
        rotate: moves the players one seat on for each game.
        detail: also follows the lead, the money, the objects, the cards and the rules, which is slower.
        csv: a file for a row about each game.
        html: a file for a page with plots. It implies `detail`.
        duplicate: plays each deal from every seat, for less noise.
        luck: takes the luck of the dice out of the win rates, for less noise. It is slow, and may first train an
            expert.
        layout: a `Layout` or a list of setups, for the policies that have no `layout` of their own.
        **setup: the setup keywords: `edition`, `rules`, `settings`, `rounds` and `names`.

    Returns:
        The win rates, and how long the games were.

    Example:
        >>> report = europoly.simulate(["shrewd", "buyer"], seed=1)
        >>> round(report["players"][0]["win_rate"], 2)
        0.57
    """
    check_keywords(simulate, setup)
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    text = _native.simulate(_table(players, layout, setup).load(), batch, (csv, html), (duplicate, luck))
    return cast(reports.Simulation, json.loads(text))


@trains_on_its_threads
def compare(
    players: Entrants = 2,
    *,
    with_rules: Path | Sequence[Path] | None = None,
    with_settings: Mapping[str, Any] | None = None,
    with_edition: Path | None = None,
    with_players: Entrants | None = None,
    with_rounds: int | None = None,
    skill: int | None = None,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    threads: int | None = None,
    rotate: bool = False,
    detail: bool = False,
    csv: Path | None = None,
    html: Path | None = None,
    duplicate: bool = False,
    luck: bool = False,
    layout: Layouts | None = None,
    **setup: Unpack[Setup],
) -> reports.Comparison:
    """Measure what a change does, by playing each game with it and without it, on the same dice.

    Args:
        with_rules, with_settings: the house rules and the settings that the variant adds.
        with_edition, with_players, with_rounds: what the variant has in place of the base's.
        skill: also measures how much skill matters, in this many games of one `search` among `buyer`s.
        csv: a file for a row about each difference.
        players, games, seed, first_game, threads, rotate, detail, html, duplicate, luck, layout: as in `simulate`.
        **setup: the setup keywords of the base.

    Returns:
        Both batches, and their differences.

    Example:
        >>> report = europoly.compare(with_rules=["inflation"], games=2000, seed=1)
        >>> round(report["differences"]["rounds.mean"]["value"])
        -13
    """
    check_keywords(compare, setup)
    changed: Setup = {
        "edition": with_edition or "",
        "rules": with_rules,
        "settings": with_settings,
        "rounds": with_rounds,
    }
    tables = [entrants(players), entrants(players if with_players is None else with_players)]

    def sides(seat: Callable[[list[Entrant]], Sequence[Seated]]) -> list[_native.Setup]:
        given = options(seat(tables[0]), setup)
        varied = given.varied(options(seat(tables[1]), changed), with_edition is not None)
        return [given.for_batch().load(), varied.for_batch().load()]

    others = sides(lambda table: ["buyer"] * len(table))[1:] if isinstance(layout, Sequence) else []
    base, variant = sides(PolicyRegistry(batch_layout(layout, {"players": len(tables[0]), **setup}, *others)))
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    skill_games = 1000 if skill is True else skill or None
    text = _native.compare((base, variant), batch, skill_games, (csv, html), (duplicate, luck))
    return cast(reports.Comparison, json.loads(text))


@trains_on_its_threads
def sweep(
    vary: Mapping[str, Iterable[Any]],
    *,
    players: Entrants = 2,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    threads: int | None = None,
    rotate: bool = False,
    detail: bool = False,
    csv: Path | None = None,
    html: Path | None = None,
    layout: Layouts | None = None,
    **setup: Unpack[Setup],
) -> reports.Sweep:
    """Play a batch for each value of one or two settings, all on the same dice.

    Args:
        vary: the values of each setting, as a list or as a range such as `"500..2000:100"`.
        csv: a file for a row about each point.
        html: a file for a page with plots.
        players, games, seed, first_game, threads, rotate, detail, layout, **setup: as in `simulate`.

    Returns:
        The report of each batch.

    Example:
        >>> report = europoly.sweep({"start_cash": [500, 2000]}, games=1000, seed=1)
        >>> [round(row["rounds.mean"]) for row in europoly.rows(report)]
        [35, 72]
    """
    check_keywords(sweep, setup)
    axes = _axes(vary)
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    text = _native.sweep(_table(players, layout, setup), axes, batch, (csv, html))
    return cast(reports.Sweep, json.loads(text))


def _axes(vary: Mapping[str, Iterable[Any]]) -> str:
    if not isinstance(vary, Mapping):
        raise TypeError("what varies is a dict, such as {'start_cash': '800..1200'}")
    for key, values in vary.items():
        if (isinstance(values, str) and ".." not in values) or not isinstance(values, Iterable):
            raise TypeError(f"the values of {key} must be a list, or a range such as '50..500', not {values!r}")
    return to_json([(key, values if isinstance(values, str) else _values(key, values)) for key, values in vary.items()])


def _values(key: str, values: Iterable[Any]) -> list[Any]:
    taken = list(itertools.islice(values, MAX_VALUES + 1))
    if len(taken) > MAX_VALUES:
        raise ValueError(f"{key} has more than {MAX_VALUES} values; give a larger step")
    return taken


def tune(
    vary: Mapping[str, Iterable[Any]],
    want: str | Sequence[str] | Mapping[str, float],
    *,
    players: Players = 2,
    seconds: float = 20,
    games: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    out: Path | None = None,
    **setup: Unpack[Setup],
) -> reports.Tuning:
    """Search for settings that meet your wishes, and stay near the original.

    Args:
        vary: the settings that may change, as in `sweep`.
        want: the wishes, such as `["rounds=45", "capped<1%"]` or `{"rounds": 45}`.
        players: a count of `buyer`s, or a bot for each seat. A policy cannot play.
        seconds: how long to search, on the clock.
        games: about how many games to play, in place of `seconds`. A seed then fixes the result.
        out: a file for the new edition. An existing edition is never replaced.
        threads: how many to play on; None is one for each core.
        seed, **setup: as in `simulate`.

    Returns:
        What changed, and which wishes were met in fresh games.

    Example:
        >>> europoly.tune({"start_cash": "500..2000"}, ["rounds<40"], games=20_000, seed=1)["met"]
        True
    """
    check_keywords(tune, setup)
    if isinstance(want, Mapping):
        want = [f"{measure}={target}" for measure, target in want.items()]
    wishes, batch = [want] if isinstance(want, str) else list(want), _native.Batch(1, seed, 0, threads)
    given_seconds = None if seconds == TUNING_SECONDS else seconds
    budget = (given_seconds, games)
    text = _native.tune(options(bots(players), setup), _axes(vary), wishes, budget, batch, out)
    return cast(reports.Tuning, json.loads(text))


@trains_on_its_threads
def tournament(
    players: str | Sequence[Player] | Mapping[str, Player],
    *,
    games: int = 10_000,
    seed: int | None = None,
    first_game: int = 0,
    threads: int | None = None,
    duplicate: bool = False,
    luck: bool = False,
    layout: Layouts | None = None,
    **setup: Unpack[Setup],
) -> reports.Tournament:
    """Play every bot, expert or policy against every other, two at a table, and rate them.

    Args:
        players: who takes part. A dict also gives them names.
        games: how many each pair plays.
        seed, first_game, threads, duplicate, luck, layout, **setup: as in `simulate`.

    Returns:
        Each pair's result, and the ratings.

    Example:
        >>> report = europoly.tournament(["random", "buyer", "shrewd"], games=2000, seed=1)
        >>> [line["bot"] for line in report["ratings"]]
        ['shrewd', 'buyer', 'random']
    """
    check_keywords(tournament, setup)
    batch = _native.Batch(games, seed, first_game, threads)
    table = _table(players if isinstance(players, Mapping) else listed(players), layout, setup, seats=2)
    text = _native.tournament(table, batch, (duplicate, luck))
    return cast(reports.Tournament, json.loads(text))


def _counted(players: Players, setup: Setup) -> _native.Options:
    """For work in which only the number of players counts."""
    return options(["buyer"] * len(seated(players, "buyer", "buyer")), setup)


@trains_on_its_threads
def train(
    players: Players = 2,
    *,
    seconds: float | None = None,
    games: int | None = None,
    against: Player | None = None,
    start: Bot | None = None,
    threads: int | None = None,
    seed: int | None = None,
    out: Path | None = None,
    **setup: Unpack[Setup],
) -> Expert:
    """Train an expert by self-play. Unlike the command, this leaves the cache of experts alone.

    After Ctrl-C or an error, the exception has what was learnt as its attribute `expert`.

    Args:
        players: only their number counts.
        seconds: how long to train, on the clock. The default is a minute of processor time.
        games: how many games to train on, in place of `seconds`. A seed then fixes the result, whatever `threads` is.
        against: a bot, an expert or a policy that takes the other seats, in place of self-play.
        start: an expert or its file, to go on from.
        out: a file for the expert.
        threads: how many to train on; None is one for each core.
        seed, **setup: as in `simulate`.

    Returns:
        The expert.

    Example:
        >>> expert = europoly.train(rules=["insurance"], games=2000, seed=1)
        >>> expert.verdict["poor"]
        False
    """
    check_keywords(train, setup)
    table = _counted(players, setup)
    opponent: str | _native.Expert | _native.Player | None
    if callable(against):
        opponent = _native.Player.policy(Policies([against]), native_of(layout_of(against)))
    else:
        opponent = None if against is None else name_of(against)
    length = (seconds, games, seed, threads)
    native, report = _native.train(table, length, opponent, None if start is None else name_of(start), out)
    if isinstance(report, BaseException):
        vars(report)["expert"] = Expert(native)
        raise report
    return Expert(native, json.loads(report))


@trains_on_its_threads
def audit(
    players: Players = 2,
    *,
    games: int | None = None,
    expert: Bot | None = None,
    seed: int | None = None,
    threads: int | None = None,
    html: Path | None = None,
    **setup: Unpack[Setup],
) -> reports.Audit:
    """Find out whether each kind of decision matters.

    Args:
        players: only their number counts.
        games: how many to play with each option. The default is 20,000, or fewer to finish in a minute.
        expert: who plays and judges. The default is `"expert"`, which may first be trained.
        html: a file for a page.
        threads: how many to play on; None is one for each core.
        seed, **setup: as in `simulate`.

    Returns:
        A verdict on each kind of decision, and what each option costs.

    Example:
        >>> report = europoly.audit(expert=europoly.train(games=500, seed=1), games=200, seed=1)
        >>> report["choices"]["buy"]["options"]["pass"]["cost"]["value"] > 0.4
        True
    """
    check_keywords(audit, setup)
    table, batch = _counted(players, setup), _native.Batch(1, seed, 0, threads)
    text = _native.audit(table, None if expert is None else name_of(expert), games, batch, html)
    return cast(reports.Audit, json.loads(text))


def evaluate(
    policy: Player | Mapping[str, Player],
    opponents: Player | Sequence[Player] | Mapping[str, Player] | None = None,
    *,
    players: int | None = None,
    seat: Seat = 0,
    games: int = 20_000,
    seed: int | None = None,
    first_game: int = 0,
    threads: int = 1,
    duplicate: bool = False,
    luck: bool = False,
    layout: Layouts | None = None,
    results: bool = False,
    **setup: Unpack[Setup],
) -> reports.Evaluation:
    """Measure how often a policy wins. Every game counts, even one in which it had nothing to decide.

    Args:
        policy: a policy, a bot or an expert. Or it is a dict of players by name, of whom the first is measured.
        opponents: who takes the other seats. The default is one `buyer`.
        players: the size of the table. A single opponent fills it.
        seat: the policy's seat. With `"random"`, or with `duplicate`, it moves round the table.
        results: adds how each game went for the policy.
        games, seed, first_game, threads, duplicate, luck, layout, **setup: as in `simulate`.

    Returns:
        The policy's `win_rate` and `interval`, and all that `simulate` reports.

    Example:
        >>> def buys_all(observations, masks):
        ...     return [1 if mask[1] else mask.argmax() for mask in masks]
        >>> report = europoly.evaluate(buys_all, ["shrewd"], games=2000, seed=1)
        >>> round(report["win_rate"], 1)
        0.4
    """
    check_keywords(evaluate, setup)
    tried, table = _tried_and_rivals(policy, opponents, players)
    if seat != "random" and (isinstance(seat, str) or not 0 <= seat <= len(table)):
        raise ValueError(f"the seats are 0 to {len(table)}, or 'random', not {seat!r}")
    table.insert(place := 0 if seat == "random" else seat, tried)
    loaded = options(PolicyRegistry(batch_layout(layout, {"players": len(table), **setup}))(table), setup).load()
    batch = _native.Batch(games, seed, first_game, threads, seat == "random")
    text = _native.evaluate(loaded, batch, (duplicate, luck), place, bool(results))
    return cast(reports.Evaluation, json.loads(text))


def _tried_and_rivals(
    policy: Player | Mapping[str, Player], opponents: Opponents | Mapping[str, Player] | None, players: int | None
) -> tuple[Entrant, list[Entrant]]:
    table: list[Entrant] = entrants(policy) if isinstance(policy, Mapping) else [(None, policy)]
    if not table:
        raise ValueError("there is no policy to evaluate")
    if opponents is not None:
        table += entrants(opponents if isinstance(opponents, Mapping) else listed(opponents))
    names = [name for name, _ in table if name is not None]
    if len(set(names)) < len(names):
        raise ValueError(f"two players are called {max(names, key=names.count)!r}")
    tried, *rivals = table
    if len(rivals) == 1 and isinstance(players, int) and players > len(table):
        rivals *= len(seated(players, "", "")) - 1
    stated = None if opponents is None and not rivals else [player for _, player in rivals]
    _, *others = one_learner(stated, players, 0)[0]
    return tried, rivals or entrants(others)


def rows(result: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Flatten a report, for `pandas.DataFrame`.

    Args:
        result: a report of `simulate`, `compare`, `sweep`, `tournament`, `evaluate` or `benchmark`.

    Returns:
        A row for each seat, difference, point, pair or setup. If an evaluation has `results`, a row for each game.
    """
    if "points" in result:
        return [{**point["settings"], **_flattened(point["report"])} for point in result["points"]]
    if "differences" in result:
        return [{"measure": name, **dict(_flat(change))} for name, change in result["differences"].items()]
    return [dict(_flat(line)) for line in result["results" if "results" in result else "players"]]


def _flat(line: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in line.items():
        yield from zip(("low", "high"), value or (None, None), strict=True) if key == "interval" else [(key, value)]


def _flattened(simulation: reports.Simulation) -> dict[str, Any]:
    """A simulation's report as one row, with keys such as `rounds.mean`."""
    row: dict[str, Any] = json.loads(_native.row(to_json(simulation)))
    return row
