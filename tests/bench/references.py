"""Trains the reference expert of each test setup of the fixed suites that has none yet.

A shipped one is part of its suite's version, and is never replaced.
"""

import argparse
from pathlib import Path

import europoly
from europoly._reference import SEED, digest, informed_keywords, known_keywords

FOLDER = Path(__file__).parents[2] / "python/europoly/references"
GAMES = {"tycoon": 30_000, "boards": 60_000, "rules": 30_000, "classic": 16_000, "bargain": 20_000, "novelty": 30_000}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=GAMES)
    parser.add_argument("--threads", type=int)
    args = parser.parse_args()
    for name in args.suites:
        setups = europoly.suite(name).test
        informed = [informed_keywords(setup) for setup in setups if "hidden_rules" in setup]
        for setup in map(known_keywords, setups + informed):
            file = FOLDER / f"{name}-{digest(setup)}.expert"
            if not file.exists():
                expert = europoly.train(games=GAMES[name], seed=SEED, threads=args.threads, out=file, **setup)
                print(file.name, expert.verdict, flush=True)


if __name__ == "__main__":
    main()
