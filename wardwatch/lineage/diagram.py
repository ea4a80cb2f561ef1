"""Positions the nodes of a directed acyclic graph in rows, for the SVG of the lineage page."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from itertools import count
from statistics import fmean

Edge = tuple[str, str]
"""A parent and its child."""

NODE_WIDTH, NODE_HEIGHT = 184, 40
COLUMN_PITCH, ROW_PITCH = 200, 72


@dataclass(frozen=True)
class Node:
    """`x` and `y` are the center, in pixels."""

    name: str
    x: int
    y: int


@dataclass(frozen=True)
class Diagram:
    nodes: list[Node]
    edges: list[tuple[Node, Node]]
    width: int
    height: int
    node_width: int = NODE_WIDTH
    node_height: int = NODE_HEIGHT


def lay_out_diagram(edges: Collection[Edge]) -> Diagram:
    """Put each node below its parents and near them. An edge that a longer path implies is omitted."""
    parents: dict[str, set[str]] = defaultdict(set)
    for parent, child in edges:
        parents[child].add(parent)
    order = list(TopologicalSorter(parents).static_order())
    parents = _reduce_transitively(parents, order)
    depths: dict[str, int] = {}
    for name in order:
        depths[name] = 1 + max((depths[parent] for parent in parents[name]), default=-1)

    columns = _assign_columns(parents, depths)
    nodes = {
        name: Node(
            name, COLUMN_PITCH * columns[name] + COLUMN_PITCH // 2, ROW_PITCH * depths[name] + ROW_PITCH // 2
        )
        for name in sorted(order)
    }
    return Diagram(
        list(nodes.values()),
        [(nodes[parent], nodes[child]) for child in nodes for parent in sorted(parents[child])],
        width=COLUMN_PITCH * (1 + max(columns.values(), default=-1)),
        height=ROW_PITCH * (1 + max(depths.values(), default=-1)),
    )


def _assign_columns(parents: Mapping[str, set[str]], depths: Mapping[str, int]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for depth in sorted(set(depths.values())):
        # An edge to a later row runs straight down from its parent, so no node may use that column.
        occupied = {
            columns[parent]
            for child in depths
            for parent in parents[child]
            if depths[parent] < depth < depths[child]
        }
        preferred_columns = {
            name: fmean([columns[parent] for parent in parents[name]] or [0])
            for name in depths
            if depths[name] == depth
        }
        for name in sorted(preferred_columns, key=lambda name: (preferred_columns[name], name)):
            columns[name] = next(
                column for column in count(int(preferred_columns[name])) if column not in occupied
            )
            occupied.add(columns[name])
    return columns


def _reduce_transitively(parents: Mapping[str, set[str]], order: list[str]) -> dict[str, set[str]]:
    ancestors: dict[str, set[str]] = {}
    reduced = {}
    for name in order:
        direct = parents.get(name, set())
        indirect = set().union(*(ancestors[parent] for parent in direct))
        ancestors[name], reduced[name] = direct | indirect, direct - indirect
    return reduced
