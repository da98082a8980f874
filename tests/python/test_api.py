"""The docstrings, the types of the reports, and the pages that are made from both."""

import typing

import api_pages
import europoly
import pytest
from api_pages import NAMES, PACKAGE, REPORTS, described_names, members_of, parameters_of, sections_of
from conftest import FIXTURES, ROOT, SEATS, Alarmist, expect_snapshot, write
from europoly import reports
from typeguard import CollectionCheckStrategy, check_type
from typing_extensions import get_type_hints, is_typeddict


def public_things():
    for name in NAMES:
        yield pytest.param(PACKAGE[name], id=name)
        if PACKAGE[name].is_class:
            yield from (pytest.param(it, id=f"{name}.{member}") for member, it in members_of(PACKAGE[name]).items())


def test_the_page_has_every_public_name():
    adapters = [module for name, module in PACKAGE.modules.items() if name[0] != "_" and name != "reports"]
    public = {*europoly.__all__, *(f"{module.name}.{name}" for module in adapters for name in module.exports)}
    assert public - set(NAMES) == {"reports"}


@pytest.mark.parametrize("thing", list(public_things()))
def test_a_docstring_gives_the_arguments_and_the_result(thing):
    assert thing.docstring
    assert sorted(described_names(thing, "parameters")) == sorted(it.name for it in parameters_of(thing))
    has_result = thing.is_function and str(thing.returns) != "None"
    assert bool(sections_of(thing, "returns")) == has_result


@pytest.mark.parametrize(
    ("file", "page"), [("python.md", api_pages.python_page), ("reports.md", api_pages.reports_page)]
)
def test_the_generated_pages_are_current(file, page):
    expect_snapshot(ROOT / "docs/reference" / file, page())


def returned(function, *arguments, **keywords):
    """Call a function, and return its declared return type and its result."""
    return get_type_hints(function)["return"], function(*arguments, **keywords)


def real_reports():
    batch = {"games": 20, "seed": 1}
    yield returned(europoly.simulate, rules=["gamble"], detail=True, **batch)
    yield returned(europoly.compare, games=1, seed=1, with_rules=["salary"])
    yield returned(europoly.sweep, {"start_cash": [900]}, **batch)
    yield returned(europoly.tournament, ["shrewd", "buyer"], **batch)
    yield returned(europoly.tune, {"start_cash": [300]}, "rounds<25", games=2000, seed=1)
    yield returned(europoly.exploitability, "buyer", training_games=20, **batch)
    yield returned(europoly.record, **batch)
    yield returned(europoly.benchmark, "buyer", "boards", games=2)
    novelty = europoly.suite("novelty")
    del novelty.test[1:]
    yield returned(europoly.benchmark, Alarmist(), novelty, games=1, opponent="buyer")

    expert = europoly.train(games=200, seed=1, rules=["houses"])
    yield reports.Training, expert.report
    yield returned(europoly.evaluate, expert, results=True, luck=True, rules=["houses"], games=2, seed=1)
    yield returned(europoly.audit, expert=expert, rules=["houses"], **batch)
    yield from reports_of_games()


def reports_of_games():
    burn = "return { actions = { burn = { options = { 'notes' }, on_use = function(_, me) me:pay(900) end } } }"
    setup = {"rules": [write("burn.lua", burn)], "settings": SEATS, "rounds": 9}
    game, expert = europoly.Game(seed=1, **setup), europoly.train(games=300, seed=1, **setup)
    yield returned(game.hint, games=2)
    yield returned(game.hint, expert=expert)
    game.play("burn notes")
    game.play("pass")
    yield returned(game.review, expert=expert)

    rules = ["gamble", "goals", "tricks", "sealed", "houses", "offer"]
    many_rules = europoly.Game(3, seed=1, edition="investor", names=["Maria"], rules=rules, rounds=6)
    many_rules.lua("red:take(game:object('hotel')) game:object('hotel'):set_level(1) red:skip(1) red:tell('a')")
    for game in many_rules, europoly.Game.load(FIXTURES / "format1/classic_with_cards.save.json"):
        yield returned(game.log, 0)
        for _ in range(300):
            if game.pending:
                yield returned(game.state, game.pending.seat)
                yield returned(game.play, game.advice("random"))


def keys_in(hint, value):
    """Each key that `value` has at any depth, as a pair of its TypedDict's name and the key."""
    if is_typeddict(hint) and isinstance(value, dict):
        for key, inner in get_type_hints(hint).items():
            if key in value:
                yield hint.__name__, key
                yield from keys_in(inner, value[key])
    elif typing.get_origin(hint) in (list, dict) and isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from keys_in(typing.get_args(hint)[-1], item)
    else:
        for alternative in typing.get_args(hint):
            yield from keys_in(alternative, value)


def test_the_types_of_the_reports_are_true_and_have_no_key_that_never_comes():
    seen = set()
    for hint, value in real_reports():
        check_type(value, hint, collection_check_strategy=CollectionCheckStrategy.ALL_ITEMS)
        seen.update(keys_in(hint, value))
    declared = {(name, key) for name, it in REPORTS.items() for key in get_type_hints(it)}
    assert declared - seen == {("Evaluation", "detail")}  # It inherits that from `Simulation`.
