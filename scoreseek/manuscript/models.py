"""Model files.

A model file is a zip archive of `model.json` and the recogniser's own data. It holds no code and no pickle.
"""

import io
import json
import zipfile
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scoreseek.errors import InputError

FORMAT_VERSION = 1
MAX_BYTES = 200_000_000


@dataclass(frozen=True)
class Model:
    kind: str  # "hmm" or "neural"
    vocabulary: tuple[str, ...]  # every token that it can read
    settings: Mapping[str, Any]
    provenance: Mapping[str, str]  # "name", "data", "command" and "licence"
    files: Mapping[str, bytes]

    def to_bytes(self) -> bytes:
        header = {"format": FORMAT_VERSION, "kind": self.kind, "vocabulary": self.vocabulary}
        header |= {"settings": dict(self.settings), "provenance": dict(self.provenance)}
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            for name, data in {"model.json": json.dumps(header, indent=1).encode(), **self.files}.items():
                # A bare ZipInfo has no time stamp, so equal models make equal files.
                archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
                    raise InputError(f"the model expands to more than {MAX_BYTES // 10**6} MB")
                files = {name: archive.read(name) for name in archive.namelist()}
            header = json.loads(files.pop("model.json"))
            if header["format"] > FORMAT_VERSION:
                raise InputError("the model was made by a newer scoreseek: update to use it")
            vocabulary = tuple(header["vocabulary"])
            return cls(header["kind"], vocabulary, header["settings"], header["provenance"], files)
        except (zipfile.BadZipFile, KeyError, TypeError, ValueError):
            raise InputError("this is not a scoreseek model file") from None
