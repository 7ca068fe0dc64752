"""Classes that mypy holds to be frozen, without attrs' guard while the program runs.

The guard makes an object five times as slow to build, and with slots its class is twice as slow to
define. What callers are handed, such as `Limits`, is `frozen` with the guard.
"""

from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from attrs import define, setters

__all__ = ["sealed", "sealed_value"]

if TYPE_CHECKING:
    from attrs import frozen as sealed, frozen as sealed_value
else:
    # Each object is equal only to itself.
    sealed = partial(define, eq=False, repr=False, slots=False, on_setattr=setters.NO_OP)
    # Objects with equal fields are equal.
    sealed_value = partial(sealed, eq=True, unsafe_hash=True)
