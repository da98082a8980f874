"""Train RLlib's PPO with masking on several env runners, and share a batch out over Ray. Needs europoly[rllib]."""

import argparse

import europoly
import europoly.ray
import europoly.rllib
import local_ray


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", action="append", default=[], help="a house rule; repeatable")
    parser.add_argument("--iterations", type=int, default=100)
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--games", type=int, default=20_000, help="how many games to test in")
    args = parser.parse_args()

    config = (
        europoly.rllib.config(opponents=["buyer"], rules=args.rule)
        .env_runners(num_env_runners=args.runners, num_envs_per_env_runner=32)
        .training(train_batch_size_per_learner=4096, minibatch_size=1024, num_epochs=2, gamma=1.0, lambda_=0.5, lr=1e-3)
        .debugging(seed=1)
    )
    with local_ray.started(cpus=args.runners + 1):
        algorithm = config.build_algo()
        for _ in range(args.iterations):
            runners = algorithm.train()["env_runners"]
            print(
                f"{runners['num_env_steps_sampled_lifetime']:.0f} steps, return {runners['episode_return_mean']:+.2f}"
            )
        policy = europoly.rllib.policy(algorithm.get_module())
        learner = europoly.evaluate(policy, games=args.games, seed=2, rules=args.rule)
        algorithm.stop()
        shrewd = europoly.ray.simulate(["shrewd", "buyer"], games=args.games, seed=2, rules=args.rule)
    for report in learner, shrewd:
        print(f"{report['players'][0]['bot']} won {report['players'][0]['win_rate']:.1%} against buyer")


if __name__ == "__main__":
    main()
