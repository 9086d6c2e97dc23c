import gzip
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from email.utils import formatdate

import pytest

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.iiif import download
from scoreseek.manuscript.sources.iiif.download import fetch
from tests.manuscript.sources.iiif.library import reply


def silence(request):
    request.server.closing.wait()


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_redirects_are_followed(library, status):
    library.serve("/b", reply(status=status, Location=library.serve("/c", b"page")))
    assert fetch(library.serve("/a", reply(status=status, Location="/b")), 100) == b"page"


def test_a_circle_of_redirects_ends(library):
    with pytest.raises(InputError, match="redirects more than 10 times"):
        fetch(library.serve("/a", reply(status=302, Location="/a")), 100)
    assert len(library.requests) == 11


@pytest.mark.parametrize("form", ["file://{}", "FILE://127.0.0.1{}", "file:{}"])
def test_a_redirect_never_leads_to_a_file(library, tmp_path, form):
    (tmp_path / "private").write_text("private")
    with pytest.raises(InputError, match=r"not an http or https address|not valid"):
        fetch(library.serve("/a", reply(status=302, Location=form.format(tmp_path / "private"))), 100)


@pytest.mark.parametrize("status", [429, 503])
def test_a_busy_server_gets_the_pause_that_it_asks_for(library, clock, status):
    address = library.serve("/a", reply(status=status, Retry_After=3), b"page")
    assert fetch(address, 100) == b"page"
    assert clock.pauses == [3]


def test_the_pause_may_be_given_as_a_date(library, clock):
    busy = reply(status=429, Retry_After=formatdate(time.time() + 9, usegmt=True))
    assert fetch(library.serve("/a", busy, b"page"), 100) == b"page"
    assert 2 < clock.pauses[0] <= 9


@pytest.mark.parametrize("asked", [None, "soon", "-5", "nan", "0"])
def test_pauses_grow_and_end_when_the_server_names_none(library, clock, asked):
    with pytest.raises(InputError, match=r"busy \(429 Too Many Requests\): try again later"):
        fetch(library.serve("/a", reply(status=429, Retry_After=asked)), 100)
    assert clock.pauses == [0.25, 0.5, 1, 2, 4]


def test_a_long_rest_is_granted_without_waiting_for_it(library, clock):
    first, second = library.serve("/a", reply(status=429, Retry_After=600), b"a"), library.serve("/b", b"b")
    for address in (first, second):
        with pytest.raises(InputError, match="try again in 600 seconds"):
            fetch(address, 100)
    assert (library.requests, clock.pauses) == (["/a"], [])
    clock.now += 600
    assert [fetch(first, 100), fetch(second, 100)] == [b"a", b"b"]


@pytest.mark.parametrize("drop", [lambda request: None, reply(b"pa", Content_Length=4)])
def test_a_dropped_connection_is_tried_again(library, clock, drop):
    assert fetch(library.serve("/a", drop, b"page"), 100) == b"page"
    with pytest.raises(InputError, match="dropped the connection"):
        fetch(library.serve("/b", drop), 100)


def test_a_request_that_was_turned_away_goes_before_new_ones(library, clock, monkeypatch):
    later, outcomes = library.serve("/b", b"b"), []

    def sleep(seconds):
        if seconds:
            outcomes.append(threads.submit(fetch, later, 100))
            wait(outcomes, timeout=0.3)
        clock.now += seconds

    monkeypatch.setattr(clock, "sleep", sleep)
    with ThreadPoolExecutor(1) as threads:
        assert fetch(library.serve("/a", reply(status=429), b"a"), 100) == b"a"
    assert library.requests == ["/a", "/a", "/b"]


def test_a_refusal_is_named_and_not_tried_again(library):
    with pytest.raises(InputError, match="answers 403 Forbidden"):
        fetch(library.serve("/a", reply(status=403)), 100)
    assert library.requests == ["/a"]


def test_a_silent_server_is_given_up(library, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", 0.05)
    with pytest.raises(InputError, match=r"silent for 0\.05 seconds"):
        fetch(library.serve("/a", silence), 100)


def test_downloads_that_queue_for_a_silent_server_give_up_together(library, monkeypatch):
    monkeypatch.setattr(download, "TIMEOUT", 1)
    address, together = library.serve("/a", silence), threading.Barrier(8)
    download._client()
    with ThreadPoolExecutor(8) as threads:
        outcomes = [threads.submit(lambda: (together.wait(), fetch(address, 100))) for _ in range(8)]
    assert all(isinstance(outcome.exception(), InputError) for outcome in outcomes)
    assert len(library.requests) == download.CONNECTIONS


def test_a_download_that_trickles_is_given_up(library, clock):
    def slowly(request):
        clock.now += 121
        reply(b"page")(request)

    with pytest.raises(InputError, match="took over 120 seconds"):
        fetch(library.serve("/a", slowly), 100)


@pytest.mark.parametrize(
    "answer",
    [
        reply(Content_Length=10**12),
        reply(bytes(1001), Content_Length=None),
        reply(gzip.compress(bytes(100_000)), Content_Encoding="gzip"),
    ],
)
def test_a_download_over_the_limit_is_refused_whatever_it_announces(library, answer):
    assert len(fetch(library.serve("/a", bytes(1000)), 1000)) == 1000
    with pytest.raises(InputError, match="over the limit"):
        fetch(library.serve("/b", answer), 1000)
