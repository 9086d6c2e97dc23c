"""The record, inside a model file, of the staves that the model was trained on.

It goes wherever the model goes, and holds no text of the transcriptions.
"""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import replace

from scoreseek.manuscript.models import Model

_DISTINCTIVE = 8  # tokens; shorter lines recur by chance
_SETTING = "trained on"


def fingerprints(tokens: Sequence[str], place: str = "") -> set[str]:
    """Of a staff's truth, which survives a rescan, and of its place, which survives a later correction."""
    texts = [" ".join(tokens) if len(tokens) >= _DISTINCTIVE else "", place]
    return {hashlib.sha256(text.encode()).hexdigest()[:12] for text in texts if text}


def trained_on(model: Model) -> set[str]:
    return set(str(model.settings.get(_SETTING, "")).split())


def with_record(model: Model, prints: Iterable[str]) -> Model:
    """The model with these fingerprints added to those that it inherited."""
    return replace(
        model, settings={**model.settings, _SETTING: " ".join(sorted(trained_on(model).union(prints)))}
    )
