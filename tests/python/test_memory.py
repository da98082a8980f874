"""Work that is too large for the memory raises, and the interpreter lives."""

import subprocess
import sys

import europoly
import pytest

CAPPED = """
import itertools, resource, europoly
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
try:
    {}
    print("fits")
except (MemoryError, ValueError) as error:
    print(type(error).__name__, error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap")
@pytest.mark.parametrize(
    ("work", "outcome"),
    [
        ("europoly.VectorEnv(2**17, rules=['auction']).reset(seed=1)", "fits"),
        ("europoly.VectorEnv(2**20, rules=['auction'])", "MemoryError there is not enough memory for 1048576 lanes"),
        (
            "room = bytearray(700 << 20); europoly.Game(rules=['loan'])",
            "MemoryError",
        ),
        ("europoly.record(games=10**6)", "MemoryError there is not enough memory for the record"),
        ("europoly.evaluate('buyer', games=10**8, results=True)", "MemoryError"),
        ("europoly.tune({'start_cash': range(10**8)}, 'rounds=9')", "ValueError start_cash has more than"),
        ("europoly.sweep({'start_cash': itertools.count()})", "ValueError start_cash has more than"),
    ],
)
def test_under_a_cap_of_1_gb(work, outcome):
    done = subprocess.run([sys.executable, "-c", CAPPED.format(work)], capture_output=True, text=True, timeout=100)
    assert done.stdout.startswith(outcome), done.stderr


def test_the_bounds_of_many_lanes_take_no_memory_until_they_are_read():
    envs = europoly.VectorEnv(3)
    observations, _ = envs.reset(seed=1)
    assert "observation_space" not in vars(envs)
    assert envs.observation_space.contains(observations)
