"""The only uses of scipy's private `_sparsetools`: selecting a batch, scoring it and adding it.

scipy's public calls cannot add a product into an existing table. With scipy 1.17, public calls and
`table += product` took about 20% more CPU time to train on takeaway and headlines and 10% more on
sina8, and they round differently. With `np.add.at`, which rounds the same, training took about 5%,
45% and 70% more. Classifying large batches took the same time either way.

The kernels check no bounds, so every index comes from our own counting. The tests compare them
with dense products, at the oldest scipy that we allow and at the newest.
"""

from __future__ import annotations

import numpy as np
from scipy.sparse import _sparsetools

from .arrays import Array

Csr = tuple[Array, Array, Array]  # offsets, columns and values


def select(matrix: Csr, rows: Array) -> Csr:
    """matrix[rows]"""
    starts, _, source = matrix
    offsets = np.zeros(len(rows) + 1, np.int32)
    np.cumsum(starts[rows + 1] - starts[rows], out=offsets[1:])
    columns, values = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], source.dtype)
    _sparsetools.csr_row_index(len(rows), rows.astype(np.int32), *matrix, columns, values)
    return offsets, columns, values


def times(matrix: Csr, table: Array) -> Array:
    """matrix @ table, which may be a vector."""
    result = np.zeros((len(matrix[0]) - 1, *table.shape[1:]), table.dtype)
    kernel = _sparsetools.csr_matvec if table.ndim == 1 else _sparsetools.csr_matvecs
    kernel(len(result), *table.shape, *matrix, table.ravel(), result.ravel())
    return result


def add_transposed(matrix: Csr, table: Array, result: Array) -> Array:
    """result += transpose(matrix) @ table, which may be a vector. `result` is contiguous."""
    kernel = _sparsetools.csc_matvec if table.ndim == 1 else _sparsetools.csc_matvecs
    kernel(len(result), *table.shape, *matrix, table.ravel(), result.ravel())
    return result
