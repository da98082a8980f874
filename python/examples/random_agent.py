"""The Gymnasium loop, with an agent that picks any legal action."""

import argparse

import gymnasium


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--rule", action="append", default=[], help="a house rule; repeatable")
    args = parser.parse_args()

    env = gymnasium.make("europoly:Europoly-v0", opponents=["buyer"], rules=args.rule)
    env.reset(seed=1)
    env.action_space.seed(1)
    wins = 0
    for _ in range(args.games):
        _, info = env.reset()
        over = False
        while not over:
            _, reward, terminated, truncated, info = env.step(env.action_space.sample(info["action_mask"]))
            over = terminated or truncated
        wins += float(reward) > 0
    print(f"won {wins / args.games:.1%} of {args.games} games against buyer")


if __name__ == "__main__":
    main()
