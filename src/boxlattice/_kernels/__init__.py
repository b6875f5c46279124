"""Loops compiled with numba: arrays in, arrays out. Each is tested against its reference implementation.

Conventions shared by the modules:

- A box is one row of *signed bounds*, `(upper, -lower)`; see `signed_bounds`.
- A *block* is 64 rows stored column by column, and a *mask* has one bit per row of a block; see `simd`.
  A *superblock* is 64 blocks.
- Kernels do not allocate. Their Python caller passes preallocated arrays, often in a `NamedTuple`; a mutable
  scalar is an array of length 1.
- A long algorithm is a generator (`_parallel.Job`) that calls its kernel repeatedly, each time with a `budget`
  of operations, so that it can report progress and be interrupted.
- A learning algorithm returns no boxes. It writes `group_ids`, which maps each input row to a representative
  row of its group, and the caller computes the hull of each group.
"""
