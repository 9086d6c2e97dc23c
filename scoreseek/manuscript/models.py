"""Model files.

A model file is a zip archive of `model.json` and the recogniser's own data. It holds no code and no pickle.
"""

import io
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from scoreseek.errors import InputError, require
from scoreseek.notation.tokens import split_token

FORMAT_VERSION = 1
MAX_BYTES = 200_000_000
MAX_SYMBOLS = 5_000  # the decoder's tables grow with their square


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
            files = _unpacked(data)
            header = json.loads(files.pop("model.json"))
            if header["format"] > FORMAT_VERSION:
                raise InputError("the model was made by a newer scoreseek: update to use it")
            settings, provenance = dict(header["settings"]), dict(header["provenance"])
            model = cls(header["kind"], tuple(header["vocabulary"]), settings, provenance, files)
            _check(model)
        except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, TypeError, ValueError):
            raise InputError("this is not a scoreseek model file") from None
        return model


def _unpacked(data: bytes) -> dict[str, bytes]:
    files = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
            raise InputError(f"the model expands to more than {MAX_BYTES // 10**6} MB")
        for member in archive.infolist():
            # A stated size may be false. Only these methods, read with a bound, stop at it.
            require(member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED))
            with archive.open(member) as file:
                files[member.filename] = file.read(member.file_size)
    return files


def _check(model: Model) -> None:
    require(all(isinstance(text, str) for text in (model.kind, *model.provenance.values())))
    if len(model.vocabulary) > MAX_SYMBOLS:
        raise InputError(f"the model has more than {MAX_SYMBOLS:,} symbols")
    for token in model.vocabulary:
        split_token(token)
    # ONNX lets a tensor stand for any local file, named under this key, which cannot be spelled otherwise.
    if any(b"location" in data for name, data in model.files.items() if name.endswith(".onnx")):
        raise InputError("the model's network refers to other files, which is not allowed")
