"""Train MaskablePPO against `buyer`, and test it in fresh games. Needs europoly[sb3]."""

import argparse
import time
from collections import Counter

import europoly
import europoly.sb3
import numpy as np
import torch
from numpy.typing import NDArray
from sb3_contrib import MaskablePPO

LANES, STEPS_A_LANE, POINTS = 512, 32, 20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", action="append", default=[], help="a house rule; repeatable")
    parser.add_argument("--steps", type=int, default=4_000_000, help="how many decisions to train on")
    parser.add_argument("--games", type=int, default=50_000, help="how many games to test in")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--save", metavar="FILE", help="where to keep the model")
    args = parser.parse_args()

    torch.set_num_threads(1)  # The network is too small to gain from more.
    env = europoly.sb3.VecEnv(LANES, opponents=["buyer"], rules=args.rule)
    # A game is mostly luck, so one decision's effect shows only in large batches.
    model = MaskablePPO(
        "MlpPolicy",
        env,
        n_steps=STEPS_A_LANE,
        batch_size=2048,
        n_epochs=2,
        gamma=1.0,
        gae_lambda=0.5,
        ent_coef=0.003,
        learning_rate=lambda left: 2e-3 * max(left, 0.0),
        seed=args.seed,
        device="cpu",
    )
    policy, started, due = europoly.sb3.policy(model), time.monotonic(), 0

    def trace(*_: object) -> bool:
        """Print the learning curve, from games that are neither trained on nor in the final test."""
        nonlocal due
        if model.num_timesteps >= due:
            due += max(args.steps // 200, min(due, args.steps // POINTS))
            rate = europoly.evaluate(policy, games=args.games // 5, seed=1, rules=args.rule)["players"][0]["win_rate"]
            print(f"{model.num_timesteps},{time.monotonic() - started:.0f},{rate}", flush=True)
        return True

    print("steps,seconds,win_rate")
    model.learn(args.steps, callback=trace)
    if args.save:
        model.save(args.save)

    chosen: Counter[str] = Counter()

    def counted(observations: NDArray[np.float32], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        actions = np.asarray(policy(observations, masks))
        chosen.update(env.action_names[action] for action in actions)
        return actions

    me, buyer = europoly.evaluate(counted, games=args.games, seed=2, rules=args.rule)["players"]
    low, high = me["interval"]
    print(f"# won {me['win_rate']:.1%} ({low:.1%} to {high:.1%}) of {args.games} games; buyer {buyer['win_rate']:.1%}")
    print("# moves a game:", ", ".join(f"{move} {count / args.games:.2f}" for move, count in chosen.most_common()))


if __name__ == "__main__":
    main()
