"""The objects of a run in progress.

Interpreted, they are used as they stand. Compiled, the same methods are, so every method but
`__init__` keeps to what numba can compile, attributes keep their type, and arrays are never
rebound. Their indexing is unchecked: check whatever a plugin passes in.
"""
