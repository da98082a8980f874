"""No training is lost, and no process waits for ever on another's."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import europoly
import pytest
from conftest import COMMAND, FIXTURES, run, write
from test_expert import cached, interrupted, saved_again

SHORT = "--rounds 5 --seed 1"
RARELY_FAILS = """return {
  dice = { luck = { sides = 20, on_result = function(game, player, face)
    game.vars.hits += if face == 1 then 1 else 0
    assert(game.vars.hits < 3, "boom")
  end } },
  vars = { hits = 0 },
  on_turn = function(game, player) player:roll("luck") end,
}"""


def nearly_trained():
    """Leaves in the cache an expert whose first use has about two seconds to go on one thread."""
    run(f"train --games 16 {SHORT}")
    (file,) = cached()
    return saved_again(file, file, done=0.97, header_checksum=None)


@pytest.mark.parametrize("changes", [{"unit": 10}, {"games": 10**9}, {"had_opponents": True}, {"done": 0.5}])
def test_an_edited_header_is_refused(changes):
    europoly.train(games=16, rounds=5, out="a.expert")
    with pytest.raises(ValueError, match="damaged"):
        europoly.Expert.load(saved_again("a.expert", "b.expert", **changes))


def test_an_edited_unit_is_refused_in_a_file_from_before_headers_had_a_checksum():
    with pytest.raises(ValueError, match="damaged"):
        europoly.Expert.load(saved_again(FIXTURES / "expert1/all.expert", "b.expert", unit=10))


def test_an_expert_is_known_by_its_parsed_header():
    europoly.train(games=16, rounds=5, out="a.expert")
    saved_again("a.expert", "b.safetensors", more={key: "x" for key in "abcdefg"})
    batch = {"rounds": 5, "games": 20, "seed": 1}
    ours, theirs = (europoly.simulate([file, "buyer"], **batch) for file in ("a.expert", "b.safetensors"))
    assert ours["turns"] == theirs["turns"]
    with pytest.raises(ValueError, match="replaced only by another"):
        europoly.simulate(csv="b.safetensors", **batch)


def test_ctrl_c_keeps_both_the_old_expert_and_the_new():
    run(f"train --games 16 {SHORT} -o good.expert")
    before = Path("good.expert").read_bytes()
    assert "It is in good.unfinished.expert" in interrupted("train --seconds 1000 -o good.expert", lambda _: None)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt) as caught:
        europoly.train(seconds=1000, out="good.expert")
    assert europoly.Expert.load("good.unfinished.2.expert").games == caught.value.expert.games
    assert Path("good.expert").read_bytes() == before


def test_sigterm_keeps_the_training():
    arguments = f"train --seconds 1000 -o a.expert {SHORT}"
    with subprocess.Popen([COMMAND, *arguments.split()], stderr=subprocess.PIPE) as process:
        threading.Event().wait(2)
        process.terminate()
        assert b"It is in a.expert" in process.stderr.read()
    assert europoly.Expert.load("a.expert").games > 0


def test_a_rules_rare_error_keeps_the_training():
    write("rare.lua", RARELY_FAILS)
    assert "boom" in run("train --rule rare.lua --games 1000000 --rounds 2 --seed 2 -o a.expert", status=1).stderr
    assert europoly.Expert.load("a.expert").games >= 1000


def test_the_cache_keeps_more_games_and_a_finished_expert():
    run(f"train --games 16 {SHORT}")
    (file,) = cached()
    assert ".unfinished.expert" in interrupted(f"train --seconds 1000 {SHORT}", lambda _: None)
    assert europoly.Expert.load(file).games == 16
    os.replace(file.with_suffix(".unfinished.expert"), file)
    assert "It is not kept" in run(f"train --games 5 {SHORT}").stdout


def test_a_training_outlives_a_full_disk_or_a_home_that_cannot_be_written(monkeypatch):
    with pytest.warns(UserWarning, match="rescued.expert instead"):
        expert = europoly.train(games=16, rounds=5, out="/dev/full")
    assert expert.games == europoly.Expert.load(expert.report["file"]).games == 16

    monkeypatch.setenv("EUROPOLY_HOME", write("file", "") + "/home")
    done = run(f"train --games 32 {SHORT}")
    assert ("warning" in done.stderr, "It is in rescued.2.expert" in done.stdout) == (True, True)
    assert europoly.Expert.load("rescued.2.expert").games == 32


def test_a_first_use_goes_on_if_the_cache_cannot_be_written_and_trains_only_once():
    nearly_trained().chmod(0o444)
    done = run(f"tournament --players expert,buyer,random --games 4 --threads 1 {SHORT}")
    assert (done.stderr.count("Training an expert"), done.stderr.count("not kept")) == (1, 1)


def test_the_better_expert_stays_when_a_first_use_ends_after_a_training():
    file = nearly_trained()
    run(f"train --games 16 {SHORT} -o a.expert")
    arguments = f"simulate --players expert,buyer --games 4 --threads 1 {SHORT}"
    with subprocess.Popen([COMMAND, *arguments.split()], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as first_use:
        assert b"Training an expert" in first_use.stderr.readline()
        threading.Event().wait(0.5)
        os.replace(saved_again("a.expert", "b.expert", games=10**8, header_checksum=None), file)
        first_use.communicate()
    assert (first_use.returncode, europoly.Expert.load(file).games) == (0, 10**8)


FORKING = """
import os, threading, time, europoly
use = lambda: europoly.simulate(["expert", "buyer"], rounds=5, games=2, threads=1)
(thread := threading.Thread(target=use)).start()
time.sleep(0.5)
assert thread.is_alive()
if not (child := os.fork()):
    use()
    os._exit(0)
thread.join()
assert os.waitpid(child, 0)[1] == 0
"""


def test_a_child_that_is_forked_during_a_first_use_goes_on():
    nearly_trained()
    subprocess.run([sys.executable, "-c", FORKING], check=True, timeout=60)


@pytest.mark.parametrize("command", ["play --players human,expert --rounds 5", "review a.json"])
def test_play_and_review_train_on_their_threads(command):
    europoly.Game(rounds=5, seed=1).save("a.json")
    assert "threads must be" in run(f"{command} --threads 0", status=2).stderr
    saved_again(file := nearly_trained(), file, done=0.9)
    with subprocess.Popen([COMMAND, *command.split(), "--threads", "7"], stderr=subprocess.PIPE) as process:
        process.stderr.readline()
        threading.Event().wait(0.5)
        threads = len(list(Path(f"/proc/{process.pid}/task").iterdir()))
        process.kill()
    assert threads in (7, 8, 9)
