"""Saved games, and the game kept for `--resume`."""

import json
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import europoly
import pytest
from conftest import COMMAND, finish, run, states, write


def test_a_saved_game_opens_anywhere_and_goes_on_exactly():
    write("box.toml", 'extends = "investor"\nstart_cash = 1500')
    write("pot.lua", run("rules jackpot").stdout)
    write("bot.lua", run("rules cautious").stdout)
    setup = (
        "play --players random,bot.lua,search:9 --edition box.toml --rule pot.lua --rule gamble --rounds 25 --seed 8"
    )
    middle, end = states(f"{setup} --set rules.pot.share=80", "auto 20\nsave a.json\nstate\nauto\nstate")
    for file in "box.toml", "pot.lua", "bot.lua":
        os.remove(file)
    assert states("play --load a.json", "state\nauto\nstate") == [middle, end]
    game = europoly.Game.load("a.json")
    assert game.state() == middle
    game.save("b.json")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_a_game_saved_from_python_opens_at_the_prompt():
    game = europoly.Game(seed=2)
    game.play("buy")
    game.save("a.json")
    assert states("play --load a.json", "state\nauto\nstate") == [game.state(), finish(game, "shrewd")]


DAMAGE = {
    "cut short": lambda text: text[: len(text) // 2],
    "was edited": lambda text: text.replace('"start_cash": 1000', '"start_cash": 9000'),
    "newer than 1": lambda text: text.replace('"format": 1', '"format": 2', 1),
    "not a saved game": lambda text: "[1, 2]",
}


@pytest.mark.parametrize(("message", "damage"), DAMAGE.items())
def test_a_damaged_file_is_refused_and_the_game_left_alone(message, damage):
    europoly.Game(seed=2).save("a.json")
    write("bad.json", damage(Path("a.json").read_text(encoding="utf-8")))
    with pytest.raises(ValueError, match=f"bad.json.*{message}"):
        europoly.Game.load("bad.json")
    done = run("play --seed 1", "auto 5\nstate\nload bad.json", status=1)
    assert message in done.stderr
    assert states("play --resume", "state") == [json.loads(done.stdout.splitlines()[-1])]


def test_reformatting_is_not_editing():
    game = europoly.Game(seed=2)
    game.save("a.json")
    write("b.json", json.dumps(json.loads(Path("a.json").read_bytes()), sort_keys=True))
    assert europoly.Game.load("b.json").state() == game.state()


def test_resume_finds_the_last_game_that_was_played_with_its_undo():
    assert "no game to resume" in run("play --resume", status=1).stderr
    before, after = states("play --seed 1", "auto 4\nstate\nauto 4\nstate")
    run("play --seed 2", "board")
    assert states("play --resume", "state\nundo\nstate") == [after, before]
    run("play --seed 3", "auto")
    max(Path("home").glob("*.json")).write_text("{")
    assert states("play --resume", "state") == [before]


def test_after_a_kill_at_any_moment_the_last_good_game_opens():
    chance, rounds = random.Random(1), []
    run("play --players buyer,buyer --seed 1 --rounds 100000 --set start_cash=1000000", "next")
    write("typed", "next\n" * 100_000)
    for _ in range(25):
        with (
            open("typed") as typed,
            subprocess.Popen([COMMAND, "--resume"], stdin=typed, stdout=subprocess.PIPE) as process,
        ):
            while b"throws" not in process.stdout.readline():
                assert process.poll() is None
            time.sleep(chance.random() / 30)
            process.kill()
        rounds.append(states("play --resume", "state")[0]["round"])
    assert rounds == sorted(rounds)
    assert rounds[-1] > rounds[0]


def test_a_save_that_runs_out_of_space_keeps_the_last_good_game():
    def little_space():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))

    (good,) = states("play --seed 1", "auto 4\nsave a.json\nstate")
    typed = "auto 4\nauto 4\nsave a.json"
    done = subprocess.run([COMMAND, "--resume"], input=typed, text=True, capture_output=True, preexec_fn=little_space)
    assert done.stderr.count("the game goes on, but it could not be saved") == 1
    assert "line 3: a.json: " in done.stderr
    assert states("play --resume", "state") == states("play --load a.json", "state") == [good]
    assert not list(Path().rglob(".europoly-*"))
