import random

import pytest

from wardwatch.lineage.diagram import lay_out_diagram


def test_an_edge_that_a_longer_path_implies_is_omitted():
    diagram = lay_out_diagram({("a", "b"), ("b", "c"), ("a", "c")})

    assert [(parent.name, child.name) for parent, child in diagram.edges] == [("a", "b"), ("b", "c")]


@pytest.mark.parametrize("seed", range(20))
def test_nodes_are_distinct_below_their_parents_and_clear_of_edges(seed):
    rng = random.Random(seed)
    diagram = lay_out_diagram({tuple(sorted(rng.sample("abcdefghijkl", 2))) for _ in range(18)})

    assert len({(node.x, node.y) for node in diagram.nodes}) == len(diagram.nodes)
    for parent, child in diagram.edges:
        assert parent.y < child.y < diagram.height
        assert not any(node.x == parent.x and parent.y < node.y < child.y for node in diagram.nodes)
