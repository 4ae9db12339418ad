"""Linear models from liblinear: the one module that calls it."""

import ctypes
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from liblinear import liblinear
from scipy.sparse import csr_matrix

from features.matrix import Moments
from tsg.jit import kernel

COSTS = (1e-5, 1e-4, 1e-3, 0.01, 0.1, 1.0, 10.0, 100.0)

# The primal solvers: they draw no random numbers, and they can start from earlier weights.
SOLVERS = {"maxent": "-s 0", "svm": "-s 2", "ridge": "-s 11 -p 0"}
TOLERANCES = {"maxent": 0.01, "svm": 0.01, "ridge": 0.001}

# Shrinking ordinary counts costs accuracy, so a sparse column is scaled only down to this size.
MAX_TYPICAL_VALUE = 4

_NODE = np.dtype(liblinear.feature_node)
_END_OF_ROW = -1


class Scaling(NamedTuple):
    """The solver sees `(value - center) / scale`, since large columns slow it badly."""

    center: np.ndarray
    scale: np.ndarray

    @classmethod
    def fit(cls, moments: Moments, row_count: int) -> "Scaling":
        """Standardise the columns that most rows have; shrink the rest if their values are big."""
        frequency, total, squares = moments
        is_dense = frequency > row_count / 2
        center = np.where(is_dense, total / row_count, 0)
        deviation = np.sqrt(np.maximum(squares / row_count - center**2, 0))
        typical = np.sqrt(squares / np.maximum(frequency, 1))
        varies = deviation > 1e-6 * np.abs(center)
        return cls(
            center,
            np.where(is_dense & varies, deviation, np.maximum(typical / MAX_TYPICAL_VALUE, 1)),
        )

    def weighed(self, is_chosen: np.ndarray, high: np.ndarray, low: np.ndarray) -> "Scaling":
        """Enlarge columns by the log ratio of their counts in two equally large classes.

        This is the naive Bayes weighting of Wang and Manning (2012).
        """
        evidence = 0.5 + np.abs(np.log((high + 2) / (low + 2)))
        return self._replace(scale=self.scale / np.where(is_chosen, evidence, 1))


class LinearModel(NamedTuple):
    """Weights for unscaled features, with one column for each score."""

    weights: np.ndarray
    bias: np.ndarray
    scaling: Scaling

    def scores(self, matrix: csr_matrix) -> np.ndarray:
        return matrix @ self.weights + self.bias


class Problem:
    """Training rows in liblinear's own layout, made once for every cost and class.

    Rows come in blocks and are laid out block by block, so no second copy of them all is held.
    """

    def __init__(self, blocks: Iterable[csr_matrix], scaling: Scaling) -> None:
        self.scaling = scaling
        width = len(scaling.scale)
        dense = np.flatnonzero(scaling.center)
        dense_slot = np.full(width, -1, np.int32)
        dense_slot[dense] = np.arange(len(dense))
        self._nodes = []  # keeps alive what the addresses point to
        addresses = []
        for block in blocks:
            nodes = np.empty(block.nnz + block.shape[0] * (len(dense) + 2), _NODE)
            rows = (block.data, block.indices, block.indptr)
            starts = _lay_out(*rows, *scaling, dense, dense_slot, nodes["index"], nodes["value"])
            self._nodes.append(nodes)
            addresses.append(nodes.ctypes.data + starts * _NODE.itemsize)
        self._addresses = np.concatenate(addresses).astype(np.uintp)

    def sweep(
        self, targets: np.ndarray, solver: str, costs: Sequence[float] = COSTS
    ) -> Iterator[LinearModel]:
        """Yield a model for each cost, each trained on from the one before.

        `targets` has a column for each score: +1 and -1 for a class, or centred ratings.
        """
        center, scale = self.scaling
        columns = np.ascontiguousarray(targets.T, np.float64)
        solutions = np.zeros((len(columns), len(scale) + 1))
        for cost in costs:
            for column, solution in zip(columns, solutions, strict=True):
                self._train(
                    column, f"{SOLVERS[solver]} -e {TOLERANCES[solver]} -c {cost}", solution
                )
            weights = solutions[:, :-1].T / scale[:, None]
            yield LinearModel(weights, solutions[:, -1] - center @ weights, self.scaling)

    def _train(self, targets: np.ndarray, options: str, solution: np.ndarray) -> None:
        """Improve `solution` in place. Its last weight is the bias."""
        doubles = ctypes.POINTER(ctypes.c_double)
        problem = liblinear.problem.__new__(liblinear.problem)  # its __init__ would copy the rows
        problem.l, problem.n, problem.bias = len(targets), len(solution), 1
        problem.y = targets.ctypes.data_as(doubles)
        problem.x = self._addresses.ctypes.data_as(type(problem.x))
        parameter = liblinear.parameter(f"{options} -q")
        parameter.init_sol = solution.ctypes.data_as(doubles)
        model = liblinear.toPyModel(liblinear.liblinear.train(problem, parameter))
        solution[:] = np.ctypeslib.as_array(model.w, solution.shape)
        model.param.init_sol = None  # ours, not the model's to free


@kernel
def _lay_out(
    values: np.ndarray,
    columns: np.ndarray,
    row_starts: np.ndarray,
    center: np.ndarray,
    scale: np.ndarray,
    dense: np.ndarray,
    dense_slot: np.ndarray,
    node_index: np.ndarray,
    node_value: np.ndarray,
) -> np.ndarray:
    """Write each row as its centred columns, its others, the bias and an end; give their starts.

    Indices count from 1. The primal solvers do not need them in order.
    """
    starts = np.empty(len(row_starts) - 1, np.int64)
    node = 0
    for row in range(len(starts)):
        starts[row] = start = node
        for column in dense:
            node_index[node], node_value[node] = column + 1, -center[column] / scale[column]
            node += 1
        for cell in range(row_starts[row], row_starts[row + 1]):
            column = columns[cell]
            if dense_slot[column] >= 0:
                node_value[start + dense_slot[column]] += values[cell] / scale[column]
            else:
                node_index[node], node_value[node] = column + 1, values[cell] / scale[column]
                node += 1
        node_index[node], node_value[node] = len(scale) + 1, 1.0
        node_index[node + 1] = _END_OF_ROW
        node += 2
    return starts
