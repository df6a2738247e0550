"""The one reader of users' tables: policies, action values and state values.

`frames` splits a file into cells, whatever the world. `sources`, `sheets` and `policy_lines` list
the ways to read a source, as `Content`. `reader` takes the first that fits the world, with
`row_mapping` for the states and `choices` for the actions. `policies` checks and writes policies.
"""
