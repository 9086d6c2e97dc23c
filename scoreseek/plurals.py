"""Numbers of things, in messages."""

_IRREGULAR = {"staff": "staves", "melody": "melodies"}


def counted(count: int, noun: str) -> str:
    """Such as "1 page" or "1,200 more staves". The last word takes the plural."""
    before, space, last = noun.rpartition(" ")
    return f"{count:,} {before}{space}{last if count == 1 else _IRREGULAR.get(last, last + 's')}"
