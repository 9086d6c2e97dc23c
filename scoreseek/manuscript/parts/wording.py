"""The reasons for changes and clashes, in plain words."""

from fractions import Fraction

from scoreseek.notation.mensuration import Mensuration
from scoreseek.notation.symbols import Clef, Digit, Ink, MensurationSign, NoteSymbol, Rest, Value, symbol_of
from scoreseek.notation.tokens import GAP, Shape, split_token

_VALUES = ("maxima", "long", "breve", "semibreve", "minim", "semiminim", "fusa", "semifusa")
_AGREE = "the voices sound together that way"
GUESS = "The voices agree here only after a change that the page does not show."
_STEPS = {1: "a step", 2: "a third"}


def changed(before: str, after: str, why: str, seen: bool) -> str:
    """
    >>> changed("note.minima-L2", "note.semibrevis-L2", "", seen=True)
    'Read as a semibreve, not a minim: the voices sound together that way.'
    """
    old, new = symbol_of(before), symbol_of(after)
    if after == GAP:
        what = f"Left out {_name(before)}"
    elif before == GAP:
        what = f"Took a faint mark for {_name(after)}" if seen else f"Supplied {_name(after)}"
    elif _name(before) == _name(after) and isinstance(old, NoteSymbol) and isinstance(new, NoteSymbol):
        steps = new.step - old.step
        what = f"Read {_STEPS.get(abs(steps), f'{abs(steps)} steps')} {'higher' if steps > 0 else 'lower'}"
    else:
        what = f"Read as {_name(after)}, not {_name(before)}"
    doubt = "" if seen or why else " The page does not look so, and the scribe may have slipped."
    return f"{what}: {why or _AGREE}.{doubt}"


def supplied(token: str) -> str:
    lost = " A note of that length may be missing instead." if isinstance(symbol_of(token), Rest) else ""
    return f"Supplied {_name(token)}: without it this voice runs ahead of the music.{lost}"


def other_length(written: Fraction, taken: Fraction) -> str:
    return f"Taken as {_minims(taken)} long, not {_minims(written)}: {_AGREE}."


def other_mensuration(mensuration: Mensuration) -> str:
    perfect = [f"three {_VALUES[value + 1]}s to the {_VALUES[value]}" for value in mensuration.perfect]
    speed = f", at {mensuration.proportion} of the written lengths" * (mensuration.proportion != 1)
    return f"Read from here with {' and '.join(perfect) or 'no note perfect'}{speed}: {_AGREE}."


def uneven_bar(moved: Fraction) -> str:
    return f"The bar before this line is {_minims(abs(moved))} too {'short' if moved > 0 else 'long'}."


def discord(notes: int, against: int, drifts: bool) -> str:
    others = "another voice" if against == 1 else f"{against} other voices"
    if notes == 1:
        return f"A note here clashes with {others}."
    if not drifts:
        return f"Some notes here clash with {others}."
    return f"From here {notes} notes clash with {others}: a length may be wrong."


def ends_apart(quarters: Fraction) -> str:
    return f"This voice ends {_minims(abs(quarters))} {'after' if quarters > 0 else 'before'} the others."


def _minims(quarters: Fraction) -> str:
    minims = quarters / 2
    return (
        f"{minims} of a minim" if minims < 1 else "1 minim" if minims == 1 else f"{float(minims):.3g} minims"
    )


def _name(token: str) -> str:
    match symbol_of(token):
        case NoteSymbol(value=None):
            return "a note of a ligature"
        case NoteSymbol(value=int(value), ink=ink):
            unusual = ink != (Ink.FILLED if value > Value.MINIMA else Ink.VOID)
            return f"a {f'{ink.name.lower()} ' * unusual}{_VALUES[value]}"
        case Rest(value=value):
            return f"a {_VALUES[value]} rest"
        case Clef(letter, step):
            return f"{'an' if letter == 'F' else 'a'} {letter} clef on line {step // 2 + 1}"
        case Digit(number):
            return f"a {number}"
        case MensurationSign():
            return f"the sign {Shape.of(split_token(token)[0]).name}"
    shape = Shape.of(split_token(token)[0])
    return "a " + {"barline": "bar line", "accidental": shape.name}.get(shape.family, shape.family)
