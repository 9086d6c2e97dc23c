"""Fetching from other people's servers: politely, and within limits of size and time.

A download cannot be cancelled, so no wait is long. If a server asks for a longer pause, its pages fail
without a request, and stay in the project to be fetched later.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from email.utils import mktime_tz, parsedate_tz
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from scoreseek.errors import InputError
from scoreseek.manuscript.sources.names import is_address

if TYPE_CHECKING:
    from httpx import Client, Request, Response

# Seconds
TIMEOUT = 20.0  # of silence; an image server may need most of it to scale a large scan
MAX_DURATION = 120.0  # of one transfer
MAX_PAUSES = 10.0  # of pauses, in all, for one address
FIRST_PAUSE = 0.25
MAX_RETRY_AFTER = 3600.0

MAX_REDIRECTS = 10
CONNECTIONS = 2  # to one server

_BUSY = (429, 502, 503, 504)


class Refused(InputError):
    """The server has answered, and asking again would change nothing."""


class _Temporary(Exception):
    """An error that may be over in a moment, so the request is repeated."""


@dataclass
class _Server:
    connections: threading.Semaphore = field(default_factory=lambda: threading.Semaphore(CONNECTIONS))
    retrying: threading.Lock = field(default_factory=threading.Lock)
    # Moments by `time.monotonic`
    retry_after: float = -math.inf
    served: float = -math.inf
    failed: float = -math.inf

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Take one of the connections. If a request failed while this one queued, this one fails at once."""
        queued = time.monotonic()
        with self.connections:
            if self.served < queued < self.failed:
                raise InputError("the server is in trouble: try again later")
            try:
                yield
            except Refused:
                raise
            except Exception:
                self.failed = time.monotonic()
                raise
            self.served = time.monotonic()


_servers: dict[bytes, _Server] = {}


class Answer(NamedTuple):
    body: bytes
    redirected: bool


def fetch(address: str, max_bytes: int) -> bytes:
    return ask(address, max_bytes).body


def ask(address: str, max_bytes: int) -> Answer:
    import httpx

    try:
        request = _client().build_request("GET", address, timeout=TIMEOUT)
        server = _servers.setdefault(request.url.netloc, _Server())
        with server.turn():
            return _with_retries(request, server, max_bytes)
    except httpx.TimeoutException:
        raise InputError(f"the server was silent for {TIMEOUT:g} seconds: try again later") from None
    except (httpx.InvalidURL, UnicodeError) as error:
        raise Refused(f"the address is not valid ({error})") from None
    except httpx.HTTPError as error:
        raise InputError(f"the download failed ({error})") from None


@cache
def _client() -> "Client":
    import httpx

    return httpx.Client(headers={"User-Agent": "scoreseek"})


def _with_retries(request: "Request", server: _Server, max_bytes: int) -> Answer:
    """New requests wait while one is being retried, or a rate limit could refuse it every time."""
    import httpx

    time_left, pause, cause = MAX_PAUSES, 0.0, ""
    with server.retrying:
        pass
    with ExitStack() as held:
        while True:
            rest = server.retry_after - time.monotonic()
            if rest > time_left:
                raise InputError(f"the server asks for a rest: try again in {math.ceil(rest)} seconds")
            if pause > time_left:
                raise InputError(f"{cause}: try again later")
            time.sleep(max(rest, pause))
            time_left -= max(rest, pause)
            try:
                return _follow(request, server, max_bytes)
            except _Temporary as error:
                cause = str(error)
            except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
                cause = "the server dropped the connection"
            if not pause:
                held.enter_context(server.retrying)
            pause = 2 * pause or FIRST_PAUSE


def _follow(request: "Request", server: _Server, max_bytes: int) -> Answer:
    """Redirects are followed here, since the library would read their bodies without a limit."""
    deadline = time.monotonic() + MAX_DURATION
    for redirects in range(MAX_REDIRECTS + 1):
        if not is_address(str(request.url)):
            raise Refused("the server points to something that is not an http or https address")
        with closing(_client().send(request, stream=True)) as response:
            if response.next_request is None:
                _check_status(response, server)
                return Answer(_body(response, max_bytes, deadline), redirects > 0)
            request = response.next_request
    raise Refused(f"the server redirects more than {MAX_REDIRECTS} times")


def _check_status(response: "Response", server: _Server) -> None:
    status = f"{response.status_code} {response.reason_phrase}".strip()
    if response.status_code in _BUSY:
        rest = min(_seconds(response.headers.get("Retry-After", "")), MAX_RETRY_AFTER)
        server.retry_after = max(server.retry_after, time.monotonic() + rest)
        raise _Temporary(f"the server is busy ({status})")
    if not response.is_success:
        raise Refused(f"the server answers {status}")


def _seconds(retry_after: str) -> float:
    """The header holds a number of seconds or a date."""
    try:
        date = parsedate_tz(retry_after)
        return mktime_tz(date) - time.time() if date else max(0.0, float(retry_after))
    except (ValueError, OverflowError):
        return 0.0


def _body(response: "Response", max_bytes: int, deadline: float) -> bytes:
    too_large = Refused(f"the download is over the limit of {max_bytes / 10**6:g} MB")
    announced = response.headers.get("Content-Length", "")
    if announced.isdecimal() and int(announced) > max_bytes:
        raise too_large
    body = bytearray()
    for chunk in response.iter_bytes():
        body += chunk
        if len(body) > max_bytes:
            raise too_large
        if time.monotonic() > deadline:
            raise InputError(f"the download took over {MAX_DURATION:g} seconds: try again later")
    return bytes(body)
