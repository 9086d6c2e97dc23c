"""Tokens are spelled in `scoreseek.notation.tokens`."""

from scoreseek.notation.tokens import (
    DURATIONS,
    GAP,
    canonical_shape,
    canonical_token,
    is_note,
    position_name,
    split_token,
    token_of,
)

__all__ = [
    "DURATIONS",
    "GAP",
    "canonical_shape",
    "canonical_token",
    "is_note",
    "position_name",
    "split_token",
    "token_of",
]
