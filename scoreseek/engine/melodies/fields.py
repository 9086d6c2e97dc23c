"""A melody's fields: what its file says, then its label's other columns, then the user's edits."""

from collections.abc import Mapping

from scoreseek.notation.work import Work


def fields_of(work: Work) -> dict[str, str]:
    """With its title, and the words under the notes of the first voice that has any."""
    sung = ([note.syllable for note in voice.notes if note.syllable] for voice in work.voices)
    syllables = (text[:-1] if text.endswith("-") else f"{text} " for text in next(filter(None, sung), []))
    words = " ".join(filter(None, ["".join(syllables).strip(), work.metadata.get("words")]))
    return overlaid(
        {"title": work.title * work.titled, "work title": work.work_title}, work.metadata, {"words": words}
    )


def overlaid(*layers: Mapping[str, str]) -> dict[str, str]:
    """A later layer wins, whatever the case of a field's name. An empty text takes the field away."""
    fields = {name.casefold(): (name, text) for layer in layers for name, text in layer.items()}
    return {name: text for name, text in fields.values() if text}
