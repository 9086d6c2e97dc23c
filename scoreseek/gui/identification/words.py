"""Matches and differences in plain words."""

from fractions import Fraction

from scoreseek.engine.identification import Collated, Collation, Kind
from scoreseek.gui.query.names import shape_name, token_name
from scoreseek.notation.names import interval_name
from scoreseek.notation.tokens import split_token


def percent(probability: float) -> str:
    return "over 99%" if probability > 0.99 else "under 1%" if probability < 0.01 else f"{probability:.0%}"


def relation(collation: Collation) -> str:
    """How the other side has to be changed to fit, such as "up a third, values × 2"."""
    scale = Fraction(collation.scale).limit_denominator(64)
    changes = [interval_name(collation.transposition), scale != 1 and f"values × {scale}"]
    return ", ".join(change for change in changes if change)


def difference(item: Collated) -> str:
    def name(tokens: tuple[str, ...], placed: bool) -> str:
        dotted = len(tokens) > 1 and tokens[1].startswith("dot")
        return "dotted " * dotted + (
            token_name(tokens[0]) if placed else shape_name(split_token(tokens[0])[0])
        )

    place, placed = f"Bar {item.bar}: " * bool(item.bar), item.kind is not Kind.LENGTH
    if item.tokens and item.edition:
        return f"{place}read as {name(item.tokens, placed)}; the edition has {name(item.edition, placed)}"
    if item.kind is Kind.RESTS:
        return f"{place}the edition's rests are of another length"
    return f"{place}{name(item.tokens or item.edition, True)}: {item.kind}"
