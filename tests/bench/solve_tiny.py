"""OpenSpiel's CFR+ on the edition `tiny`; see docs/research/environments.md."""

import argparse
import time

import europoly.openspiel  # noqa: F401
import pyspiel
from open_spiel.python.algorithms import cfr, exploitability


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=25)
    iterations = parser.parse_args().iterations

    game = pyspiel.load_game("europoly", {"edition": "tiny"})
    solver = cfr.CFRPlusSolver(game)
    print(f"{len(solver.average_policy().states)} information states")
    print(f"at first, NashConv is {exploitability.nash_conv(game, solver.average_policy()):.4f}", flush=True)
    began = time.process_time()
    for _ in range(iterations):
        solver.evaluate_and_update_policy()
    seconds = time.process_time() - began
    gap = exploitability.nash_conv(game, solver.average_policy())
    print(f"after {iterations} iterations and {seconds:.0f} s, it is {gap:.4f}")


if __name__ == "__main__":
    main()
