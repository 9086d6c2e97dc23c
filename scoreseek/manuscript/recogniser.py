"""What every recogniser offers, and how a model file becomes one."""

from typing import Protocol

from scoreseek.errors import InputError
from scoreseek.manuscript.decoding import Lattice
from scoreseek.manuscript.models import Model
from scoreseek.manuscript.reading import Reading
from scoreseek.manuscript.staff import Image


class Recogniser(Protocol):
    """Reads straightened staves. One recogniser can serve many threads."""

    @property
    def vocabulary(self) -> tuple[str, ...]: ...

    def lattice(self, strip: Image) -> Lattice:
        """`strip` is grey, and may be zoomed, as `Staff.to_read` gives it."""
        ...

    def reading(self, strip: Image) -> Reading:
        """That of the lattice, or a better one."""
        ...


def load_recogniser(model: Model) -> Recogniser:
    # Imported here, so that using one kind never loads the other's libraries.
    if model.kind == "hmm":
        from scoreseek.manuscript.hmm.recogniser import HmmRecogniser

        return HmmRecogniser(model)
    if model.kind == "neural":
        from scoreseek.manuscript.neural.recogniser import NeuralRecogniser

        return NeuralRecogniser(model)
    raise InputError(f"the model is of an unknown kind, “{model.kind}”: update scoreseek to use it")
