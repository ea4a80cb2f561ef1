"""A causal probabilistic network: hidden infection and inflammation cause the measurements and the outcome.

    infection, inflammation -> each measurement, and how recently each test was ordered
    infection, inflammation, department, time since surgery -> sepsis

Inference is exact: a sum over the joint hidden states, which are the last axis of every table here.
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd
from pydantic import BaseModel
from scipy.sparse import csr_array
from scipy.special import logit

INFECTION_STATES, INFLAMMATION_STATES = 4, 5
STATE_COUNT = INFECTION_STATES * INFLAMMATION_STATES
INFECTION, INFLAMMATION = np.divmod(np.arange(STATE_COUNT), INFLAMMATION_STATES)

DEPARTMENTS = ("other", "internal", "surgery", "immunocompromised")
SURGERY_HOURS = (24, 72)
CONTEXT_COUNT = len(DEPARTMENTS) * (len(SURGERY_HOURS) + 2)

# After this many half-lives a value counts as never measured.
EXPIRY_HALF_LIVES = 6
ORDERED_WITHIN_HOURS = (3, 8, 24)
CHUNK_ROWS = 16_384

type Columns = pd.DataFrame | dict[str, np.ndarray]


class Node(BaseModel):
    """One variable, discretized into levels."""

    variable: str
    half_life_hours: int
    is_logarithmic: bool
    edges: list[float]
    """Bin edges between the levels, evenly spaced for a Gaussian variable."""
    is_gaussian: bool
    likelihood: list[list[float]]
    """P(level | state) of a fresh value."""
    overall: list[float]
    """P(level), towards which the likelihood decays as a value ages."""
    ordering: list[list[float]] | None
    """P(recency of measurement | state), for tests that are ordered on suspicion."""

    @property
    def ages(self) -> np.ndarray:
        """Ages in integer hours. The last represents an expired or missing value."""
        return np.arange(EXPIRY_HALF_LIVES * self.half_life_hours + 1)

    @property
    def weights(self) -> np.ndarray:
        return np.append(0.5 ** (self.ages[:-1] / self.half_life_hours), 0)

    @property
    def recency_indices(self) -> np.ndarray:
        """The row of `ordering` for each age."""
        measured = np.searchsorted(ORDERED_WITHIN_HOURS, self.ages[:-1], side="right")
        return np.append(measured, len(ORDERED_WITHIN_HOURS) + 1)

    def discretize_values(self, values: np.ndarray) -> np.ndarray:
        if not self.is_gaussian:
            return sum((values > edge for edge in self.edges), np.zeros(len(values), np.int32))
        scaled = np.log(np.maximum(values, 1e-3)) if self.is_logarithmic else values
        steps = (scaled - self.edges[0]) / (self.edges[1] - self.edges[0]) + 1
        return np.fmin(np.fmax(steps, 0), len(self.edges)).astype(np.int32)

    def compute_cell_indices(self, features: Columns) -> np.ndarray:
        """Return each row's index into the table of `compute_log_evidence`."""
        ages = np.fmin(np.asarray(features[f"{self.variable}_age_hours"]), len(self.ages) - 1)
        return self.discretize_values(np.asarray(features[self.variable])) * len(self.ages) + ages.astype(
            np.int32
        )

    def compute_likelihood_ratios(self) -> np.ndarray:
        """Return P(level | state) / P(level) for a fresh value, of shape (level_count, STATE_COUNT)."""
        return np.array(self.likelihood, np.float32) / np.array(self.overall, np.float32)[:, None]

    def compute_log_evidence(self) -> np.ndarray:
        """Return log-likelihood ratios of shape (level_count * age_count, STATE_COUNT)."""
        weights = self.weights.astype(np.float32)[:, None]
        evidence = weights * self.compute_likelihood_ratios()[:, None, :] + (1 - weights)
        if self.ordering:
            evidence *= np.array(self.ordering, np.float32)[self.recency_indices]
        return np.log(evidence).reshape(-1, STATE_COUNT)


class NetworkParameters(BaseModel):
    prior: list[float]
    nodes: list[Node]
    outcome: list[list[float]]
    """P(sepsis | context, state)."""


def encode_departments(groups: pd.Series) -> np.ndarray:
    """Return indices into `DEPARTMENTS`. An unlisted group maps to 0."""
    group_codes, distinct = pd.factorize(groups, use_na_sentinel=False)
    return np.maximum(pd.Index(DEPARTMENTS).get_indexer(distinct), 0)[group_codes]


def encode_contexts(features: pd.DataFrame) -> np.ndarray:
    """Encode department group and time since surgery (none, under 1 day, 1 to 3 days, more) as one index."""
    department = encode_departments(features["department_group"])
    hours = features["hours_since_surgery"].to_numpy()
    surgery = (hours >= 0).astype(int) + (hours >= SURGERY_HOURS[0]) + (hours > SURGERY_HOURS[1])
    return department * (len(SURGERY_HOURS) + 2) + surgery


def build_evidence_matrix(nodes: list[Node], features: Columns) -> csr_array:
    """One-hot encode each row's cell of every node, so that one matrix product sums its evidence."""
    starts = np.cumsum([0, *((len(node.edges) + 1) * len(node.ages) for node in nodes)])
    cells = np.array(
        [node.compute_cell_indices(features) + int(starts[index]) for index, node in enumerate(nodes)]
    )
    row_count = cells.shape[1]
    row_starts = np.arange(row_count + 1, dtype=np.int32) * len(nodes)
    return csr_array((np.ones(cells.size, np.float32), cells.T.ravel(), row_starts), (row_count, starts[-1]))


def normalize_log_joint(log_joint: np.ndarray) -> np.ndarray:
    joint = np.exp(log_joint - log_joint.max(axis=1, keepdims=True))
    return joint / joint.sum(axis=1, keepdims=True)


@dataclass(frozen=True)
class Network:
    parameters: NetworkParameters

    @classmethod
    def load(cls, directory: Path) -> Network:
        return cls(NetworkParameters.model_validate_json((directory / "network.json").read_bytes()))

    def save(self, directory: Path) -> None:
        (directory / "network.json").write_text(self.parameters.model_dump_json(), encoding="utf-8")

    @cached_property
    def log_evidence(self) -> np.ndarray:
        return np.concatenate([node.compute_log_evidence() for node in self.parameters.nodes])

    @cached_property
    def outcome(self) -> np.ndarray:
        return np.array(self.parameters.outcome, np.float32)

    def compute_log_joint(self, evidence: csr_array) -> np.ndarray:
        return evidence @ self.log_evidence + np.log(self.parameters.prior, dtype=np.float32)

    def predict(self, features: pd.DataFrame) -> np.ndarray:
        risks, context = np.empty(len(features), np.float32), encode_contexts(features)
        # Use NumPy arrays, because slicing a DataFrame costs more than the inference.
        variables = {node.variable for node in self.parameters.nodes}
        columns = {
            name: features[name].to_numpy()
            for name in features
            if name.removesuffix("_age_hours") in variables
        }
        for start in range(0, len(features), CHUNK_ROWS):
            chunk = slice(start, start + CHUNK_ROWS)
            evidence = build_evidence_matrix(
                self.parameters.nodes, {name: values[chunk] for name, values in columns.items()}
            )
            risks[chunk] = self._compute_risk(self.compute_log_joint(evidence), context[chunk])
        return risks

    def compute_contributions(self, features: pd.DataFrame) -> pd.DataFrame:
        """Return each variable's change in a row's log-odds, relative to that variable being unobserved."""
        nodes, context = self.parameters.nodes, encode_contexts(features)
        evidence = build_evidence_matrix(nodes, features)
        log_joint = self.compute_log_joint(evidence)
        log_odds = logit(self._compute_risk(log_joint, context))
        cells_by_node = evidence.indices.reshape(-1, len(nodes)).T
        contributions = {
            node.variable: log_odds - logit(self._compute_risk(log_joint - self.log_evidence[cells], context))
            for node, cells in zip(nodes, cells_by_node, strict=True)
        }
        return pd.DataFrame(contributions, index=features.index)

    def _compute_risk(self, log_joint: np.ndarray, context: np.ndarray) -> np.ndarray:
        return np.einsum("rs,rs->r", normalize_log_joint(log_joint), self.outcome[context])
