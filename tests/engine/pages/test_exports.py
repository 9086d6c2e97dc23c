import base64
import csv
import io
import json
import re
from dataclasses import replace
from functools import cache
from html import unescape

import numpy as np
import pytest
import verovio
from PIL import Image

from scoreseek.engine.pages import exports
from scoreseek.engine.pages.exports import FORMATS
from scoreseek.engine.pages.scanning import scan_page
from scoreseek.engine.project import Project
from scoreseek.errors import InputError
from scoreseek.manuscript.correction import of_slots
from scoreseek.manuscript.reading import Slot
from scoreseek.manuscript.staff import Staff
from scoreseek.manuscript.synthesis import draw_page
from scoreseek.manuscript.transcription import read_transcription
from scoreseek.progress import Cancelled
from tests.manuscript.sources.iiif.library import canvas3, jpeg, manifest3, open_library, reply

BLANK = np.full((400, 600), 255, np.uint8)
FIRST = "clef.C-L3 note.longa-L2 note.minima-L3 custos-L4"
SECOND = "clef.C-L3 note.brevis-L4 note.minima-L5"
HOSTILE = '=1+1 <script>"é"</script>'


@pytest.fixture
def project(tmp_path):
    with Project(tmp_path / "test.scoreseek", create=True) as project:
        yield project


@pytest.fixture
def library():
    with open_library() as library:
        yield library


def write(project, page, *lines):
    """Symbol n lies between x = 100 + 20n and 110 + 20n. Bottom lines are at y = 100, 200 and so on."""
    staves = tuple(Staff(((100, 100 * n, 8), (380, 100 * n, 8))) for n in range(1, len(lines) + 1))
    scan = scan_page(replace(project.pages.task(page), staves=staves, find=False), project.models.load())
    for staff, line in zip(project.pages.store(page, scan, {}), lines, strict=True):
        slots = (Slot(24 + 20 * n, 34 + 20 * n, ((t, 1.0),), t) for n, t in enumerate(line.split()))
        project.staves.correct(staff, of_slots(slots))


def confirm_all(project, *pages):
    for page in pages:
        for staff in project.pages.staves(page):
            project.staves.confirm(staff.id)


def add_file(project, path, *lines):
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(BLANK).save(path)
    (page,) = project.pages.add([path]).new
    write(project, page, *lines)
    return page


def export(project, key, query):
    path = project.path.with_name(f"hits é{FORMATS[key].suffix}")
    exported = FORMATS[key].write(project.pages, path, project.search(query))
    return exported, path.read_text("utf-8-sig")


def rows(project, query):
    return list(csv.DictReader(io.StringIO(export(project, "csv", query)[1])))


def targets(project, query):
    return [
        item["target"].rpartition("/")[2] for item in json.loads(export(project, "iiif", query)[1])["items"]
    ]


def test_a_row_says_where_the_hit_is_and_whose_it_is(project, library):
    (page,) = project.pages.add([library.serve_book([BLANK], attribution="The Library", rights="CC BY")]).new
    write(project, page, FIRST, SECOND)
    assert rows(project, "note.longa") == [
        {"rank": "1", "probability": "1.0", "book": "Book", "folio": "1r", "page": "book/1", "staff": "1"}
        | {"symbols": "note.longa-L2", "notes": "", "image": library.url("/image/1/full/max/0/default.jpg")}
        | {
            "x0": "120",
            "y0": "82",
            "x1": "130",
            "y1": "102",
            "canvas": library.url("/canvas/1#xywh=120,82,10,20"),
        }
        | {"credit": "The Library", "rights": "CC BY", "query": "note.longa"}
        | {"tolerance": "0", "threshold": "0.5", "shelfmark": "", "occurrences": "1", "accepted": ""}
    ]


def test_only_the_symbols_that_make_the_hit_are_given(project, tmp_path):
    add_file(project, tmp_path / "f1.png", FIRST, SECOND)
    staff = project.pages.staves(1)[0]
    doubt = Slot(200, 210, (("dot-S1", 0.9), ("note.brevis-L1", 0.1)), "dot-S1")
    project.staves.correct(staff.id, of_slots([*staff.reading.slots, doubt]))
    assert [row["symbols"] for row in rows(project, "note.longa OR note.brevis")] == [
        "note.longa-L2",
        "note.brevis-L4",
    ]
    (row,) = rows(project, "NOT note.longa")
    assert [row[key] for key in ("symbols", "x0", "y0", "x1", "y1")] == ["", "100", "168", "380", "200"]


def test_notes_go_with_their_staff_or_page(project, tmp_path):
    page = add_file(project, tmp_path / "f1.png", FIRST, SECOND)
    project.notes.add(page, (120, 170, 140, 200), "On the second")
    project.notes.add(page, None, "On the page")
    project.notes.add(page)
    assert [row["notes"] for row in rows(project, "clef.C")] == ["On the page", "On the second\nOn the page"]
    report = export(project, "html", "clef.C")[1]
    assert re.findall("<blockquote>(.*?)<", report) == ["On the page", "On the second"]


def test_users_text_stays_text(project, library):
    (page,) = project.pages.add([library.serve_book([BLANK], HOSTILE, attribution="=A<B", rights="@a<b")]).new
    write(project, page, FIRST)
    project.pages.relabel(page, HOSTILE)
    project.notes.add(page, None, HOSTILE)
    (row,) = rows(project, "note.longa")
    assert {row["book"], row["folio"], row["notes"]} == {f"'{HOSTILE}"}
    assert (row["credit"], row["rights"]) == ("'=A<B", "'@a<b")
    report = export(project, "html", "note.longa")[1]
    assert not re.search("<script|A<B|a<b", report)
    assert unescape(report).count(HOSTILE) == 4  # the book twice, the folio and the note
    assert "=A<B<br>Rights: @a<b" in unescape(report)


def test_the_report_boxes_the_matched_symbols_in_images_of_its_own(project, tmp_path):
    add_file(project, tmp_path / "f1.png", FIRST, SECOND)
    report = export(project, "html", "rhythm(minima brevis)")[1]
    assert "1 hit among 2 staves" in report
    assert "f1, staff 1" in report
    assert "f1, staff 2" in report
    sources = re.findall(r'(?:src|href)="([^"]*)"', report)
    for source, columns in zip(sources, [(64, 74), (44, 54)], strict=True):
        pixels = np.array(
            Image.open(io.BytesIO(base64.b64decode(source.removeprefix("data:image/jpeg;base64,"))))
        )
        blue = np.flatnonzero((pixels[..., 2].astype(int) - pixels[..., 0] > 60).any(axis=0))
        assert blue[[0, -1]] * 80 / len(pixels) == pytest.approx(columns, abs=1.5)


def test_the_report_says_what_it_lacks(project, tmp_path, monkeypatch):
    monkeypatch.setattr(exports, "MAX_REPORTED", 1)
    add_file(project, tmp_path / "f1.png", FIRST, SECOND)
    (tmp_path / "f1.png").unlink()
    exported, report = export(project, "html", "clef.C")
    assert (exported.count, report.count("<article>")) == (1, 1)
    assert "first 1 of 2 hits" in exported.failures[0].cause
    assert "missing" in exported.failures[1].cause
    assert "The image could not be loaded" in report


def test_annotations_are_in_canvas_units(project, library):
    (page,) = project.pages.add([library.serve_book([BLANK], canvas_scale=3)]).new
    write(project, page, FIRST, SECOND)
    document = json.loads(export(project, "iiif", "note.longa")[1])
    (item,) = document["items"]
    assert (document["type"], item["type"], item["motivation"]) == ("AnnotationPage", "Annotation", "tagging")
    assert item["body"] == {"type": "TextualBody", "value": "note.longa (100%)", "format": "text/plain"}
    assert item["target"] == library.url("/canvas/1#xywh=360,246,30,60")
    assert targets(project, "rhythm(minima brevis)") == ["1#xywh=420,222,30,60", "1#xywh=360,498,30,60"]


@pytest.mark.parametrize(
    ("turns", "region"), [(1, "82,270,20,10"), (2, "470,298,10,20"), (3, "498,120,20,10")]
)
def test_annotations_undo_the_users_turning(project, library, turns, region):
    (page,) = project.pages.add([library.serve_book([BLANK])]).new
    project.staves.rotate(page, turns)
    write(project, page, FIRST)
    assert targets(project, "note.longa") == [f"1#xywh={region}"]


def test_annotations_follow_an_image_that_fills_part_of_its_canvas(project, library):
    body, id = {"id": library.serve("/1.jpg", jpeg(Image.fromarray(BLANK)))}, library.url("/canvas/1")
    manifest = manifest3([canvas3(id, body, target=f"{id}#xywh=500,700,300,200")])
    write(project, *project.pages.add([library.serve("/book.json", manifest)]).new, FIRST)
    assert targets(project, "note.longa") == ["1#xywh=560,741,5,10"]


def test_hits_without_a_canvas_are_named(project, library, tmp_path):
    add_file(project, tmp_path / "Photos" / "f1.png", FIRST, SECOND)
    with pytest.raises(InputError, match="no hit lies on a page from a IIIF manifest"):
        export(project, "iiif", "clef.C")
    write(project, *project.pages.add([library.serve_book([BLANK])]).new, FIRST)
    exported, _ = export(project, "iiif", "clef.C")
    assert exported.count == 1
    assert list(map(str, exported.failures)) == ["Photos: 2 hits left out, for want of a IIIF canvas"]


def test_a_hit_that_has_gone_since_the_search_is_named(project, tmp_path):
    page = add_file(project, tmp_path / "f1.png", FIRST, SECOND)
    results = project.search("clef.C")
    project.staves.delete(project.pages.staves(page)[0].id)
    exported = exports.hits_csv(project.pages, tmp_path / "hits.csv", results)
    assert (exported.count, [failure.source for failure in exported.failures]) == (1, ["hit 1"])


@pytest.mark.parametrize("key", ["csv", "html", "iiif"])
def test_cancelling_writes_nothing_and_a_bad_path_is_named(project, library, tmp_path, key):
    def cancel(*_):
        raise Cancelled

    write(project, *project.pages.add([library.serve_book([BLANK])]).new, FIRST)
    with pytest.raises(Cancelled):
        FORMATS[key].write(project.pages, tmp_path / "hits", project.search("clef.C"), progress=cancel)
    assert not (tmp_path / "hits").exists()
    with pytest.raises(InputError, match="cannot be written"):
        FORMATS[key].write(project.pages, tmp_path, project.search("clef.C"))


@pytest.mark.parametrize("lines", [[FIRST, SECOND], [f"{FIRST} {SECOND}"], [SECOND]])
def test_a_transcription_reads_back_to_the_same_staves(project, tmp_path, lines):
    confirm_all(project, add_file(project, tmp_path / "f1.png", *lines))
    assert exports.readings_agnostic(project.pages, tmp_path).files == (tmp_path / "f1.agnostic",)
    assert read_transcription(tmp_path / "f1.agnostic") == [tuple(line.split()) for line in lines]


def test_an_existing_transcription_is_replaced_only_on_request(project, tmp_path):
    confirm_all(project, add_file(project, tmp_path / "f1.png", FIRST))
    own = tmp_path / "f1.agnostic"
    own.write_text("dot-S1")
    exported = exports.readings_agnostic(project.pages, tmp_path)
    assert (exported.files, exported.kept, own.read_text()) == ((), (own,), "dot-S1")
    assert exported.failures[0].source == str(own)
    exports.readings_agnostic(project.pages, tmp_path, overwrite=True)
    assert own.read_text() == f"{FIRST}\n"
    assert exports.readings_agnostic(project.pages, tmp_path).kept == ()


def test_pages_of_one_name_each_get_a_file(project, tmp_path):
    write(project, add_file(project, tmp_path / "Alto" / "f1.png"), FIRST)
    tenor = add_file(project, tmp_path / "Tenor" / "f1.bmp", SECOND)
    confirm_all(project, *(page.id for page in project.pages.all()))
    exports.readings_agnostic(project.pages, out := tmp_path / "out")
    assert [(out / book / "f1.agnostic").read_text().strip() for book in ("Alto", "Tenor")] == [FIRST, SECOND]
    assert exports.readings_agnostic(project.pages, out, [tenor]).files == (out / "f1.agnostic",)


def test_pages_without_readings_give_no_files(project, library, tmp_path):
    add_file(project, tmp_path / "f1.png")
    with pytest.raises(InputError, match="nothing to export"):
        exports.readings_mei(project.pages, tmp_path)
    project.pages.enter([library.serve_book([BLANK])])
    (failure,) = exports.readings_mei(project.pages, tmp_path).failures
    assert str(failure) == "Book, 1r: the page has not been read yet"


@cache
def simulated(seed):
    notes = [f"note.minima-L{1 + (seed + 2 * n) % 5}" for n in range(20)]
    return draw_page([["clef.C-L3", *notes, "custos-L2"], ["clef.C-L3", *notes[::-1]]], seed)


def test_the_readings_of_a_file_of_several_pages_come_back_as_its_transcriptions(project, tmp_path):
    first, second = (Image.fromarray(simulated(seed)) for seed in (1, 2))
    first.save(tmp_path / "scan.tif", save_all=True, append_images=[second])
    pages = project.pages.add([tmp_path / "scan.tif"]).new
    read = [staff.reading.best for page in pages for staff in project.pages.staves(page)]
    confirm_all(project, *pages)
    exports.readings_agnostic(project.pages, tmp_path)
    with Project(tmp_path / "other.scoreseek", create=True) as other:
        other.pages.add([tmp_path / "scan.tif"])
        assert len(read) == 4
        assert [staff.truth for staff in other.pages.known_staves()] == read


def test_an_interrupted_iiif_import_resumes_and_goes_out_as_mei(project, library, tmp_path):
    address, second = library.serve_book([simulated(1), simulated(2)]), "/image/2/full/max/0/default.jpg"
    library.routes[second].insert(0, reply(b"cut short"))
    assert len(project.pages.add([address]).failures) == 1
    library.requests.clear()
    assert project.pages.add([address]).failures == ()
    assert library.requests == ["/book.json", "/image/2/info.json", second]
    files = exports.readings_mei(project.pages, tmp_path).files
    assert files == (tmp_path / "book" / "1.mei", tmp_path / "book" / "2.mei")
    toolkit = verovio.toolkit()
    assert toolkit.loadData(files[1].read_text("utf-8"))
    assert toolkit.renderToSVG(1).count('class="note"') == pytest.approx(40, abs=4)


@pytest.mark.parametrize("key", FORMATS)
def test_no_export_holds_a_path_of_the_computer(project, library, tmp_path, key):
    (private := tmp_path / "private").mkdir()
    add_file(project, private / "Alto" / "f 1.png", FIRST)
    body = {"id": library.serve("/1.jpg", jpeg(Image.fromarray(BLANK)))}
    manifest = manifest3([canvas3(library.url("/canvas/1"), body)])
    del manifest["label"]
    (private / "saved.json").write_text(json.dumps(manifest))
    write(project, *project.pages.add([private / "saved.json"]).new, FIRST)
    form = FORMATS[key]
    exported = form.write(project.pages, tmp_path / "out", *[project.search("clef.C")] * form.of_hits)
    text = "".join(file.read_text("latin-1") for file in exported.files)
    assert "private" not in text
    assert {"csv": ",f 1.png,", "mei": 'target="f%201.png"'}.get(key, "") in text
