import json
from base64 import urlsafe_b64encode
from dataclasses import asdict
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from scoreseek.errors import Failure
from scoreseek.manuscript.sources import PageSource, page_sources
from scoreseek.manuscript.sources.iiif import manifest
from tests.manuscript.sources.iiif.library import canvas3, manifest3, reply

HOST = "https://library.invalid"
IMAGE = {"id": f"{HOST}/1.jpg", "type": "Image"}


def manifest2(resource, label="1r", **more):
    canvas = {
        "@id": f"{HOST}/c1",
        "label": label,
        "width": 30,
        "height": 40,
        "images": [{"resource": resource}],
    }
    return {"@type": "sc:Manifest", "label": "Book", "sequences": [{"canvases": [canvas]}]} | more


def one_page(body, **more):
    return manifest3([canvas3(f"{HOST}/c1", body, **more)])


@pytest.fixture
def listed(tmp_path):
    def pages(document):
        (tmp_path / "Missa é.json").write_text(json.dumps(document))
        return page_sources(tmp_path / "Missa é.json")

    return pages


def test_version_2_from_a_file(listed, tmp_path):
    service = {"@id": f"{HOST}/i", "profile": "http://iiif.io/api/image/2/level1.json"}
    resource = {"@id": f"{HOST}/small.jpg", "@type": "dctypes:Image", "service": service}
    document = manifest2(resource, attribution=["The Library", "A Fund"], license=f"{HOST}/licence")
    about = "1r", "Book", "The Library; A Fund", f"{HOST}/licence"
    more = {"manifest": str(tmp_path / "Missa é.json"), "fallback": f"{HOST}/small.jpg"}
    assert listed(document) == [
        PageSource("Missa é/1", f"{HOST}/i/full/full/0/default.jpg", 1, *about, f"{HOST}/c1", 30, 40, **more)
    ]


def test_version_3_by_address_takes_one_request(library):
    statement = {"label": {"en": ["Credit"]}, "value": {"en": ["The Library"]}}
    body = IMAGE | {"service": [{"id": f"{HOST}/i", "type": "ImageService3", "profile": "level1"}]}
    canvases = [canvas3(f"{HOST}/c{n}", body, 30, 40, f"{n}v") for n in (1, 2)]
    document = manifest3(canvases, requiredStatement=statement, rights=f"{HOST}/licence")
    pages = page_sources(address := library.serve("/iiif/ms%201.json?v=3", document))
    about = "2v", "Book", "The Library", f"{HOST}/licence"
    assert pages[1:] == [
        PageSource(
            "ms 1/2",
            f"{HOST}/i/full/max/0/default.jpg",
            2,
            *about,
            f"{HOST}/c2",
            30,
            40,
            address,
            IMAGE["id"],
        )
    ]
    assert len(library.requests) == 1


def content_state(address):
    canvas = {
        "id": f"{HOST}/c1#xywh=1,2,3,4",
        "type": "Canvas",
        "partOf": [{"id": address, "type": "Manifest"}],
    }
    return {"type": "Annotation", "motivation": ["contentState"], "target": canvas}


def encoded(state):
    return urlsafe_b64encode(quote(json.dumps(state)).encode()).decode().rstrip("=")


LINKS = {
    "parameter": lambda address: f"/viewer?manifest={quote(address)}",
    "universal viewer": lambda address: f"/uv.html#?manifest={address}&c=0&m=0&cv=3",
    "content state": lambda address: f"/viewer?iiif-content={encoded(content_state(address))}",
    "short content state": lambda address: f"/?iiif-content={encoded({'id': address, 'type': 'Manifest'})}",
    "plain content state": lambda address: f"/?iiif-content={quote(json.dumps(content_state(address)))}",
    "content state by address": lambda address: f"/?iiif-content={address.replace('book', 'state')}",
}


@pytest.mark.parametrize("link", LINKS)
def test_a_viewers_link_leads_to_its_manifest(library, link):
    address = library.serve("/book.json", one_page(IMAGE))
    library.serve("/state.json", content_state(address))
    assert page_sources(library.url(LINKS[link](address))) == page_sources(address)


def test_spaces_around_an_address_are_ignored(library):
    address = library.serve("/book.json", one_page(IMAGE))
    assert page_sources(f" \N{NO-BREAK SPACE}{address} \r\n") == page_sources(address)


def test_the_pages_of_a_manifest_have_its_origin_and_its_order(library):
    from scoreseek.manuscript.sources import reading_order

    canvases = [canvas3(f"{HOST}/{name}", IMAGE | {"id": f"{HOST}/{name}.jpg"}) for name in "zyxwvutsrqp"]
    pages = page_sources(address := library.serve("/book.json", manifest3(canvases)))
    assert sorted(set(pages), key=reading_order) == pages
    assert {page.origin for page in pages} == {address}


@pytest.mark.parametrize(
    ("label", "text"),
    [
        ({"@value": "1r"}, "1r"),
        ([{"@value": "Blatt 1", "@language": "de"}, {"@value": "Leaf 1", "@language": "en-GB"}], "Leaf 1"),
        (["1r", "flyleaf"], "1r; flyleaf"),
        ({"none": ["1r"]}, "1r"),
        ({"es": ["Hoja 1"], "fr": ["Feuillet 1"]}, "Hoja 1"),
        (12, "12"),
        ("<b>1</b> & 2", "<b>1</b> & 2"),
        (None, ""),
    ],
)
def test_every_form_of_label(listed, label, text):
    assert listed(manifest2(IMAGE, label))[0].label == text


def test_a_credit_in_html_becomes_text_with_its_links(listed):
    credit = f'<p>Photo &copy; <a href="{HOST}/terms">The Library</a><br/>2020</p>'
    assert (
        listed(manifest2(IMAGE, attribution=credit))[0].credit == f"Photo © The Library ({HOST}/terms) 2020"
    )


def test_a_canvas_adds_its_own_credit_and_rights(listed):
    canvas = canvas3("c", IMAGE, rights="Own terms", requiredStatement={"value": {"en": ["A lender"]}})
    (page,) = listed(manifest3([canvas], rights="Terms", provider=[{"label": {"en": ["The Library"]}}]))
    assert (page.credit, page.rights) == ("The Library; A lender", "Own terms")


def test_the_services_version_is_not_the_manifests(listed):
    old, new = {"@id": f"{HOST}/i", "@type": "ImageService2"}, {"id": f"{HOST}/i", "type": "ImageService3"}
    login = {"@id": f"{HOST}/login", "profile": "http://iiif.io/api/auth/1/login"}
    assert (
        listed(one_page(IMAGE | {"service": [login, old]}))[0].location == f"{HOST}/i/full/full/0/default.jpg"
    )
    assert listed(manifest2(IMAGE | {"service": new}))[0].location == f"{HOST}/i/full/max/0/default.jpg"


def test_a_choice_gives_its_default(listed):
    other = IMAGE | {"id": f"{HOST}/ultraviolet.jpg"}
    assert listed(one_page({"type": "Choice", "items": [IMAGE, other]}))[0].location == IMAGE["id"]
    assert (
        listed(manifest2({"@type": "oa:Choice", "item": [other], "default": IMAGE}))[0].location
        == IMAGE["id"]
    )


def test_an_image_on_part_of_a_canvas_keeps_its_place(listed):
    (page,) = listed(one_page(IMAGE, target=f"{HOST}/c1#xywh=10,20,300,400"))
    assert (page.canvas, page.canvas_width, page.canvas_height) == (f"{HOST}/c1#xywh=10,20,300,400", 300, 400)


def test_the_page_is_preferred_to_a_detail_laid_on_it(listed):
    document = one_page(IMAGE)
    detail = {"body": IMAGE | {"id": f"{HOST}/initial.jpg"}, "target": f"{HOST}/c1#xywh=1,2,3,4"}
    document["items"][0]["items"][0]["items"].insert(0, detail)
    assert listed(document)[0].location == IMAGE["id"]


def test_an_image_that_the_canvas_cuts_to_a_shape_has_no_known_place(listed):
    (page,) = listed(
        one_page(
            {
                "type": "SpecificResource",
                "source": IMAGE,
                "selector": {"type": "SvgSelector", "value": "<svg/>"},
            }
        )
    )
    assert (page.location, page.canvas_width) == (IMAGE["id"], 0)


def test_a_canvas_without_an_image_is_named_and_the_rest_keep_their_numbers(listed):
    sound = {"id": f"{HOST}/1.mp3", "type": "Sound"}
    lost, sung, page = listed(
        manifest3([canvas3("a", None, label="1r"), canvas3("b", sound), canvas3("c", IMAGE)])
    )
    assert (lost.cause, sung.cause) == ("canvas 1 (1r) has no image", "canvas 2 has no image")
    assert page.name == "Missa é/3"


@pytest.mark.parametrize("form", ["{path}", "file://{path}", " file:{path}", "private.png", "./private.png"])
def test_a_manifest_cannot_name_a_file(listed, tmp_path, form):
    Image.new("L", (8, 8)).save(tmp_path / "private.png")
    name = form.format(path=tmp_path / "private.png")
    for body in ({"id": name}, {"service": [{"id": name}]}, {"type": "Choice", "items": [{"id": name}]}):
        (failure,) = listed(one_page(body))
        assert failure.cause == "canvas 1 has no image with an http or https address"


def test_an_address_in_capitals_is_not_mistaken_for_a_file(listed):
    assert listed(one_page({"id": "HTTPS://library.invalid/A.jpg"}))[0].location == f"{HOST}/A.jpg"


@pytest.mark.parametrize(("kind", "key"), [("Collection", "items"), ("sc:Collection", "manifests")])
def test_a_collection_lists_its_manifests(listed, kind, key):
    members = [{"@id": f"{HOST}/{n}", "label": f"Book {n}"} for n in range(1, 13)]
    (failure,) = listed({"@type": kind, key: members})
    lines = failure.cause.splitlines()
    assert "collection" in lines[0]
    assert (lines[1], lines[-1]) == (f"Book 1: {HOST}/1", "and 2 more")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (b"<html>A viewer</html>", "not JSON"),
        (b"[" * 100_000, "not JSON"),
        ({"width": 1}, "not a IIIF manifest"),
        (manifest3([]), "no pages"),
        (manifest3([{}] * 20_001), "limit of 20,000 canvases"),
        (reply(status=404), "404 Not Found"),
        (reply(Content_Length=50_000_001), "limit of 50 MB"),
    ],
    ids=range(7),
)
def test_what_is_no_manifest_is_named(library, answer, cause):
    address = library.serve("/book", answer)
    (failure,) = page_sources(address)
    assert failure.source == address
    assert cause in failure.cause


@pytest.mark.parametrize("address", ["http://[127.0.0.1/book", "http://127.0.0.1:port/book"])
def test_a_mistyped_address_is_named(address):
    assert "not valid" in page_sources(address)[0].cause


def test_a_manifest_in_a_folder_is_named_and_other_json_is_passed_over(listed, tmp_path):
    listed(one_page(IMAGE))
    (tmp_path / "f1.json").write_text('{"type": "Page"}')
    Image.new("L", (8, 8)).save(tmp_path / "f1.png")
    page, failure = page_sources(tmp_path)
    assert (page.name, failure.source) == ("f1", str(tmp_path / "Missa é.json"))
    assert "add it by itself" in failure.cause


KEYS = ["id", "type", "label", "service", "profile", "width", "height", "items", "selector", "source"]
WORDS = [
    "Image",
    "Choice",
    "SpecificResource",
    "level0",
    "level1",
    f"{HOST}/i",
    "/i.png",
    "\ud800",
    "<![x</p>",
]
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(KEYS), inner, max_size=4),
    max_leaves=8,
)


@settings(max_examples=150, deadline=None, derandomize=True, database=None)
@given(VALUES, VALUES)
def test_any_json_gives_pages_on_the_web_or_failures(tmp_path_factory, one, other):
    path = tmp_path_factory.getbasetemp() / "odd.json"
    service = {"id": f"{HOST}/i", "width": one, "height": other, "sizes": one, "maxArea": other}
    canvases = [one, canvas3(other, one, target=other), canvas3("c", {"service": service}, one, label=other)]
    path.write_text(json.dumps(manifest3(canvases, attribution=one, provider=other, rights=other)))
    pages = [page for page in manifest.manifest_pages(str(path)) if not isinstance(page, Failure)]
    assert pages
    for page in pages:
        assert page.location.startswith(HOST)
        assert json.dumps(asdict(page), ensure_ascii=False).encode()


@pytest.mark.parametrize(
    ("name", "count", "label", "ending", "credit"),
    [
        (
            "v2-bologna-q15",
            703,
            "early bindings back",
            "5474/full/3845,/0/default.jpg",
            "Digital Image Archive",
        ),
        ("v2-stgallen-390", 220, "bindingA", "e001.jp2/full/3750,/0/default.jpg", "e-codices"),
        ("v3-0004-canvas-size", 1, "", "act1-thumbnail.png", ""),
        ("v3-0009-book-1", 5, "Blank page", "f18/full/max/0/default.jpg", ""),
        ("v3-0033-choice", 1, "", "dee-natural/full/max/0/default.jpg", ""),
        ("v3-bodleian", 1, "front", "53b4/full/full/0/default.jpg", "Oxford; Terms of use: CC-BY-NC 4.0"),
    ],
)
def test_libraries_own_manifests(real_data, name, count, label, ending, credit):
    pages = page_sources(real_data / "formats" / "iiif" / f"{name}.json")
    assert [page.name for page in pages] == [f"{name}/{n}" for n in range(1, count + 1)]
    assert pages[0].label == label
    assert pages[0].location.endswith(ending)
    assert credit in pages[0].credit
