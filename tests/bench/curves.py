"""Draw the outputs of python/examples/maskable_ppo.py as learning curves. Needs matplotlib.

python tests/bench/curves.py docs/research/learning.svg plain.csv insurance.csv auction.csv
"""

import sys
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np


def main(picture: str, *runs: str) -> None:
    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "europoly"})
    figure, axes = plt.subplots(figsize=(7, 3.4), layout="constrained")
    for run in runs:
        steps, _, rate = np.loadtxt(run, delimiter=",", skiprows=1, unpack=True)
        axes.plot(steps / 1e6, 100 * rate, label=Path(run).stem)
    axes.set(xlabel="decisions trained on, in millions", ylabel="% of games won against buyer")
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    figure.savefig(picture, metadata={"Date": None, "Creator": None})


if __name__ == "__main__":
    main(*sys.argv[1:])
