"""What programs and files of earlier releases rely on. The fixtures are added to, and never edited."""

import ast
import json
import pickle
import re
import shutil
from pathlib import Path

import europoly
import gymnasium
import numpy as np
import pytest
from conftest import FIXTURES, ROOT, SEATS, Alarmist, finish, run, states, write
from served import Table

COMMANDS = "play serve simulate compare sweep tournament audit tune review train check rules completions"
FORMAT_1 = FIXTURES / "format1"
EXPECTED = json.loads((FORMAT_1 / "expected.json").read_text(encoding="utf-8"))


def python_surface():
    """From the source, so that the adapters count without their frameworks."""
    trees = {file: ast.parse(file.read_text(encoding="utf-8")) for file in (ROOT / "python/europoly").glob("*.py")}
    mixins = {
        node.name: node for node in trees[ROOT / "python/europoly/_lanes.py"].body if isinstance(node, ast.ClassDef)
    }
    for file, tree in sorted(trees.items()):
        module = "europoly" if file.stem.startswith("_") else f"europoly.{file.stem}"
        for node in tree.body:
            name = getattr(node, "name", "_")
            if name in europoly.__all__ if module == "europoly" else not name.startswith("_"):
                yield from described(module, node, mixins)


def members(node, mixins):
    bases = [mixins[base.id] for base in node.bases if getattr(base, "id", None) in mixins]
    return node.body + [member for base in bases for member in members(base, mixins)]


def described(owner, node, mixins):
    name = f"{owner}.{node.name}"
    yield name
    if isinstance(node, ast.ClassDef):
        for member in members(node, mixins):
            if isinstance(member, ast.AnnAssign) and member.target.id[0] != "_":
                yield f"{name}.{member.target.id}"
            elif isinstance(member, ast.FunctionDef) and (member.name == "__init__" or member.name[0] != "_"):
                yield from described(name, member, mixins)
    else:
        positional, keywords = node.args.args, node.args.kwonlyargs
        defaults = [None] * (len(positional) - len(node.args.defaults)) + node.args.defaults + node.args.kw_defaults
        for place, (argument, default) in enumerate(zip(positional + keywords, defaults, strict=True)):
            at = f"{place}: " if argument in positional else ""
            yield f"{name}({at}{argument.arg}{f'={ast.unparse(default)}' if default else ''})"


def keys(prefix, value):
    for item in value if isinstance(value, list) else []:
        yield from keys(prefix, item)
    for key, item in value.items() if isinstance(value, dict) else []:
        yield f"{prefix}.{key}"
        yield from keys(f"{prefix}.{key}", item)


def surface():
    yield from python_surface()
    for command in COMMANDS.split():
        flags = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", run(f"{command} --help").stdout, re.MULTILINE)
        yield from (f"europoly {command} {flag}" for flag in flags)
    yield from (
        f"prompt {word}" for word in re.findall(r"^  (\w+) ", run("play --seed 1", "help").stdout, re.MULTILINE)
    )
    yield from (f"setting {key}" for key in re.findall(r"--set (\S+)", run("rules").stdout))
    for block in run("rules --annotations").stdout.split("---@class europoly.")[1:]:
        members = re.findall(r"^(?:---@field |function \w+:)(\w+)", block, re.MULTILINE)
        yield from (f"lua {block.split()[0]}.{member}" for member in members)
    with Table("--port 0") as served:
        yield from keys("json serve", served.links)
        yield from (f"json /api/view.{key}" for key in served.table.view() if key != "screen")
        served.host("help")  # The help's own line on `quit` ends this answer, so the next has what follows it.
        host_help = served.host()
        yield from (f"serve prompt {word}" for word in re.findall(r"^  (\w+) ", host_help, re.MULTILINE))
    batch = {"games": 20, "seed": 1}
    yield from keys("json simulate", europoly.simulate(rules=["gamble"], detail=True, **batch))
    yield from keys("json compare", europoly.compare(["shrewd", "buyer"], detail=True, skill=1, **batch)["differences"])
    yield from keys("json sweep", europoly.sweep({"start_cash": [900]}, **batch))
    yield from keys("json tournament", europoly.tournament(["shrewd", "buyer"], **batch))
    yield from keys("json evaluate", europoly.evaluate("buyer", results=True, **batch)["results"])
    yield from (f"json evaluation.{key}" for key in europoly.evaluate("buyer", **batch))
    yield from keys("json benchmark", europoly.benchmark("buyer", "boards", games=2))
    novelty = europoly.suite("novelty")
    del novelty.test[1:]
    yield from keys("json benchmark", europoly.benchmark(Alarmist(), novelty, games=1, opponent="buyer"))
    yield from keys("json exploitability", europoly.exploitability("buyer", training_games=20, **batch))
    yield from (f"ledger {key}" for key in europoly.Env(ledger=True).reset(seed=1)[1])
    yield from (f"id {key}" for key in gymnasium.registry if key.startswith("Europoly"))
    yield from (f"record {key}" for key in europoly.record(**batch))
    yield from keys("json train", (expert := europoly.train(**batch)).report)
    finish(game := europoly.Game(seed=1))
    yield from keys("json audit", europoly.audit(expert=expert, **batch)["ladder"])
    yield from keys("json audit", europoly.audit(expert=expert, **batch)["choices"]["buy"])
    yield from keys("json tune", europoly.tune({"start_cash": [1]}, "rounds=9", seconds=0.01))
    yield from keys("json review", game.review(expert=expert))
    game = europoly.Game(3, seed=1, edition="investor", rules=["auction", "gamble", "loan"])
    yield from keys("json state", game.state() | {"objects": game.state()["objects"]["kiosk"]})
    finish(game, "greedy")
    for event in game.log():
        yield from keys(f"json event {event['kind']}", event)
    game = europoly.Game.load(FORMAT_1 / "classic_with_cards.save.json")
    state = game.state(game.pending.seat)
    yield from (f"json state.pending.{key}" for key in state["pending"])
    yield from (f"json state.players.{key}" for key in state["players"][0])
    for event in game.log():
        yield from (f"json event {event['kind']}.{key}" for key in event)
    game = europoly.Game(
        rules=[write("deck.lua", "return { decks = { d = { ace = 1 } } }")], manual=True, settings=SEATS
    )
    game.lua("red:draw('d') red:give('ace', blue) blue:discard('ace') red:draw('d')")
    game.play("card ace")
    for event in game.log():
        yield from (f"json event {event['kind']}.{key}" for key in event)


def test_nothing_that_was_public_is_gone_and_all_that_is_public_is_recorded():
    recorded, now = set((FIXTURES / "surface.txt").read_text().splitlines()), set(surface())
    assert recorded - now == set()
    assert now - recorded == set(), "add these lines to surface.txt"


@pytest.mark.parametrize("name", ["table", "board"])
def test_a_saved_game_of_format_1_opens_whole(name):
    file = FORMAT_1 / f"{name}.save.json"
    assert states(["play", "--load", file], "state\nundo\nstate\nredo\nauto\nstate") == EXPECTED[name]
    assert europoly.Game.load(file).state() == EXPECTED[name][0]


def test_a_served_table_of_format_1_resumes_with_its_links_and_its_early_answer():
    shutil.copytree(FIXTURES / "table1", "home")
    tickets = json.loads(Path("home/game-1.table").read_text())["tickets"]
    with Table("--resume --port 0") as served:
        assert [client.token for client in (served.table, *served.seats.values())] == [
            it["token"] for it in tickets[:3]
        ]
        assert served.table.view()["awaited"] == ["red"]
        assert served["red"].play("tender 5")["state"]["players"][1]["cash"] == 1200 - 125


def test_an_edition_and_scripts_of_format_1_play_the_same():
    files = {"edition": FORMAT_1 / "box.toml", "rules": [FORMAT_1 / "bribe.lua"]}
    assert finish(europoly.Game(seed=1, **files), FORMAT_1 / "thrifty.lua") == EXPECTED["files"]


def test_pickles_of_format_1_open():
    game, env = pickle.loads((FORMAT_1 / "game_and_env.pickle").read_bytes())
    assert finish(game) == EXPECTED["pickled game"]
    env.step(1)
    assert env.game.state() == EXPECTED["pickled env"]


@pytest.mark.parametrize("episode", json.loads((FORMAT_1 / "episodes.json").read_text()), ids=["plain", "rules"])
def test_europoly_v0_is_unchanged(episode):
    env = gymnasium.make("europoly:Europoly-v0", **episode["setup"]).unwrapped
    assert (env.action_names, env.observation_names) == (episode["action_names"], episode["observation_names"])
    env.reset(seed=1)
    for action, observation, reward in episode["steps"]:
        step = env.step(action)
        np.testing.assert_allclose([*step[0], step[1]], [*observation, reward], atol=1e-5)


def test_a_saved_script_keeps_the_library_that_it_was_saved_with():
    europoly.Game.load(FORMAT_1 / "library1.save.json").save("again.json")
    assert [player["cash"] for player in europoly.Game.load("again.json").state()["players"]] == [903, 903]


def test_a_game_saved_between_two_sealed_answers_plays_on_with_its_required_file():
    end = finish(europoly.Game.load(FORMAT_1 / "secrets.save.json"))
    assert [player["cash"] for player in end["players"]] == [62, 0, 181]


def test_a_stand_ins_moves_and_an_expert_with_a_checked_header_open_whole():
    expert = europoly.Expert.load(FIXTURES / "expert1/checked.expert")
    moves = europoly.Game.load(FORMAT_1 / "stand_in.save.json").review(expert=expert)["moves"]
    assert {(move["seat"], move["stand_in"]) for move in moves} == {(0, True), (1, False)}
    assert expert.games == 64
