"""Downloading, with time-outs, retries, a size cap, and a rule on where to connect."""

import re
import socket
import time
from collections.abc import Mapping
from contextlib import closing
from functools import partial
from typing import Any, BinaryIO, cast
from urllib.parse import unquote

import urllib3
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError, NewConnectionError
from urllib3.util.connection import create_connection

from core.errors import RackmatchError
from core.photos import photo
from core.sources.addresses import AddressRule

SILENCE_SECONDS = 15
TOTAL_SECONDS = 120
CHUNK_BYTES = 2**16
VALIDATORS = {"If-None-Match": "ETag", "If-Modified-Since": "Last-Modified"}
RETRY = urllib3.Retry(
    total=None,
    connect=2,
    read=2,
    status=4,
    redirect=5,
    other=0,
    status_forcelist=(408, 429, 500, 502, 503, 504),
    backoff_factor=0.5,
    retry_after_max=TOTAL_SECONDS,
    raise_on_status=False,
)


class _RefusedError(Exception):
    """Of no type that urllib3 would retry."""


class _RuledConnection(HTTPConnection):
    def __init__(self, *args: Any, allows: AddressRule, **options: Any) -> None:
        super().__init__(*args, **options)
        self.allows = allows

    def _new_conn(self) -> socket.socket:
        """Connects to the very address that passed, so a second DNS answer cannot change it.

        Every redirect comes through here too.
        """
        try:
            found = socket.getaddrinfo(self.host, self.port, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise NewConnectionError(self, f"{self.host} was not found") from None
        failure: Exception = _RefusedError()
        for address in filter(self.allows, (str(info[4][0]) for info in found)):
            try:
                return create_connection((address, self.port), self.timeout)
            except OSError as error:
                failure = NewConnectionError(self, error.strerror or str(error))
        raise failure

    def getresponse(self) -> urllib3.HTTPResponse:  # type: ignore[override]
        response = super().getresponse()
        if response.status != 200:
            response.close()  # urllib3 would read a redirect's body to its end, if it has one.
        return response


class _RuledSecureConnection(_RuledConnection, HTTPSConnection):
    pass


class _Pool(urllib3.HTTPConnectionPool):
    ConnectionCls = _RuledConnection


class _SecurePool(urllib3.HTTPSConnectionPool):
    ConnectionCls = _RuledSecureConnection


class Downloader(urllib3.PoolManager):
    """Any number of threads may share one. Leaving its `with` block closes its connections."""

    def __init__(self, allows: AddressRule, connections: int = 1) -> None:
        headers = {"User-Agent": "Rackmatch", "Accept": "image/*, */*;q=0.5"}
        super().__init__(headers=headers, maxsize=connections, timeout=SILENCE_SECONDS)
        pools: dict[str, Any] = {"http": _Pool, "https": _SecurePool}
        self.pool_classes_by_scheme = {
            scheme: cast(type, partial(pool, allows=allows)) for scheme, pool in pools.items()
        }

    def fetch(self, url: str, file: BinaryIO, version: str = "") -> str | None:
        """Returns the photo's version, or "". Given the one that it still has, it returns None."""
        name, _, value = version.partition(": ")
        return self._get(
            url, file, url, {name: value} if value else {}, photo.MAX_BYTES, TOTAL_SECONDS
        )

    def fetch_feed(self, url: str, file: BinaryIO, name: str, max_bytes: int, seconds: int) -> None:
        """Messages call it `name`. A user and password in the URL go to its own host alone."""
        login = re.match(r"\w+://([^/?#]*)@", url)
        headers = urllib3.make_headers(basic_auth=login and unquote(login[1]))
        self._get(url, file, name, {"Accept": "*/*", **headers}, max_bytes, seconds)

    def _get(
        self,
        url: str,
        file: BinaryIO,
        name: str,
        headers: Mapping[str, str],
        max_bytes: int,
        seconds: int,
    ) -> str | None:
        try:
            response = self.request(
                "GET",
                url,
                headers={**self.headers, **headers},
                retries=RETRY,
                preload_content=False,
            )
            if response.status == 304 and headers.keys() & VALIDATORS:
                return None
            if response.status != 200:
                raise _failure(name, f"the server answered {response.status}")
            with closing(response):
                _copy(response, file, name, max_bytes, seconds)
        except _RefusedError:
            raise RackmatchError(
                f"{name} leads to a private address, which an upload or a public feed may not "
                "reach. Upload the photo too, or import the table as a file: rackmatch import"
            ) from None
        except RackmatchError:
            raise
        except (HTTPError, ValueError) as error:
            cause = str(getattr(error, "reason", error)).replace(url, name)
            raise _failure(name, cause.rpartition("): ")[2]) from None
        given = ((ask, response.headers.get(header)) for ask, header in VALIDATORS.items())
        return next((f"{ask}: {value}" for ask, value in given if value), "")


def _copy(
    response: urllib3.BaseHTTPResponse, file: BinaryIO, name: str, max_bytes: int, seconds: int
) -> None:
    deadline, size = time.monotonic() + seconds, response.length_remaining or 0
    while size <= max_bytes and (chunk := response.read1(CHUNK_BYTES)):
        file.write(chunk)
        size = file.tell()
        if time.monotonic() > deadline:
            raise _failure(name, f"it took over {seconds} seconds")
    if size > max_bytes:
        raise _failure(name, f"it is over {max_bytes // 10**6} MB")


def _failure(url: str, cause: str) -> RackmatchError:
    return RackmatchError(f"{url} was not downloaded: {cause}. Check it, and import again.")
