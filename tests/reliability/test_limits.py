"""Input past each stated limit, in a child that has 1 GB of memory and 30 seconds of processor time."""

import struct
import zipfile
import zlib

import pytest

from scoreseek.manuscript.models import Model
from tests.melody.reading import midi_file
from tests.reliability.children import needs_linux, refusal

pytestmark = needs_linux

CAPS = {"DATA": 10**9, "CPU": 30}


def sparse(path, size):
    with path.open("wb") as file:
        file.truncate(size)


def bomb(path, member, megabytes, claimed=None):
    """An archive of zeros. One compressed block is repeated, so that making it takes no time."""
    packer = zlib.compressobj(wbits=-15)
    block = packer.compress(bytes(10**6)) + packer.flush(zlib.Z_FULL_FLUSH)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(member, block * megabytes + packer.flush())
        entry = archive.getinfo(member)
        entry.compress_type, entry.file_size = zipfile.ZIP_DEFLATED, claimed or megabytes * 10**6


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(1000))) + chunk(b"IEND", b"")


def assert_each_is_named(said, causes):
    for name, cause in causes.items():
        assert any(name in line and cause in line for line in said.splitlines()), (name, said)


def test_melody_files(saved, tmp_path):
    (folder := tmp_path / "melodies").mkdir()
    sparse(folder / "vast.mid", 4 * 10**9)
    sparse(folder / "vast.musicxml", 4 * 10**9)
    bomb(folder / "bomb.mxl", "score.xml", 3000)
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    (folder / "laughs.xml").write_text(f'<!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e12;</a>')
    (folder / "deep.mei").write_text(
        f"<music><score><section><staff><layer>{'<beam>' * 10**5}{'</beam>' * 10**5}</layer></staff>"
        "</section></score></music>"
    )
    (folder / "many.abc").write_text("X:1\nK:C\n" + "C/" * 10**6)
    (folder / "long.abc").write_text("X:1\nK:C\nC999999999 D")
    events = b"\0\x90\x3c\x50\x60\x80\x3c\0\xff\xff\xff\x7f\x90\x3e\x50\x60\x80\x3e\0"
    (folder / "long.mid").write_bytes(midi_file(b"MTrk" + struct.pack(">I", len(events)) + events))
    causes = {
        "vast.mid": "larger than 10 MB",
        "vast.musicxml": "larger than 50 MB",
        "bomb.mxl": "unpacks to more than 50 MB",
        "laughs.xml": "amplification",
        "deep.mei": "nested too deeply",
        "many.abc": "more than 20,000 notes",
        "long.abc": "more than 20,000 quarter notes",
        "long.mid": "more than 20,000 quarter notes",
    }
    assert_each_is_named(refusal("melodies", "add", saved, folder, **CAPS), causes)


def test_labels(saved, tunes, tmp_path):
    sparse(labels := tmp_path / "labels.csv", 4 * 10**9)
    assert "larger than 20 MB" in refusal("melodies", "add", saved, *tunes, "--labels", labels, **CAPS)


def test_pages(saved, tmp_path):
    (folder := tmp_path / "pages").mkdir()
    (folder / "vast.png").write_bytes(png(30_000, 30_000))
    (folder / "large.png").write_bytes(png(21_000, 21_000))
    (folder / "wide.png").write_bytes(png(40_000, 100))
    (folder / "small.png").write_bytes(png(100, 100))
    sparse(folder / "small.agnostic", 4 * 10**9)
    sparse(folder / "vast.json", 4 * 10**9)
    (folder / "deep.json").write_text("[" * 10**6)
    (folder / "many.json").write_text(
        '{"type": "Manifest", "items": [' + '{"type": "Canvas"},' * 30_000 + "{}]}"
    )
    causes = {
        "vast.png": "400 megapixels",
        "large.png": "400 megapixels",
        "wide.png": "32,000 pixels a side",
        "small.agnostic": "larger than 200 kB",
        "vast.json": "50 MB",
        "deep.json": "JSON",
        "many.json": "20,000",
    }
    assert_each_is_named(refusal("pages", "add", saved, folder, *folder.glob("*.json"), **CAPS), causes)


def test_queries(saved):
    queries = {
        "(" * 5000 + "dot" + ")" * 5000: "32",
        "NOT " * 4000 + "dot": "32",
        "dot OR " * 1000 + "dot": "200",
        f"contour({'U ' * 500})": "60",
        "dot " * 25_000: "20,000",
    }
    said = refusal("pages", "search", saved, *queries, **CAPS).splitlines()
    assert [limit in line for line, limit in zip(said, queries.values(), strict=True)] == [True] * 5, said


MODELS = {
    "at most 200 MB": lambda path: sparse(path, 4 * 10**9),
    "expands to more than 200 MB": lambda path: bomb(path, "model.json", 3000),
    "not a scoreseek model": lambda path: bomb(path, "model.json", 3000, claimed=1000),
    "more than 5,000 symbols": lambda path: path.write_bytes(
        Model("neural", tuple(f"s{n}-L1" for n in range(10**5)), {}, {}, {}).to_bytes()
    ),
}


@pytest.mark.parametrize("cause", MODELS)
def test_models(saved, tmp_path, cause):
    MODELS[cause](path := tmp_path / "scribe.model")
    assert cause in refusal("pages", "index", saved, "--model", path, **CAPS)
