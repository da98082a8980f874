"""The compiler as an author meets it. The core's own tests compare its calls with Luau's."""

import re
import subprocess
import sys

import pytest
from conftest import COMMAND, ROOT, run, write

AUTHORS_RULES = sorted((ROOT / "tests/bench/rules").glob("*.lua"))
MIXED = """return {
  vars = { seen = 0 },
  on_turn = function(game, player)
    game.vars.seen += 1
    player:collect(game.vars.seen % 3)
    if game.round % 2 == 0 then
      player:collect(rawlen(player.objects))
    end
  end,
  fee = function(game, player, object, amount) return amount + 1 end,
}"""


def rows(output):
    """Each function of a profile, with its calls, its share of the time, and the share that was compiled."""
    found = re.findall(r"^  (\S+) \(.*\) +(\d+) +([\d.]+)% +(\d+)%$", output, re.MULTILINE)
    return {name: (int(calls), float(time), int(compiled)) for name, calls, time, compiled in found}


@pytest.mark.parametrize(
    "setup",
    [
        "--edition tycoon --games 30",
        "--edition classic --games 2 --rounds 25",
        "--rule tricks --rule goals --games 10 --rounds 30",
        "--rule market --games 5 --rounds 20",
        "--rule mixed.lua --games 20 --rounds 30",
        *(f"--rule {rule.name} --games 10 --rounds 30" for rule in AUTHORS_RULES),
    ],
)
def test_a_detailed_report_is_the_same_in_every_mode(setup, monkeypatch):
    write("mixed.lua", MIXED)
    for rule in AUTHORS_RULES:
        write(rule.name, rule.read_text(encoding="utf-8"))
    reports = set()
    for mode in "on", "no-native", "off":
        monkeypatch.setenv("EUROPOLY_COMPILER", mode)
        reports.add(run(f"simulate --players shrewd,buyer,random,buyer --seed 3 --detail --json {setup}").stdout)
    assert len(reports) == 1


REFUSING_EXECUTABLE_MEMORY = """
import ctypes, os, sys
PR_SET_MDWE, REFUSE_EXEC_GAIN = 65, 1
if ctypes.CDLL(None).prctl(PR_SET_MDWE, REFUSE_EXEC_GAIN, 0, 0, 0):
    sys.exit(77)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.skipif(sys.platform != "linux", reason="it needs prctl")
def test_the_register_machine_goes_on_where_executable_memory_is_refused():
    batch = "simulate --rule jackpot --games 500 --seed 1 --json"
    command = [sys.executable, "-c", REFUSING_EXECUTABLE_MEMORY, COMMAND, *batch.split()]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if done.returncode == 77:
        pytest.skip("this kernel cannot refuse it")
    assert done.stdout == run(batch).stdout


def test_a_profile_gives_the_line_and_the_reason_of_what_is_left_to_luau():
    output = run(["check", write("mixed.lua", MIXED), "--profile", "--games", 6, "--rounds", 10]).stdout
    functions = rows(output)
    assert functions.keys() == {"on_turn", "fee"}
    assert functions["fee"][2] == 100
    assert 40 < functions["on_turn"][2] < 60
    assert sum(time for _, time, _ in functions.values()) == pytest.approx(100, abs=0.2)
    assert re.search(r"Luau ran \d+ of them: mixed.lua:7: `rawlen` is not compiled", output)


def test_a_function_past_the_bounds_is_named_with_its_line():
    rule = """local function paths(game, n) return n < game.round and 1 or paths(game, n - 1) + paths(game, n - 2) end
    return { on_round = function(game) game.players[1]:collect(paths(game, game.round + 3)) end }"""
    output = run(["check", write("deep.lua", rule), "--profile", "--games", 1, "--rounds", 3]).stdout
    assert re.search(r"Luau ran 3 of them: deep.lua:1: this recursion is too deep to compile", output)


def test_the_authors_rules_are_compiled_whole():
    for rule in AUTHORS_RULES:
        functions = rows(run(["check", rule, "--profile", "--games", 6, "--rounds", 30]).stdout)
        assert len(functions) > 8
        assert {compiled for *_, compiled in functions.values()} == {100}


def test_with_the_compiler_off_a_profile_says_so(monkeypatch):
    monkeypatch.setenv("EUROPOLY_COMPILER", "off")
    output = run("check inflation --profile --games 2").stdout
    assert {compiled for *_, compiled in rows(output).values()} == {0}
    assert "the compiler is off" in output


def test_a_misspelt_mode_is_refused(monkeypatch):
    monkeypatch.setenv("EUROPOLY_COMPILER", "of")
    assert "EUROPOLY_COMPILER must be on, off or no-native" in run("simulate --rule jackpot", status=2).stderr


@pytest.mark.parametrize(
    ("stage", "sign"),
    [("bytecode", "FloorDivide"), ("specialised", "Read(Round)"), ("optimised", "Read(Round)"), ("native", "block0")],
)
def test_each_stage_has_a_dump(stage, sign):
    output = run(f"check inflation --dump {stage} --games 2").stdout
    assert "-- fee (inflation.lua:" in output
    assert sign in output or "no machine code" in output
