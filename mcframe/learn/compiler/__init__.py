"""Turns a run's objects, with the plugins that they hold, into one piece of machine code.

`layout` lays the objects out in memory, `objects` teaches numba to use them there, `linker`
compiles their methods and the plugins' functions, and `entry` makes the result callable.
`primitives`, `deferred` and `lean` make that quick.
"""
