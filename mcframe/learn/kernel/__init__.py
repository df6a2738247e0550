"""The objects of a run in progress.

Interpreted, they are used as they stand. Compiled, the same methods are, so every method but
`__init__` keeps to what numba can compile, attributes keep their type, and arrays are never
rebound or allocated. Their indexing is unchecked, and a computed index is never negative: check
whatever a plugin passes in.
"""
