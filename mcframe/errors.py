"""The errors that are the user's to mend. The command line prints them and exits with 2."""


class InputError(ValueError):
    """A world, policy, setting or plugin can't be used. The message says why and what to do."""


class PluginError(InputError):
    """A plugin breaks its contract, or can't be loaded or compiled."""


class RowError(PluginError):
    """A policy type's row is at fault. That shows only after its function has returned."""
