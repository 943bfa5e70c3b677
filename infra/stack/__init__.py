"""The whole cluster on one machine's loopback, for `make stack` and the tests."""

from stack.lifecycle import Stack

__all__ = ["Stack"]
