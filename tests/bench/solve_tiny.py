"""OpenSpiel's CFR+ on the edition `tiny`; see docs/gym.md."""

import argparse
import time

import europoly.openspiel  # noqa: F401
import pyspiel
from open_spiel.python.algorithms import cfr, exploitability


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--iterations", type=int, default=32)
    iterations = parser.parse_args().iterations

    game = pyspiel.load_game("europoly", {"edition": "tiny"})
    solver = cfr.CFRPlusSolver(game)
    print(f"{len(solver.average_policy().states)} information states")
    seconds = 0.0
    for done in range(iterations + 1):
        is_power_of_two = done & (done - 1) == 0
        if is_power_of_two or done == iterations:
            gap = exploitability.nash_conv(game, solver.average_policy())
            print(f"after {done} iterations and {seconds:.0f} s, NashConv is {gap:.4f}", flush=True)
        if done < iterations:
            began = time.process_time()
            solver.evaluate_and_update_policy()
            seconds += time.process_time() - began


if __name__ == "__main__":
    main()
