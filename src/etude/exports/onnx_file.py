"""Skills as one ONNX model, from raw observations to legal actions."""

from pathlib import Path
from typing import Any

import numpy as np

from etude.core.actions import Actions
from etude.core.arrays import write_atomically
from etude.core.networks import actor_input, forward, policy
from etude.core.priors import Prior
from etude.core.variables import Layout
from etude.exports.graph import Graph, Symbol
from etude.skills.base import Skills
from etude.skills.network import NetworkSkills
from etude.skills.separate import SeparateSkills
from etude.skills.table import STOP, TableSkills


def write(skills: Skills, path: Path) -> None:
    graph = Graph()
    if isinstance(skills, NetworkSkills):
        _network(graph, skills)
    elif isinstance(skills, SeparateSkills):
        _separate(graph, skills)
    else:
        assert isinstance(skills, TableSkills)
        _table(graph, skills)
    write_atomically(path, graph.model(skills.header.model_dump_json()).SerializeToString())


def _network(graph: Graph, skills: NetworkSkills) -> None:
    header = skills.header
    xp: Any = graph
    rows, code = _rows(graph, skills.inputs, ""), _code(graph, header.prior)
    start = (
        skills.features(xp, _rows(graph, skills.inputs, "start.")) if header.sees_start else None
    )
    x = actor_input(xp, skills.observe, skills.features, rows, code, start)
    mean, _, logits = policy(xp, skills.actor, x, header.actions.dimensions)
    units = graph.tanh(mean).astype(float)
    _actions(graph, header.actions, "action", units, graph.argmax(logits))
    if skills.worth:
        worth = forward(xp, skills.worth, x)
        graph.output("stop", graph.node("Less", worth, graph.like(worth, 0), dtype=bool), ())


def _separate(graph: Graph, skills: SeparateSkills) -> None:
    xp: Any = graph
    rows, skill = _rows(graph, skills.inputs, ""), graph.input("skill", np.int64, ())
    mean, _, logits = skills.policy(
        xp, lambda array: graph.node("Gather", array, skill), rows.reshape(0, 1, -1)
    )
    units = (
        graph.tanh(mean).astype(float).reshape(0, -1) if skills.header.actions.dimensions else rows
    )
    _actions(graph, skills.header.actions, "action", units, graph.argmax(logits.reshape(0, -1)))


def _table(graph: Graph, skills: TableSkills) -> None:
    states, plans, plan_of = (skills.arrays[name] for name in ("states", "plans", "plan_of"))

    def look_up(prefix: str) -> tuple[Symbol, Symbol]:
        """A state's number, and whether there is none, (n, 1) each."""
        rows = _rows(graph, skills.inputs, prefix).reshape(0, 1, states.shape[1])
        agreements = (rows == states).astype(np.float32)
        matches = graph.node("ReduceMin", agreements, np.array([2]), keepdims=0)
        return graph.argmax(matches), graph.node("ReduceMax", matches, np.array([1])) == 0

    def entry(table: Any, row: Symbol, column: Symbol) -> Symbol:
        return graph.node("Gather", table.ravel(), row * len(states) + column).astype(np.int64)

    state, is_lost = look_up("")
    skill = graph.input("skill", np.int64, ()).reshape(0, 1)
    start, was_lost = look_up("start.")
    move = entry(plans, entry(plan_of, skill, start), state)
    _actions(graph, skills.header.actions, "action", move, graph.maximum(move - 1, 0))
    graph.output("stop", (move == STOP) | is_lost | was_lost, ())


def _rows(graph: Graph, layout: Layout, prefix: str) -> Symbol:
    """An input for each place that is read: `obs`, `obs.KEY` or `info.KEY`, whole and flat."""
    inputs: dict[str, Symbol] = {}
    parts = []
    for variable in layout.variables:
        name = prefix + ".".join(map(str, (variable.source, *variable.path)))
        if name not in inputs:
            inputs[name] = graph.input(name, np.float64, (variable.length,))
        parts.append(inputs[name][..., variable.picks])
    return graph.concatenate(parts, axis=1)


def _code(graph: Graph, prior: Prior) -> Symbol:
    """As `Prior.codes`."""
    parts = []
    if prior.choices:
        choice = graph.input("target" if prior.targets else "skill", np.int64, ()).reshape(0, 1)
        parts.append((choice == np.arange(prior.choices)).astype(np.float32))
    if prior.kind != "discrete":
        vector = graph.input("skill", np.float32, (prior.size,))
        if prior.kind == "direction":
            vector = vector / graph.maximum(graph.node("ReduceL2", vector, np.array([1])), 1e-30)
        parts.append(graph.minimum(graph.maximum(vector, -1), 1))
    return graph.concatenate(parts, axis=1)


def _actions(graph: Graph, actions: Actions, name: str, units: Symbol, choice: Symbol) -> None:
    """As `Actions.decode`, with an output for each leaf of the space."""
    low, high = np.array(actions.low), np.array(actions.high)
    if actions.kind == "discrete":
        counts = (high - low + 1).astype(np.int64)
        digits = choice / (counts[::-1].cumprod()[::-1] // counts) % counts
        graph.output(name, (digits + low).astype(actions.dtype), actions.shape)
    elif actions.kind == "box":
        values = graph.minimum((units[..., : len(low)] + 1) * ((high - low) / 2) + low, high)
        if not actions.dtype.startswith("float"):
            values = graph.node("Round", values)
        graph.output(name, values.astype(actions.dtype), actions.shape)
    for key, member in zip(
        actions.keys or range(len(actions.members)), actions.members, strict=True
    ):
        _actions(graph, member, f"{name}.{key}", units, choice % member.choices)
        units, choice = units[..., member.dimensions :], choice / member.choices
