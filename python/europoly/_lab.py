"""Batches of games. Each function returns what its command prints with `--json`."""

from __future__ import annotations

import itertools
import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

from typing_extensions import Unpack

from . import _native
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

Result = dict[str, Any]

MAX_VALUES = 1_000_000
"""The most values that a setting may be varied over."""
TUNING_SECONDS = 20


def parsed(text: str) -> Result:
    result: Result = json.loads(text)
    return result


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
) -> Result:
    """Play many games between bots and policies. `duplicate` and `luck` take noise out of the win rates."""
    check_keywords(simulate, setup)
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    return parsed(_native.simulate(_table(players, layout, setup).load(), batch, (csv, html), (duplicate, luck)))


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
) -> Result:
    """Play a base and a variant on the same dice. `skill` more games measure how much skill matters."""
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
    return parsed(
        _native.compare(
            (base, variant), batch, 1000 if skill is True else skill or None, (csv, html), (duplicate, luck)
        )
    )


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
) -> Result:
    """Play a batch for each value of one or two settings, all on the same dice."""
    check_keywords(sweep, setup)
    axes = _axes(vary)
    batch = _native.Batch(games, seed, first_game, threads, rotate, detail)
    return parsed(_native.sweep(_table(players, layout, setup), axes, batch, (csv, html)))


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
) -> Result:
    """Search settings for an edition that meets wishes, such as `["rounds=45", "capped<1%"]` or `{"rounds": 45}`.

    With `games`, it plays about that many in place of `seconds`, and a seed then fixes the result.
    """
    check_keywords(tune, setup)
    if isinstance(want, Mapping):
        want = [f"{measure}={target}" for measure, target in want.items()]
    wishes, batch = [want] if isinstance(want, str) else list(want), _native.Batch(1, seed, 0, threads)
    given_seconds = None if seconds == TUNING_SECONDS else seconds
    budget = (given_seconds, games)
    return parsed(_native.tune(options(bots(players), setup), _axes(vary), wishes, budget, batch, out))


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
) -> Result:
    """Play every bot or policy against every other, two at a table, and rate them."""
    check_keywords(tournament, setup)
    batch = _native.Batch(games, seed, first_game, threads)
    table = _table(players if isinstance(players, Mapping) else listed(players), layout, setup, seats=2)
    return parsed(_native.tournament(table, batch, (duplicate, luck)))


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
    """Teach an expert these rules, or go on from the expert `start`.

    `against` is a bot, an expert or a policy for the other seats. After Ctrl-C or an error, what it has learnt is the
    exception's `expert`.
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
    return Expert(native, parsed(report))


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
) -> Result:
    """Ask an expert whether each kind of decision is a real one. With none given, `expert` may first be trained."""
    check_keywords(audit, setup)
    table, batch = _counted(players, setup), _native.Batch(1, seed, 0, threads)
    return parsed(_native.audit(table, None if expert is None else name_of(expert), games, batch, html))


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
) -> Result:
    """Play a policy in `seat`, in batches. Every game counts, even one in which it had nothing to decide.

    Of several players by name, the first is the one that is tried. `results` adds how each game went for it.
    """
    check_keywords(evaluate, setup)
    tried, table = _tried_and_rivals(policy, opponents, players)
    if seat != "random" and (isinstance(seat, str) or not 0 <= seat <= len(table)):
        raise ValueError(f"the seats are 0 to {len(table)}, or 'random', not {seat!r}")
    table.insert(place := 0 if seat == "random" else seat, tried)
    loaded = options(PolicyRegistry(batch_layout(layout, {"players": len(table), **setup}))(table), setup).load()
    batch = _native.Batch(games, seed, first_game, threads, seat == "random")
    return parsed(_native.evaluate(loaded, batch, (duplicate, luck), place if results else None))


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


def rows(result: Mapping[str, Any]) -> list[Result]:
    """A result as flat rows for `pandas.DataFrame`: one for each seat, difference, point, pairing or game."""
    if "points" in result:
        return [{**point["settings"], **parsed(_native.row(to_json(point["report"])))} for point in result["points"]]
    if "differences" in result:
        return [{"measure": name, **dict(_flat(change))} for name, change in result["differences"].items()]
    return [dict(_flat(line)) for line in result["results" if "results" in result else "players"]]


def _flat(line: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in line.items():
        yield from zip(("low", "high"), value or (None, None), strict=True) if key == "interval" else [(key, value)]
