"""A project and its images in one zip file, for a colleague."""

import io
import zipfile
from dataclasses import replace
from hashlib import sha256
from pathlib import Path, PureWindowsPath

import PIL.Image

from scoreseek.engine.folders import cache_folder
from scoreseek.engine.pages.files import file_digest, is_file
from scoreseek.engine.pages.records import packed_source
from scoreseek.engine.project import SUFFIX, Project
from scoreseek.errors import Failure, InputError
from scoreseek.manuscript.sources import PageSource, load_page
from scoreseek.progress import Progress, silent, tracked
from scoreseek.store.melodies import MelodyTables
from scoreseek.writing import draft_beside


def pack_project(project: Project, path: Path, progress: Progress = silent) -> list[Failure]:
    """Unpacked anywhere, the project finds its images beside it. It names no folder of this computer.

    Returns the pages whose images had to be left out.
    """
    try:
        with draft_beside(path) as draft, project.database.copy_beside(path) as database:
            with zipfile.ZipFile(draft, "w", strict_timestamps=False) as archive:
                with Project(database) as copy:
                    failures = _Packer(project, copy, archive, path.stem).run(progress)
                    copy.database.compact()  # or the old paths would linger in its free pages
                archive.write(database, f"{path.stem}/{project.path.stem}{SUFFIX}", zipfile.ZIP_DEFLATED)
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written ({error.strerror})") from error
    return failures


class _Packer:
    def __init__(self, project: Project, copy: Project, archive: zipfile.ZipFile, folder: str) -> None:
        self._pages, self._copy, self._archive, self._folder = project.pages, copy, archive, folder
        self._folders: dict[str, int] = {}  # so that files of one name stay apart, and a folder stays a book
        self._written: set[str] = set()

    def run(self, progress: Progress) -> list[Failure]:
        pages, melodies, failures = (
            self._copy.pages.tables.pages,
            MelodyTables(self._copy.database).melodies,
            [],
        )
        with self._copy.database.transaction():
            rows = pages.all("id", "name", "source", "nearby", "digest", "aside")
            for row in tracked(rows, progress, "Packing pages"):
                source, digest = self._pages.source_in(row), row["digest"]
                name = self._name(source, row["id"])
                try:
                    digest = digest if row["aside"] else self._write(source, name, digest)
                except InputError as error:
                    failures.append(Failure(row["name"], str(error)))
                if is_file(source) or name in self._written:
                    source = replace(source, location=name)
                source = (
                    source if "://" in source.manifest else replace(source, manifest=_bare(source.manifest))
                )
                pages.update(
                    row["id"],
                    source=packed_source(source),
                    nearby=name if is_file(source) else None,
                    digest=digest,
                )
            for id, file in melodies.all("id", "source"):
                melodies.update(id, source=_bare(file))
        return failures

    def _name(self, source: PageSource, page: int) -> str:
        folder = self._folders.setdefault(
            str(Path(source.location).parent) if is_file(source) else source.manifest, len(self._folders) + 1
        )
        return f"images/{folder}/{_bare(source.location) if is_file(source) else f'{page}.jpg'}"

    def _write(self, source: PageSource, name: str, digest: str) -> str:
        """A downloaded page becomes a file, and so has another digest."""
        if not is_file(source):
            if self._pages.is_withheld(source):
                raise InputError("it is not downloaded")
            PIL.Image.fromarray(load_page(source, cache_folder())).save(
                file := io.BytesIO(), "JPEG", quality=95
            )
            self._archive.writestr(f"{self._folder}/{name}", file.getvalue())
            digest = sha256(file.getvalue()).hexdigest()
        elif file_digest(Path(source.location)) != digest:
            raise InputError("its image is missing, or has changed since it was added")
        elif name not in self._written:
            self._archive.write(source.location, f"{self._folder}/{name}")
        self._written.add(name)
        return digest


def _bare(path: str) -> str:
    return PureWindowsPath(path).name  # either slash
