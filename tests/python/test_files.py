"""No file is lost, however it is named and however the program ends."""

import json
import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import europoly
import numpy as np
import pytest
from conftest import COMMAND, FIXTURES, run, states, until_it_writes, write
from terminal import Terminal

BATCH = "simulate --games 3 --seed 1"
MANUAL = "--manual --players human,human --set rulings.turn_order=seats"


@pytest.mark.parametrize(
    "redirect", ["/dev/stdout >> log", "- >> log", "log >> log", "/dev/fd/3 3>> log", "/dev/stderr 2>> log"]
)
def test_an_open_stream_is_written_through(redirect):
    write("log", "before\n")
    subprocess.run(f"{COMMAND} {BATCH} --csv {redirect}", shell=True, check=True, capture_output=True)
    lines = Path("log").read_text().splitlines()
    assert (lines[0], lines[1][:10], lines[4][:4]) == ("before", "seed,game,", "1,2,")


def test_a_dash_has_standard_output_to_itself():
    done = run(f"{BATCH} --csv -")
    assert (len(done.stdout.splitlines()), "3 games" in done.stderr, Path("-").exists()) == (4, True, False)


def test_a_pipe_is_written_through():
    os.mkfifo("pipe")
    with subprocess.Popen(["cat", "pipe"], stdout=subprocess.PIPE) as reader:
        run(f"{BATCH} --csv pipe")
        assert reader.stdout.read().count(b"\n") == 4
    assert stat.S_ISFIFO(os.stat("pipe").st_mode)


def test_ctrl_c_ends_the_wait_for_a_pipes_reader():
    os.mkfifo("pipe")
    terminal = Terminal(MANUAL)
    terminal.child.send("save pipe\r")
    time.sleep(0.5)
    terminal.type("\x03")
    assert "Stopped." in terminal.text


def test_a_link_stays_and_its_target_is_written_with_its_own_mode():
    os.mkdir("d")
    os.symlink("../real.csv", "d/second")
    os.symlink("d/second", "link")
    run(f"{BATCH} --csv link")
    assert os.stat("real.csv").st_mode == os.stat(write("plain", "")).st_mode
    os.chmod("real.csv", 0o640)
    run(f"{BATCH} --csv link")
    assert (Path("link").is_symlink(), stat.S_IMODE(os.stat("real.csv").st_mode)) == (True, 0o640)
    os.symlink("loop", "loop")
    assert "circle" in run(f"{BATCH} --csv loop", status=1).stderr


@pytest.mark.parametrize("page", ["d/../a.out", "link", "./a.out", "hard"])
def test_two_spellings_of_one_output_are_refused(page):
    os.mkdir("d")
    os.symlink("a.out", "link")
    if page == "hard":
        os.link(write("a.out", "old"), "hard")
    assert "the same file" in run(f"simulate --games 1000000000 --csv a.out --html {page}", status=2).stderr


@pytest.mark.parametrize("name", ["R.LUA", "a.luau", "rule.txt", "link", "base", "game.json"])
def test_a_report_replaces_no_script_edition_or_game(name):
    for script in "R.LUA", "a.luau", "rule.txt":
        write(script, "return {}")
    os.symlink("R.LUA", "link")
    write("base", 'extends = "standard"')
    write("e.toml", 'extends = "./base"')
    europoly.Game().save("game.json")
    before = Path(name).read_bytes()
    run(f"{BATCH} --rule rule.txt --edition e.toml --csv {name}", status=2)
    assert Path(name).read_bytes() == before


@pytest.mark.parametrize("name", ["R.LUA", "notes.txt", "other.json"])
def test_save_replaces_only_a_saved_game(name):
    write(name, '{"format": 1, "manual": 2}')
    assert "not a saved game" in run("play", f"save a\nsave a\nsave {name}", status=1).stderr.split("line 3")[1]
    with pytest.raises(ValueError, match="not written over"):
        europoly.Game().save(name)
    assert Path(name).read_text() == '{"format": 1, "manual": 2}'


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.parametrize("door", ["command", "python"])
def test_a_killed_batch_leaves_nothing(ending, door):
    program = "import europoly; europoly.simulate(games=10**9, csv='out/a.csv')"
    command = [COMMAND, *["simulate", "--games", "1000000000", "--csv", "out/a.csv"]]
    write("out/a.csv", "old")
    with subprocess.Popen(command if door == "command" else [sys.executable, "-c", program]) as process:
        until_it_writes(process)
        process.send_signal(ending)
    assert (os.listdir("out"), Path("out/a.csv").read_text()) == (["a.csv"], "old")


@pytest.mark.parametrize("exists", [False, True])
def test_the_state_folder_is_private(monkeypatch, exists):
    monkeypatch.delenv("EUROPOLY_HOME")
    monkeypatch.setenv("XDG_STATE_HOME", str(Path("state").absolute()))
    if exists:
        os.makedirs("state/europoly", 0o755)
    run("play", "auto 1")
    assert stat.S_IMODE(os.stat("state/europoly").st_mode) == 0o700


def test_resume_takes_the_last_game_left_at_a_terminal_or_says_that_it_is_in_use():
    terminal = Terminal(MANUAL)
    terminal.type("roll 4 1\r")
    finished = Terminal("--rounds 1")
    finished.type("auto\r")
    finished.leave()
    run("play --seed 2", "auto 3")
    assert "in use" in run("play --resume", status=1).stderr
    terminal.leave()
    run("play --resume", "roll 4 1")
    run("play --seed 2", "auto 3")
    assert [player["cash"] for player in states("play --resume", "state")[0]["players"]] == [900, 900]


def test_the_autosave_adds_a_line_for_each_change_and_any_part_of_it_opens():
    terminal = Terminal("--players buyer,buyer --seed 1 --rounds 2000 --set start_cash=1000000")
    terminal.type("auto 3000\r")
    (file,) = Path("home").glob("*.json")
    texts = [file.read_bytes()]
    for line in "next", "rule add gamble", "auto 9", "undo", "undo", "redo", "lua red:pay(7)", "next":
        terminal.type(f"{line}\r")
        terminal.type("save copy.json\r")
        texts.append(file.read_bytes())
        assert texts[-1].startswith(texts[-2])
        assert len(texts[-1]) - len(texts[-2]) < len(texts[0]) / 10
        europoly.Game.load(file).save("again.json")
        assert Path("again.json").read_bytes() == Path("copy.json").read_bytes()
    file.unlink()
    terminal.type("undo\r")
    assert file.exists()
    terminal.type("redo\r")
    terminal.leave()
    assert json.loads(file.read_bytes()) == json.loads(Path("copy.json").read_bytes())
    for cut in 1, 11, 12, 40:
        Path("cut.json").write_bytes(texts[1][: len(texts[0]) + cut])
        assert (
            europoly.Game.load("cut.json").state()["round"]
            == europoly.Game.load(write("a", texts[0].decode())).state()["round"]
        )
    Path("edited.json").write_bytes(texts[-1].replace(b"pay(7)", b"pay(8)"))
    with pytest.raises(ValueError, match=r"edited\.json:\d+: the saved game was edited"):
        europoly.Game.load("edited.json")


def test_an_autosave_with_addenda_of_format_1_opens():
    game = europoly.Game.load(FIXTURES / "format1" / "addenda.save.json")
    assert [player["cash"] for player in game.state()["players"]] == [893, 900]
    game.undo()
    assert [player["cash"] for player in game.state()["players"]] == [900, 900]


def test_undo_goes_back_through_any_number_of_checkpoints():
    game, seen = europoly.Game(3, seed=2, rules=["auction", "loan"]), []
    while game.pending and len(seen) < 150:
        seen.append((game.state(), game.advice("random")))
        game.add_rule("gamble") if len(seen) == 40 else game.play(seen[-1][1])
    copy = game.copy()
    for before in reversed(seen):
        game.undo()
        assert (game.state(), game.advice("random")) == before
    assert len(copy.log()) > len(game.log())


def test_a_record_is_written_like_any_other_file():
    Path("link.npz").symlink_to(write("real.npz", "old"))
    Path("real.npz").chmod(0o640)
    arrays = europoly.record(games=3, seed=1, out="link.npz")
    assert (Path("link.npz").is_symlink(), stat.S_IMODE(Path("real.npz").stat().st_mode)) == (True, 0o640)
    np.testing.assert_equal(dict(np.load("real.npz")), arrays)
    assert (arrays["games"] * 2 + arrays["seats"]).dtype == np.int64

    Path("folder.npz").mkdir()
    with pytest.raises(IsADirectoryError):
        europoly.record([lambda *_: pytest.fail("it played"), "buyer"], out="folder.npz")
    Path("rule.npz").symlink_to(write("mine.lua", "return {}"))
    with pytest.raises(ValueError, match="never written over"):
        europoly.record(games=1, out="rule.npz")


def test_a_record_that_is_killed_while_it_is_written_leaves_nothing():
    code = "import europoly; europoly.record(games=40_000, out='out/a.npz')"
    write("out/a.npz", "old")
    with subprocess.Popen([sys.executable, "-B", "-c", code]) as process:
        until_it_writes(process)
        process.terminate()
    assert (process.returncode, os.listdir("out"), Path("out/a.npz").read_text()) == (-signal.SIGTERM, ["a.npz"], "old")
