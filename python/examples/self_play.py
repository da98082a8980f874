"""Train one network in every seat with an actor-critic, and test it against `buyer`. Needs torch."""

import argparse

import europoly
import numpy as np
import torch
from numpy.typing import NDArray

LANES, STEPS = 512, 16


class ActorCritic:
    """It is a policy, too."""

    def __init__(self, entries: int, actions: int) -> None:
        layers = [torch.nn.Linear(entries, 64), torch.nn.Tanh(), torch.nn.Linear(64, 64), torch.nn.Tanh()]
        self.network = torch.nn.Sequential(*layers, torch.nn.Linear(64, actions + 1))
        self.optimiser = torch.optim.Adam(self.network.parameters(), lr=2e-3)

    def think(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> tuple[torch.Tensor, torch.Tensor]:
        """The actions' logits, and the position's value for the seat to move."""
        output = self.network(torch.from_numpy(observations))
        return output[:, 1:].masked_fill(torch.from_numpy(masks) == 0, -1e9), output[:, 0]

    def __call__(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        with torch.no_grad():
            return np.asarray(self.think(observations, masks)[0].argmax(dim=1))

    def step(self, env: europoly.SelfPlay, turn: europoly.Turn) -> europoly.Turn:
        """Moves in every lane of a game for two, and adds what that teaches to the gradient."""
        logits, value = self.think(turn.observations, turn.masks)
        choice = torch.distributions.Categorical(logits=logits)
        action, movers = choice.sample(), turn.seats
        turn = env.step(action.numpy())
        # The next value is the next mover's, and with two players one's gain is the other's loss.
        side = np.where(turn.seats == movers, 1, -1) * ~(turn.terminated | turn.truncated)
        with torch.no_grad():
            later = self.think(turn.observations, turn.masks)[1] * torch.from_numpy(side)
        surprise = torch.from_numpy(turn.rewards[np.arange(env.num_envs), movers]) + later - value
        loss = surprise**2 - choice.log_prob(action) * surprise.detach() - 0.002 * choice.entropy()
        loss.mean().backward()
        return turn

    def update(self) -> None:
        self.optimiser.step()
        self.optimiser.zero_grad()


def report(policy: europoly.Policy, games: int, rules: list[str], layout: europoly.Layout | None = None) -> None:
    me = europoly.evaluate(policy, games=games, seed=2, rules=rules, layout=layout)["players"][0]
    print(f"won {me['win_rate']:.1%} ({me['interval'][0]:.1%} to {me['interval'][1]:.1%}) against buyer")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rule", action="append", default=[], help="a house rule; repeatable")
    parser.add_argument("--updates", type=int, default=2000)
    parser.add_argument("--games", type=int, default=50_000, help="how many games to test in")
    args = parser.parse_args()

    torch.manual_seed(1)
    torch.set_num_threads(1)
    env = europoly.SelfPlay(LANES, players=2, rules=args.rule)
    learner = ActorCritic(len(env.observation_names), len(env.action_names))
    turn = env.reset(seed=1)
    for _ in range(args.updates):
        for _ in range(STEPS):
            turn = learner.step(env, turn)
        learner.update()
    report(learner, args.games, args.rule)


if __name__ == "__main__":
    main()
