"""For plugins' authors: the conformance suite, to call from their own tests."""

from mcframe.testing.conformance import check_plugin

__all__ = ["check_plugin"]
