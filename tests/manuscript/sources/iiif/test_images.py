from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image

from scoreseek.errors import InputError
from scoreseek.manuscript.sources import load_page, page_sources
from scoreseek.manuscript.sources.iiif.service import image_addresses
from tests.manuscript.sources.iiif.library import canvas3, jpeg, manifest3, reply

PAGE = Image.linear_gradient("L").resize((1600, 2400))
CONTEXT2 = {"@context": "http://iiif.io/api/image/2/context.json"}
V3 = {"type": "ImageService3", "profile": "level1"}
STATIC3 = V3 | {"profile": "level0"}


def v2(level=1, **limits):
    return CONTEXT2 | {"profile": [f"http://iiif.io/api/image/2/level{level}.json", limits]}


def listing(*widths):
    return {"sizes": [{"width": width, "height": width * 3 // 2} for width in widths]}


def source_of(library, **body):
    canvas = canvas3(library.url("/canvas"), {"type": "Image"} | body)
    (source,) = page_sources(library.serve("/book.json", manifest3([canvas])))
    library.requests.clear()
    return source


@pytest.mark.parametrize(
    ("info", "size", "width"),
    [
        (v2(), "full", 1600),
        (V3, "max", 1600),
        (v2(maxWidth=9000), "full", 1600),
        (v2(maxWidth=800, maxHeight=5000), "800,", 800),
        (v2(maxWidth=900), "600,", 600),  # with no maxHeight, it limits the height too
        (v2(maxHeight=1200), "800,", 800),
        (v2(maxArea=240_000), "400,", 400),
        (V3 | {"maxWidth": 900}, "max", 600),  # in version 3, `max` keeps to the limits
        (v2(0) | listing(200, 800), "800,", 800),
        (STATIC3 | listing(800, 200), "800,1200", 800),
        (STATIC3 | listing(400, 800) | {"maxWidth": 600}, "400,600", 400),
        (STATIC3, "max", 1600),
        (STATIC3 | listing(100), "max", 1600),  # a thumbnail is no page
    ],
)
def test_a_service_is_asked_only_for_what_it_has(library, tmp_path, info, size, width):
    base = library.serve_image("/image", PAGE, {size: width}, info)
    source = source_of(library, id=library.serve("/small.jpg", b""), service=[{"id": base}])
    assert load_page(source, tmp_path).shape == (width * 3 // 2, width)
    own = ["/small.jpg"] if width * 3 // 2 <= 1000 else []
    assert library.requests == ["/image/info.json", f"/image/full/{size}/0/default.jpg", *own]


@pytest.mark.parametrize(
    ("service", "size"),
    [(v2(), "full"), (V3, "max"), (v2(maxWidth=900), "600,"), (v2(0) | listing(800), "800,")],
)
@pytest.mark.parametrize("info", [reply(status=404), b"<html>Welcome</html>"])
def test_without_an_info_json_the_manifest_describes_the_service(library, tmp_path, service, size, info):
    base = library.serve_image("/image", PAGE, {size: 200})
    library.serve("/image/info.json", info)
    source = source_of(library, width=1600, height=2400, service=service | {"@id": base})
    assert load_page(source, tmp_path).shape == (300, 200)


def test_a_server_that_refuses_the_whole_image_is_asked_for_a_listed_size(library, tmp_path):
    base = library.serve_image("/image", PAGE, {"800,": 800}, v2() | listing(400, 800))
    library.serve("/image/full/full/0/default.jpg", reply(status=403))
    assert load_page(source_of(library, service={"@id": base}), tmp_path).shape == (1200, 800)


@pytest.mark.parametrize(
    ("service", "address"),
    [
        (V3 | {"width": 8000, "height": 10_000}, "s/full/4000,/0/default.jpg"),
        (
            STATIC3 | {"width": 16_000, "height": 24_000} | listing(2000, 4000, 8000),
            "s/full/4000,6000/0/default.jpg",
        ),
        (
            {"@context": "http://library.stanford.edu/iiif/image-api/1.1/context.json"},
            "s/full/full/0/native.jpg",
        ),
    ],
)
def test_the_address_suits_very_large_scans_and_old_services(service, address):
    assert image_addresses("s/", service)[0] == address


def test_a_page_is_fetched_once_even_by_several_threads(library, tmp_path):
    source = source_of(library, id=library.serve("/page.jpg", jpeg(PAGE)))
    with ThreadPoolExecutor(4) as threads:
        images = list(threads.map(lambda _: load_page(source, tmp_path / "cache"), range(4)))
    assert library.requests == ["/page.jpg"]
    assert all(np.abs(image.astype(int) - np.array(PAGE)).max() < 3 for image in images)


@pytest.mark.parametrize("bad", [b"<html>Sign in</html>", reply(jpeg(PAGE)[:5000], Content_Length=None)])
def test_what_is_not_a_whole_image_is_not_kept(library, tmp_path, bad):
    source = source_of(library, id=library.serve("/page.jpg", bad, jpeg(PAGE)))
    with pytest.raises(InputError, match="image"):
        load_page(source, tmp_path)
    assert list(tmp_path.iterdir()) == []
    assert load_page(source, tmp_path).shape == (2400, 1600)


def test_a_damaged_copy_is_fetched_again(library, tmp_path):
    source = source_of(library, id=library.serve("/page.jpg", jpeg(PAGE)))
    load_page(source, tmp_path)
    (copy,) = tmp_path.iterdir()
    copy.write_bytes(copy.read_bytes()[:5000])
    assert load_page(source, tmp_path).shape == (2400, 1600)
    assert copy.read_bytes() == jpeg(PAGE)


def drop(request):
    request.connection.close()


@pytest.mark.parametrize(
    "answer",
    [reply(status=404), reply(status=500), reply(status=503), b"<html>Sign in</html>", drop],
    ids=["404", "500", "503", "html", "dropped"],
)
def test_the_images_own_address_stands_in_for_a_failing_service(library, clock, tmp_path, answer):
    library.serve("/image/info.json", answer)
    library.serve("/image/full/max/0/default.jpg", answer)
    own = library.serve("/page.jpg", jpeg(PAGE))
    source = source_of(library, id=own, service=V3 | {"id": library.url("/image")})
    assert load_page(source, tmp_path).shape == (2400, 1600)


@pytest.mark.parametrize(("own_width", "width"), [(1600, 1600), (100, 200)])
def test_a_thumbnail_gives_way_to_a_larger_image_at_the_own_address(library, tmp_path, own_width, width):
    base = library.serve_image("/image", PAGE, {"200,300": 200}, STATIC3 | listing(200))
    own = library.serve("/page.jpg", jpeg(PAGE.resize((own_width, own_width * 3 // 2))))
    assert load_page(source_of(library, id=own, service=STATIC3 | {"id": base}), tmp_path).shape[1] == width


def test_a_busy_service_does_not_leave_a_thumbnail_in_the_cache(library, clock, tmp_path):
    library.serve("/image/info.json", reply(status=503))
    own = library.serve("/small.jpg", jpeg(PAGE.resize((100, 150))))
    source = source_of(library, id=own, service=V3 | {"id": library.url("/image")})
    with pytest.raises(InputError, match="busy"):
        load_page(source, tmp_path)
    library.serve_image("/image", PAGE, {"max": 1600}, V3)
    assert load_page(source, tmp_path).shape == (2400, 1600)


def test_a_redirected_info_json_names_the_service_to_use(library, tmp_path):
    base = library.serve("/image/info.json", reply(status=302, Location="/public/info.json"))
    library.serve("/image/full/max/0/default.jpg", reply(status=401))
    library.serve_image("/public", PAGE, {"max": 1600}, V3 | {"id": library.url("/public")})
    assert load_page(source_of(library, service=V3 | {"id": base}), tmp_path).shape == (2400, 1600)


def test_without_a_redirect_the_id_of_an_info_json_is_not_followed(library, tmp_path):
    base = library.serve_image("/image", PAGE, {"max": 1600}, V3 | {"id": library.url("/behind-the-proxy")})
    load_page(source_of(library, service=V3 | {"id": base}), tmp_path)
    assert library.requests == ["/image/info.json", "/image/full/max/0/default.jpg"]
