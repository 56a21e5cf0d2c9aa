"""Environments that stress one thing each."""

import time

import gymnasium


class Slow(gymnasium.Wrapper):
    """Pendulum, with 2 ms of work in Python at every step."""

    def __init__(self):
        super().__init__(gymnasium.make("Pendulum-v1"))

    def step(self, action):
        until = time.thread_time() + 0.002
        while time.thread_time() < until:
            pass
        return super().step(action)
