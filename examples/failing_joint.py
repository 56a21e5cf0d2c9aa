"""A Swimmer learns skills, loses a motor, and adds skills that work without it.

python examples/failing_joint.py
"""

import gymnasium
from gymnasium.wrappers import TransformAction

import etude


def make_sound() -> gymnasium.Env:
    return gymnasium.make("Swimmer-v5")


def make_broken() -> gymnasium.Env:
    """The first joint swings freely."""
    return TransformAction(make_sound(), lambda action: action * (0, 1), None)


def grow(seed: int = 0, progress: bool = True) -> tuple[etude.Skills, etude.Skills]:
    old = etude.discover(make_sound, "continual", seed=seed, progress=progress)
    return old, etude.discover(make_broken, "continual", extend=old, seed=seed, progress=progress)


if __name__ == "__main__":
    for skills in grow():
        print(f"{skills} covers {etude.evaluate(skills, make_broken).trained.cells} cells")
