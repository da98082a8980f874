"""Train PPO on a suite's training setups, and score it on those that it has never met. Needs torch."""

import argparse
import json
import time

import europoly
import numpy as np
import torch
from numpy.typing import NDArray

LANES, STEPS, MINIBATCHES, WIDTH = 1024, 16, 8, 128
TERMS = ("price.", "fee.", "toll.", "rule.", "param.")
"""The entries that tell the rules, which `--blind` hides."""


class Learner:
    """An actor-critic. It is a policy, too."""

    def __init__(self, layout: europoly.Layout, blind: bool) -> None:
        self.layout, names = layout, layout.observation_names
        self.shown = torch.tensor([not (blind and name.startswith(TERMS)) for name in names])
        self.mean, self.scale = torch.zeros(len(names)), self.shown.float()
        layers = [torch.nn.Linear(len(names), WIDTH), torch.nn.ReLU(), torch.nn.Linear(WIDTH, WIDTH), torch.nn.ReLU()]
        self.network = torch.nn.Sequential(*layers, torch.nn.Linear(WIDTH, 1 + len(layout.action_names)))

    def standardise(self, observations: torch.Tensor) -> None:
        self.mean, self.scale = observations.mean(dim=0), self.shown / observations.std(dim=0).clamp(min=0.25)

    def think(self, observations: torch.Tensor, masks: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Each action's log-probability, and the position's value."""
        output = self.network((observations - self.mean) * self.scale)
        return output[:, 1:].masked_fill(masks == 0, -1e9).log_softmax(dim=1), output[:, 0]

    def __call__(self, observations: NDArray[np.float32], masks: NDArray[np.int8]) -> NDArray[np.int64]:
        with torch.no_grad():
            return np.asarray(self.think(torch.from_numpy(observations), torch.from_numpy(masks))[0].argmax(dim=1))


def train(learner: Learner, suite: europoly.Suite, updates: int, seed: int) -> float:
    """Returns the seconds of processor time that the environment took."""
    began = time.process_time()
    envs = europoly.VectorEnvV1(
        LANES, setups=suite.train, layout=suite.layout, seat="random", autoreset_mode="SameStep", copy=False
    )
    observations, info = envs.reset(seed=seed * LANES)
    in_environment = time.process_time() - began
    optimiser = torch.optim.Adam(learner.network.parameters(), fused=True)
    rollout = torch.empty(STEPS, *observations.shape)
    for update in range(updates):
        rows = []
        with torch.no_grad():
            for step in range(STEPS):
                rollout[step] = torch.from_numpy(observations)
                masks = torch.from_numpy(info["action_mask"])
                chances, value = learner.think(rollout[step], masks)
                action = torch.multinomial(chances.exp(), 1)
                began = time.process_time()
                observations, reward, terminated, truncated, info = envs.step(action.numpy()[:, 0])
                in_environment += time.process_time() - began
                goes_on, reward = torch.from_numpy(~(terminated | truncated)), torch.from_numpy(reward).float()
                rows.append((masks, action, chances.gather(1, action)[:, 0], value, reward, goes_on))
            later = learner.think(torch.from_numpy(observations), torch.from_numpy(info["action_mask"]))[1]
        advantages = [torch.zeros(LANES)]
        for *_, value, reward, goes_on in reversed(rows):
            advantages.insert(0, reward + goes_on * (later + 0.7 * advantages[0]) - value)
            later = value
        seen = rollout.flatten(end_dim=1)
        masks, action, before, value = (torch.cat(column) for column in list(zip(*rows, strict=True))[:4])
        advantage = torch.cat(advantages[:-1])
        if update == 0:
            learner.standardise(seen)
            continue
        optimiser.param_groups[0]["lr"] = 1e-3 * (1 - update / updates)
        for part in torch.randperm(len(seen)).chunk(MINIBATCHES):
            chances, guess = learner.think(seen[part], masks[part])
            ratio = (chances.gather(1, action[part])[:, 0] - before[part]).exp()
            edge = (advantage[part] - advantage.mean()) / advantage.std()
            gain = torch.min(ratio * edge, ratio.clamp(0.8, 1.2) * edge) - 0.01 * (chances.exp() * chances).sum(dim=1)
            optimiser.zero_grad()
            ((guess - value[part] - advantage[part]) ** 2 - gain).mean().backward()
            optimiser.step()
    return in_environment


def trained(suite: europoly.Suite, updates: int, seed: int, blind: bool = False) -> tuple[Learner, dict[str, float]]:
    """A learner, and what its training took."""
    torch.manual_seed(seed)
    torch.set_num_threads(1)
    began = time.process_time()
    learner = Learner(suite.layout, blind)
    in_environment = train(learner, suite, updates, seed)
    seconds = time.process_time() - began
    took = {"decisions": updates * LANES * STEPS, "seconds": round(seconds)}
    return learner, took | {"environment_share": round(in_environment / seconds, 3)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", choices=["tycoon", "boards", "rules", "classic", "bargain", "novelty"])
    parser.add_argument("--blind", action="store_true", help="hide the prices, fees, rules and parameters")
    parser.add_argument("--updates", type=int, default=800, help=f"each is of {LANES * STEPS} decisions")
    parser.add_argument("--games", type=int, help="how many games to test in, for each setup")
    parser.add_argument("--opponent", help="whom to test against, such as `expert`")
    parser.add_argument("--seed", type=int, default=1)
    args = parser.parse_args()

    suite = europoly.suite(args.suite)
    learner, took = trained(suite, args.updates, args.seed, args.blind)
    print(json.dumps(took | europoly.benchmark(learner, suite, games=args.games, opponent=args.opponent)))


if __name__ == "__main__":
    main()
