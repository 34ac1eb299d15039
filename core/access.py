"""Who may change things. Anyone may search and explore."""

import hmac
import ipaddress
import os
import threading
import time
from collections import deque
from collections.abc import Mapping
from urllib.parse import urlsplit

from core import cache
from core.catalogue import Catalogue, Listing
from core.errors import RackmatchError
from core.methods.method import Method
from core.searching.engine import Engine

PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-forwarded-host", "x-real-ip", "via")
WRONG_PASSWORDS_PER_MINUTE = 10
MIN_TOKEN_LENGTH = 16

_failures: deque[float] = deque(maxlen=WRONG_PASSWORDS_PER_MINUTE)
_lock = threading.Lock()


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ipaddress.ip_address(host or "").is_loopback
    except ValueError:
        return False


def is_local(listening_on: str | None, headers: Mapping[str, str]) -> bool:
    """Whether the request can only have come from the person at this computer.

    A loopback server is still public behind a proxy or tunnel, or under a name that a web page has
    pointed at it; the headers give those away.
    """
    headers = {name.lower(): value for name, value in headers.items()}
    try:
        hosts = [urlsplit(f"//{headers.get('host', 'localhost')}").hostname]
        hosts.append(urlsplit(headers.get("origin", "//localhost")).hostname)
    except ValueError:
        return False
    is_direct = headers.keys().isdisjoint(PROXY_HEADERS)
    return is_direct and all(map(is_loopback, [listening_on, *hosts]))


def has_password() -> bool:
    return bool(os.environ.get("RACKMATCH_PASSWORD"))


def check_password(attempt: str) -> None:
    """Raises unless it is the password. The limit on guesses holds across all visitors."""
    with _lock:
        if len(_failures) == _failures.maxlen and time.monotonic() - _failures[0] < 60:
            raise RackmatchError("Too many wrong passwords. Wait a minute.")
        password = os.environ.get("RACKMATCH_PASSWORD", "")
        if not password or not hmac.compare_digest(attempt.encode(), password.encode()):
            _failures.append(time.monotonic())
            raise RackmatchError("Wrong password.")


def token() -> str:
    """What the HTTP service asks for changes. With none, it allows none.

    Guesses are not limited, as that would let anyone lock the owner's programs out.
    """
    secret = os.environ.get("RACKMATCH_TOKEN", "").strip()
    if secret and not (len(secret) >= MIN_TOKEN_LENGTH and secret.isascii()):
        raise RackmatchError(
            f"RACKMATCH_TOKEN needs {MIN_TOKEN_LENGTH} or more ASCII characters. "
            "Make one with: openssl rand -hex 16"
        )
    return secret


def is_token(attempt: str) -> bool:
    return bool(secret := token()) and hmac.compare_digest(attempt.encode(), secret.encode())


def names_a_server_path(message: str, catalogue: Catalogue) -> bool:
    """Such a message is about the server's own files, and is not for a visitor."""
    folders = [catalogue.folder, cache.folder(), os.environ.get("RACKMATCH_WEIGHTS")]
    return any(str(folder) in message for folder in filter(None, folders))


def may_run(
    method: Method, catalogue: Catalogue, products: Listing | None = None, *, owner: bool
) -> bool:
    """Anyone may use a method that is fitted already, and only an owner may have one fitted."""
    return owner or not Engine.of(catalogue).cost(method, products).seconds


def visible_query_sets(catalogue: Catalogue, *, owner: bool) -> list[str]:
    """Query sets hold photos of people, so visitors see only the one generated with the demo."""
    public = catalogue.setting("public_query_sets", [])
    return [name for name in catalogue.query_sets() if owner or name in public]
