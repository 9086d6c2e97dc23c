"""Canvases that show a part of an image, such as one side of a photographed opening."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from scoreseek.engine.pages import exports
from scoreseek.engine.project import Project
from scoreseek.manuscript.sources import load_page, page_sources
from tests.manuscript.sources.iiif.library import canvas3, jpeg, manifest3

CASES = Path(__file__).parents[3] / "cases/pages"
LEVEL2 = {"@context": "http://iiif.io/api/image/2/context.json", "profile": "level2"}
LEFT, RIGHT = (np.add.outer(np.arange(765) // 10, np.arange(1440) // step).astype("u1") for step in (9, 90))
OPENING = Image.fromarray(np.hstack([LEFT, RIGHT]))
HALVES = "0,0,1440,765", "1440,0,1440,765"


def opening_manifest(library, key="full"):
    text = (CASES / "cropped-opening.json").read_text().replace("BASE", library.url(""))
    return library.serve("/opening.json", text.replace('"full":', f'"{key}":').encode())


def serve_halves(library, left, right):
    whole = Image.fromarray(np.hstack([left, right]))
    library.serve_image("/iiif/opening2", whole, {"full": 2880}, LEVEL2)
    for region, half in zip(HALVES, (left, right), strict=True):
        library.serve(f"/iiif/opening2/{region}/full/0/default.jpg", jpeg(Image.fromarray(half)))


def assert_shows(image, expected):
    assert image.shape == expected.shape
    assert np.abs(image.astype(int) - expected).mean() < 1


@pytest.mark.parametrize("key", ["full", "default"])
def test_each_canvas_is_its_own_region(library, tmp_path, key):
    serve_halves(library, LEFT, RIGHT)
    sources = page_sources(opening_manifest(library, key))
    assert len(sources) == 2
    for source, half in zip(sources, (LEFT, RIGHT), strict=True):
        assert_shows(load_page(source, tmp_path), half)
    assert "/iiif/opening2/full/full/0/default.jpg" not in library.requests


@pytest.mark.parametrize("profile", ["level0", "level2"])
def test_a_region_is_cut_here_if_the_server_has_only_a_reduced_whole(library, tmp_path, profile):
    library.serve_image("/iiif/opening2", OPENING, {"full": 1920}, LEVEL2 | {"profile": profile})
    right = page_sources(opening_manifest(library))[1]
    for _ in ("downloaded", "from the cache"):
        assert_shows(load_page(right, tmp_path), np.array(Image.fromarray(RIGHT).resize((960, 510))))


@pytest.mark.parametrize(
    ("selector", "fragment", "expected"),
    [
        ({"type": "ImageApiSelector", "region": "pct:50,0,50,100"}, "", RIGHT),
        ({"type": "FragmentSelector", "value": f"xywh={HALVES[1]}"}, "", RIGHT),
        (None, f"#xywh={HALVES[1]}", RIGHT),
        ({"type": "ImageApiSelector", "region": HALVES[0], "rotation": "90"}, "", np.rot90(LEFT, -1)),
        ({"type": "ImageApiSelector", "region": HALVES[0], "rotation": "!180"}, "", LEFT[::-1]),
    ],
    ids=["percent", "fragment selector", "fragment", "turned", "mirrored"],
)
def test_a_plain_image_is_cut_and_turned_as_the_canvas_says(library, tmp_path, selector, fragment, expected):
    body = {"type": "Image", "id": library.serve("/opening.jpg", jpeg(OPENING)) + fragment}
    if selector:
        body = {"type": "SpecificResource", "source": body, "selector": selector}
    (source,) = page_sources(library.serve("/book.json", manifest3([canvas3("c", body)])))
    assert_shows(load_page(source, tmp_path), expected)


def test_a_region_may_stand_only_in_the_images_address(library, tmp_path):
    serve_halves(library, LEFT, RIGHT)
    base = library.url("/iiif/opening2")
    body = {
        "type": "Image",
        "id": f"{base}/{HALVES[1]}/400,/0/default.jpg",
        "service": LEVEL2 | {"@id": base},
    }
    (source,) = page_sources(library.serve("/book.json", manifest3([canvas3("c", body)])))
    assert_shows(load_page(source, tmp_path), RIGHT)


def test_annotations_are_in_the_units_of_the_regions_canvas(library, tmp_path):
    music = load_page(page_sources(CASES / "phone-photos/IMG_0001.JPG")[0], tmp_path)[..., 1]
    paper = np.full((765, 1440), np.median(music), np.uint8)
    right = paper.copy()
    right[: len(music)] = music
    serve_halves(library, paper, right)
    with Project(tmp_path / "a.scoreseek", create=True) as project:
        project.pages.add([opening_manifest(library)])
        exports.hits_iiif(project.pages, tmp_path / "hits.json", project.search("clef.*"), threshold=0.5)
    targets = [item["target"] for item in json.loads((tmp_path / "hits.json").read_text())["items"]]
    assert targets
    for canvas, _, box in (target.partition("#xywh=") for target in targets):
        assert canvas == library.url("/cropped-opening.json/c1")
        x, y, width, height = map(int, box.split(","))
        assert x + width < 400  # a clef opens its staff
        assert right[y : y + height, x : x + width].min() < 100
