"""From a policy as a user gives it to the form that a world can use.

`loading` gives a table for a world whose states are listed, `rules` a function for one whose states
are met as it is played, and `logged` a table for a log, which may lack some states and actions.
Files are read by `storage.tables`.
"""
