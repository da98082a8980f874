"""What is installed: the command, the stubs, the source distribution and the example."""

import inspect
import subprocess
import sys
import tarfile
import typing
from pathlib import Path

from conftest import ROOT, report

BIN = Path(sys.executable).parent


def output(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_wheels_command_is_the_same_command():
    batch = "simulate --rule jackpot --games 20 --seed 1"
    assert f'"turns":{report(batch)["turns"]},' in output(BIN / "europoly", *batch.split(), "--json")
    assert subprocess.run([BIN / "europoly", "simulate", "--nonsense"], capture_output=True).returncode == 2


def test_the_stubs_are_true():
    assert "no issues" in output(sys.executable, "-m", "mypy.stubtest", "europoly._native")


def test_the_sdist_has_every_file_that_is_compiled_in(tmp_path):
    output(BIN / "maturin", "sdist", "--out", tmp_path, cwd=ROOT)
    with tarfile.open(next(tmp_path.glob("*.tar.gz"))) as sdist:
        packed = {name.split("/", 1)[1] for name in sdist.getnames()}
    folders = [
        "scripts",
        "core/src",
        "core/editions",
        "core/languages",
        "repl/src",
        "repl/languages",
        "repl/web/common",
        "repl/web/review",
        "repl/web/table",
        "python/src",
        "python/europoly",
    ]
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()]
    needed = {file.relative_to(ROOT).as_posix() for file in files if file.suffix not in (".pyc", ".so", ".pyd")}
    assert needed - packed == set()
    assert [name for name in packed if "node_modules" in name] == []


def test_the_random_agent():
    won = output(sys.executable, ROOT / "python/examples/random_agent.py", "--games", "2000")
    assert 34 < float(won.split()[1].removesuffix("%")) < 43


def test_the_type_hints_resolve():
    import europoly.pettingzoo

    public = [getattr(europoly, name) for name in europoly.__all__] + [europoly.pettingzoo.raw_env]
    members = [member for it in public if inspect.isclass(it) for member in vars(it).values()]
    functions = [it for it in public + members if inspect.isfunction(it) and it.__module__.startswith("europoly")]
    assert all(typing.get_type_hints(it) for it in functions if it.__annotations__)
    assert "setup" in typing.get_type_hints(europoly.simulate)
