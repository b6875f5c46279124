"""The matrix and the nearest boxes under a compiled measure.

The search is a branch and bound in a tree with 64 children per node. The value at a hull bounds nothing for an
arbitrary measure, so an inner node stores the range of each child's lower and upper bounds, and a second compiled
program bounds the measure from below over those ranges.
"""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from boxlattice._kernels.distances import TERMS_PER_CALL
from boxlattice._kernels.index.kd_order import compute_kd_order
from boxlattice._kernels.jit import Floats, Ints, jit_inline, jit_without_allocation, to_read_only
from boxlattice._kernels.measure_compiler import Program, call_block_function, compile_program
from boxlattice._kernels.simd import LANES
from boxlattice._parallel import run_in_blocks


class _Nodes(NamedTuple):
    """Node numbers count the leaves first, and then the inner nodes in level order up to the root."""

    leaves: Floats  # (leaf, 2, axis, 64): lower and upper bounds.
    box_indices: Ints  # 64 per leaf.
    inner: Floats  # (node, 4, axis, 64): the minima of the two bounds, then their maxima.
    children: Ints  # (node, 2): the first child and the child count.


class _Workspace(NamedTuple):
    values: Floats  # (64,)
    stack_nodes: Ints
    stack_bounds: Floats
    #: The k lowest values so far, in ascending order.
    lowest: Floats
    #: Every box that was at most tied with the k-th lowest value when it was visited.
    candidate_indices: Ints
    candidate_values: Floats


def _to_blocks(bounds: Floats) -> Floats:
    """Reshape `(row, bound, axis)` to `(block, bound, axis, 64)`, repeating the last row as padding."""
    padded = np.concatenate((bounds, np.repeat(bounds[-1:], -len(bounds) % LANES, 0)))
    return np.ascontiguousarray(np.moveaxis(padded.reshape(-1, LANES, *bounds.shape[1:]), 1, -1))


class MeasureTree:
    """One or more boxes and a compiled measure. An axis on which a query is NaN is skipped."""

    def __init__(self, program: Program, reduction: str, lower: Floats, upper: Floats) -> None:
        self._function, self._reduction = compile_program(program, reduction), reduction
        self._bounds = np.stack((lower, upper), 1)

    @cached_property
    def _unordered_nodes(self) -> _Nodes:
        no_inner_nodes = np.empty((0, 4, self._bounds.shape[2], LANES)), np.empty((0, 2), np.int64)
        return _Nodes(_to_blocks(self._bounds), np.arange(len(self._bounds)), *no_inner_nodes)

    @cached_property
    def _ordered_nodes(self) -> _Nodes:
        corners = self._bounds.reshape(len(self._bounds), -1)
        order = compute_kd_order(corners, LANES, np.ones(corners.shape[1]))
        levels, children, first_child = [_to_blocks(self._bounds[order])], [], 0
        while len(levels) == 1 or len(levels[-1]) > 1:
            level = levels[-1]
            levels.append(_to_blocks(np.concatenate((level[:, :2].min(3), level[:, -2:].max(3)), 1)))
            starts = np.arange(0, len(level), LANES)
            children.append(np.stack((first_child + starts, np.minimum(len(level) - starts, LANES)), 1))
            first_child += len(level)
        return _Nodes(levels[0], order, np.concatenate(levels[1:]), np.concatenate(children))

    def compute_matrix(self, lower: Floats, upper: Floats) -> tuple[Floats, bool]:
        """Return the `(query, box)` values, and whether any is NaN."""
        matrix, blocks = np.empty((len(lower), len(self._bounds))), self._unordered_nodes.leaves
        nan_flags: list[bool] = []

        def fill_block(rows: slice) -> None:
            queries = to_read_only(lower[rows]), to_read_only(upper[rows])
            nan_flags.append(
                _fill_rows(self._function.address, *queries, blocks, matrix[rows], np.empty(LANES))
            )

        run_in_blocks("distances", len(lower), 1 + TERMS_PER_CALL // blocks.size, fill_block)
        return matrix, any(nan_flags)

    def find_k_nearest(
        self, lower: Floats, upper: Floats, neighbor_count: int, tolerance: float, lower_bound: Program | None
    ) -> tuple[Ints, Floats]:
        """Return `(query, neighbor_count)` indices and values; the values are NaN if any visited box's is.

        Without a `lower_bound`, every box is visited.
        """
        is_pruned = lower_bound is not None and len(self._bounds) > LANES
        nodes = self._ordered_nodes if is_pruned else self._unordered_nodes
        bound = compile_program(lower_bound, self._reduction) if is_pruned else self._function
        shape, addresses = (len(lower), neighbor_count), (self._function.address, bound.address)
        indices, values = np.empty(shape, np.int64), np.empty(shape)

        def search_block(rows: slice) -> None:
            node_count, box_count = len(nodes.leaves) + len(nodes.inner), len(self._bounds)
            stack = np.empty(node_count, np.int64), np.empty(node_count)
            candidates = np.empty(box_count, np.int64), np.empty(box_count)
            workspace = _Workspace(np.empty(LANES), *stack, np.empty(neighbor_count), *candidates)
            queries = to_read_only(lower[rows]), to_read_only(upper[rows])
            _search(addresses, nodes, *queries, tolerance, workspace, indices[rows], values[rows])

        block_size = min(4096, 1 + 2 * TERMS_PER_CALL // nodes.leaves.size)
        run_in_blocks("nearest boxes", len(lower), block_size, search_block)
        return indices, values


@jit_without_allocation
def _fill_rows(
    address: int, lower: Floats, upper: Floats, blocks: Floats, matrix: Floats, values: Floats
) -> bool:
    has_nan = False
    for query in range(len(lower)):
        for block in range(len(blocks)):
            call_block_function(address, lower[query], upper[query], blocks[block], values)
            target = matrix[query, block * LANES : (block + 1) * LANES]
            for lane in range(len(target)):
                target[lane] = values[lane]
                has_nan |= values[lane] != values[lane]
    return has_nan


@jit_without_allocation
def _search(
    addresses: tuple[int, int],
    nodes: _Nodes,
    lower: Floats,
    upper: Floats,
    tolerance: float,
    workspace: _Workspace,
    indices: Ints,
    values: Floats,
) -> None:
    for query in range(len(lower)):
        count = _collect_candidates(addresses, nodes, lower[query], upper[query], tolerance, workspace)
        for rank in range(indices.shape[1]):
            if count < 0:
                indices[query, rank], values[query, rank] = 0, np.nan
            else:
                indices[query, rank], values[query, rank] = _pop_nearest(workspace, count - rank, tolerance)


@jit_inline
def _add_tolerance(value: float, tolerance: float) -> float:
    return value + tolerance * abs(value) if abs(value) < np.inf else value


@jit_inline
def _collect_candidates(
    addresses: tuple[int, int],
    nodes: _Nodes,
    lower: Floats,
    upper: Floats,
    tolerance: float,
    workspace: _Workspace,
) -> int:
    """Return the candidate count, or -1 if a value is NaN."""
    values, stack_nodes, stack_bounds, lowest, candidate_indices, candidate_values = workspace
    leaf_count, count, limit = len(nodes.leaves), 0, np.inf
    for rank in range(len(lowest)):
        lowest[rank] = np.inf
    size = 1 if len(nodes.inner) else leaf_count
    for index in range(size):
        stack_nodes[index], stack_bounds[index] = leaf_count + len(nodes.inner) - 1 - index, -np.inf
    while size:
        size -= 1
        node = stack_nodes[size]
        if stack_bounds[size] > limit:
            continue
        if node >= leaf_count:
            call_block_function(addresses[1], lower, upper, nodes.inner[node - leaf_count], values)
            size = _push_children(nodes.children[node - leaf_count], limit, workspace, size)
            continue
        call_block_function(addresses[0], lower, upper, nodes.leaves[node], values)
        pruned_count = 0
        for lane in range(LANES):
            pruned_count += values[lane] > limit
        for lane in range(min(LANES, len(nodes.box_indices) - node * LANES) if pruned_count < LANES else 0):
            if values[lane] > limit:
                continue
            if np.isnan(values[lane]):
                return -1
            candidate_indices[count], candidate_values[count] = (
                nodes.box_indices[node * LANES + lane],
                values[lane],
            )
            count += 1
            limit = _add_tolerance(_insert_value(lowest, values[lane]), tolerance)
    return count


@jit_inline
def _push_children(children: Ints, limit: float, workspace: _Workspace, size: int) -> int:
    """Push the children that are not pruned, with the lowest bound on top, and return the stack's size."""
    nodes, bounds, top, min_bound = workspace.stack_nodes, workspace.stack_bounds, -1, np.inf
    for lane in range(children[1]):
        bound = workspace.values[lane]
        nodes[size], bounds[size] = children[0] + lane, bound
        if bound < min_bound and bound <= limit:
            top, min_bound = size, bound
        size += not bound > limit
    if top >= 0:
        nodes[top], nodes[size - 1] = nodes[size - 1], nodes[top]
        bounds[top], bounds[size - 1] = bounds[size - 1], bounds[top]
    return size


@jit_inline
def _insert_value(lowest: Floats, value: float) -> float:
    """Insert `value` into the sorted array if it is lower than the last element, and return the last element."""
    index = len(lowest) - 1
    if value < lowest[index]:
        while index and value < lowest[index - 1]:
            lowest[index] = lowest[index - 1]
            index -= 1
        lowest[index] = value
    return lowest[-1]  # type: ignore[no-any-return]


@jit_inline
def _pop_nearest(workspace: _Workspace, count: int, tolerance: float) -> tuple[int, float]:
    """Remove the lowest box index among the candidates tied with the minimum; return it and the minimum."""
    indices, values, minimum, selected = workspace.candidate_indices, workspace.candidate_values, np.inf, -1
    for index in range(count):
        minimum = min(minimum, values[index])
    limit = _add_tolerance(minimum, tolerance)
    for index in range(count):
        if values[index] <= limit and (selected < 0 or indices[index] < indices[selected]):
            selected = index
    box_index = indices[selected]
    indices[selected], values[selected] = indices[count - 1], values[count - 1]
    return box_index, minimum
