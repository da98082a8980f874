"""Train in a league of oneself, one's past selves and bots, by prioritised fictitious self-play. Needs torch.

Each opponent is a setup. After each generation, those that the learner beats less often get more weight.
"""

import argparse
import copy
import json

import europoly
import numpy as np
import torch
from self_play import LANES, STEPS, ActorCritic, report

PAST_SELVES = 3
SELF_PLAY_SHARE = 0.25


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", action="append", default=[], help="a house rule; repeatable")
    parser.add_argument("--generations", type=int, default=20)
    parser.add_argument("--updates", type=int, default=50, help="in each generation")
    parser.add_argument("--games", type=int, default=50_000, help="how many games to test in")
    args = parser.parse_args()

    torch.manual_seed(1)
    torch.set_num_threads(1)
    layout = europoly.Layout([{"rules": args.rule}])
    learner = ActorCritic(len(layout.observation_names), len(layout.action_names))
    past = [copy.deepcopy(learner) for _ in range(PAST_SELVES)]

    # In the first setup the learner has both seats. `buyer` is left out of the league, since it is the test.
    opponents: dict[str, str | europoly.Policy] = {"itself": "human", "shrewd": "shrewd", "random": "random"}
    opponents |= {f"past {number}": policy for number, policy in enumerate(past)}
    setups = [{"players": ["human", opponent]} for opponent in opponents.values()]
    env = europoly.SelfPlay(LANES, setups=setups, layout=layout, seat="random", rules=args.rule)

    turn = env.reset(seed=1)
    for generation in range(args.generations):
        # Each opponent begins with one win and one loss, so that no weight is ever 0.
        games, losses = np.full(len(setups), 2), np.ones(len(setups))
        for _ in range(args.updates):
            for _ in range(STEPS):
                setup, seats = env.setup, turn.seats
                turn = learner.step(env, turn)
                has_lost = turn.rewards[np.arange(LANES), seats] < 0
                np.add.at(games, setup[turn.terminated], 1)
                np.add.at(losses, setup[has_lost], 1)
            learner.update()

        hardness = (losses / games)[1:] ** 2
        env.weights = [SELF_PLAY_SHARE, *((1 - SELF_PLAY_SHARE) * hardness / hardness.sum())]
        # The environment holds the past selves themselves, so it plays their new weights from the next step.
        past[generation % PAST_SELVES].network.load_state_dict(learner.network.state_dict())
        print(f"generation {generation}: weights", json.dumps(dict(zip(opponents, env.weights.round(3), strict=True))))
    report(learner, args.games, args.rule, layout)


if __name__ == "__main__":
    main()
