import time

import httpx
import pytest

from scoreseek.manuscript.sources.iiif import download
from tests.manuscript.sources.iiif.library import open_library


@pytest.fixture
def library():
    with open_library() as server:
        yield server


@pytest.fixture(autouse=True)
def only_loopback(monkeypatch):
    """The sample manifests name real hosts."""
    send = httpx.Client.send

    def checked(client, request, **options):
        assert request.url.host == "127.0.0.1"
        return send(client, request, **options)

    monkeypatch.setattr(httpx.Client, "send", checked)


class Clock:
    """Sleeping takes no time, and is written down."""

    def __init__(self):
        self.pauses, self.now = [], 0.0

    def sleep(self, seconds):
        self.now += seconds
        self.pauses += [seconds] if seconds else []

    def monotonic(self):
        return self.now

    def time(self):
        return time.time()


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(download, "time", clock := Clock())
    return clock
