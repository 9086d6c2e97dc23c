"""Adding melody files: what is new, what takes its old self's place, and what is there already."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scoreseek.engine.melodies.filing import Filing
from scoreseek.engine.melodies.folders import find_files, match_labels
from scoreseek.engine.melodies.importing import Prepared, file_digests, prepare_files
from scoreseek.engine.melodies.loading import Loader
from scoreseek.engine.melodies.matching import Arrival, Matcher, Offered, Stored
from scoreseek.engine.melodies.parts import save_parts
from scoreseek.engine.melodies.planning import Plan, Values
from scoreseek.engine.melodies.records import (
    pack_choices,
    pack_fields,
    storable,
    unpack_choices,
    unpack_fields,
)
from scoreseek.errors import Failure, InputError
from scoreseek.melody.interpret import NO_CHOICES, interpret
from scoreseek.melody.labels import Label
from scoreseek.melody.model import Choices
from scoreseek.notation.work import Key, Work
from scoreseek.progress import Progress
from scoreseek.store.melodies import MelodyTables

_COLUMNS = "id", "song", "name", "source", "digest", "reader", "label", "fold"
_UNCHOSEN = pack_choices(NO_CHOICES)


@dataclass(frozen=True)
class Added:
    """What `Melodies.add` did."""

    ids: tuple[int, ...]  # of the new melodies
    already_there: int = 0  # how many of the melodies the project held before
    failures: tuple[Failure, ...] = ()
    unmatched_labels: tuple[str, ...] = ()  # names in the labels that match no file
    warnings: tuple[str, ...] = ()  # about how single melodies were read; each begins with its melody's name
    updated: tuple[int, ...] = ()  # the ids of those already there whose music, song or name has changed
    notices: tuple[Failure, ...] = ()  # about songs and files, where the user may have meant something else


class Addition:
    """One call of `add`. The slow work is done outside the transaction, on a listing of the project."""

    def __init__(
        self, tables: MelodyTables, loader: Loader, paths: Iterable[str | Path], labels: Sequence[Label]
    ) -> None:
        self._tables, self._loader = tables, loader
        found, self._failures = find_files(paths)
        matches = match_labels([file.path for file in found], labels)
        matched = {label for rows in matches for label in rows}
        self._unmatched = tuple(label.file for label in labels if label not in matched)
        self._notices: list[Failure] = []
        files: dict[str, Offered] = {}
        for file, rows in zip(found, matches, strict=True):
            source = storable(str(file.path.absolute()))
            whole = [row for row in rows if not row.tune]
            tunes = {row.tune: row for row in reversed(rows) if row.tune}
            try:
                files.setdefault(
                    source, Offered(file, source, file_digests(file.path), next(iter(whole), None), tunes)
                )
            except OSError as error:
                self._failures.append(Failure(str(file.path), f"it cannot be opened ({error.strerror})"))
            if labels and not rows:
                self._notices.append(Failure(str(file.path), "the labels do not name it"))
            elif len({row.song for row in whole} - {""}) > 1:
                self._notices.append(
                    Failure(str(file.path), f"of its two labels, “{whole[0].song}” was taken")
                )
        self._files = list(files.values())
        self._read: set[Offered] = set()

    def run(self, song: str | None, no_songs: bool, workers: int, progress: Progress) -> Added:
        while True:
            listing = self._tables.melodies.all(*_COLUMNS)
            stored = [Stored(**row, load=self._work) for row in listing]
            matcher = Matcher(self._files, stored)
            matcher.match_files()
            self._read_files(workers, progress)
            former = dict(map(tuple, self._tables.former_songs.rows("name", "song")))
            filing = Filing(stored, former, lambda ids: [e.features for e in self._loader.entries(ids)])
            plan = Plan(filing, song, no_songs)
            plan.make(matcher.arrivals(), stored)
            with self._tables.database.transaction("Add melodies"):
                if self._tables.melodies.all(*_COLUMNS) == listing:  # or another edit came first
                    return self._carry_out(plan)

    def _work(self, id: int) -> Work:
        return Work.from_bytes(self._tables.melodies.row(id, "piece")[0])

    def _read_files(self, workers: int, progress: Progress) -> None:
        files = [file for file in self._files if file.needs_reading and file not in self._read]
        results = prepare_files([file.found.path for file in files], workers, progress)
        for file, items in zip(files, results, strict=True):
            file.prepared = [item for item in items if isinstance(item, Prepared)]
            self._failures += [item for item in items if isinstance(item, Failure)]
            self._read.add(file)

    def _carry_out(self, plan: Plan) -> Added:
        melodies, ids, updated, warnings = self._tables.melodies, [], [], []
        for arrival, values in plan.values.items():
            old, prepared = arrival.old, arrival.prepared
            if old:
                id = old.id
                if self._update(arrival, old, values, plan.notices):
                    updated.append(id)
            else:
                ids.append(id := melodies.insert(choices=_UNCHOSEN, **_with_fields(values)))
            if prepared and "piece" in values:
                self._loader.save(id, prepared.piece, _UNCHOSEN, prepared.features)
                save_parts(self._tables, id, prepared.piece, prepared.parts)
                if not old or id in updated[-1:]:
                    warnings += [f"{values.get('name', old and old.name)}: {w}" for w in prepared.warnings]
        for old in plan.left_behind:
            melodies.update(old.id, digest="")
        notices = tuple(dict.fromkeys(self._notices + plan.notices))
        failures, held = tuple(self._failures), plan.offered - len(ids)
        return Added(tuple(ids), held, failures, self._unmatched, tuple(warnings), tuple(updated), notices)

    def _update(self, arrival: Arrival, old: Stored, values: Values, notices: list[Failure]) -> bool:
        """Whether the user would notice the change."""
        row = self._tables.melodies.row(old.id)
        values = _with_fields(values, row["fields"], row["edits"])
        changed = {column: value for column, value in values.items() if row[column] != value}
        if "piece" in changed and (choices := unpack_choices(row["choices"])) != NO_CHOICES:
            kept = _carried_over(choices, old.work, arrival.work)
            changed["choices"] = pack_choices(kept or NO_CHOICES)
            if not kept:
                notices.append(
                    Failure(old.name, "your choice of part or bars no longer fits, and was dropped")
                )
        if changed:
            self._tables.melodies.update(old.id, **changed)
        return not changed.keys().isdisjoint(("piece", "song", "name"))


def _with_fields(values: Values, stored: str = "{}", edits: str = "{}") -> Values:
    """The labels' other columns join those that earlier labels gave. Only a new text replaces the user's."""
    old, given = unpack_fields(stored), values.get("fields", {})
    new = {name.casefold() for name, text in given.items() if old.get(name) != text}
    kept = {name: text for name, text in unpack_fields(edits).items() if name.casefold() not in new}
    return values | {"fields": pack_fields(old | given), "edits": pack_fields(kept)}


def _carried_over(choices: Choices, old: Work, new: Work) -> Choices | None:
    """The same choices for an edited work, whose parts may have moved and which may be transposed."""
    before = after = 0
    if choices.part is not None:
        before = after = choices.part
        if (name := old.voices[before].name) and old.voice_names != new.voice_names:
            after = next((part for part, voice in enumerate(new.voices) if voice.name == name), before)
        if len(old.voices) != len(new.voices) and not (
            name and any(voice.name == name for voice in new.voices)
        ):
            return None
        choices = replace(choices, part=after)
    notes = old.voices[before].notes, new.voices[after].notes
    if choices.key and len(shifts := {b.pitch - a.pitch for a, b in zip(*notes, strict=False)}) == 1:
        choices = replace(choices, key=Key((choices.key.tonic + shifts.pop()) % 12, choices.key.minor))
    try:
        interpret(new, choices)
    except InputError:
        return None
    return choices
