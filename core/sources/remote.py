"""A feed at a URL."""

import hashlib
import sys
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

from core.catalogue import places
from core.errors import RackmatchError
from core.sources import addresses, archives, limits, xml_feeds
from core.sources.addresses import AddressRule

FEED_SECONDS = 900


@dataclass(frozen=True)
class RemoteFeed:
    """Its URL may hold a secret, so neither messages nor the catalogue get all of it."""

    url: str

    def __post_init__(self) -> None:
        try:
            urlsplit(self.url)
        except ValueError as error:
            raise RackmatchError(f"The feed's URL cannot be read: {error}.") from None

    @property
    def name(self) -> str:
        return (urlsplit(self.url).hostname or "feed").removeprefix("www.")

    @property
    def identity(self) -> str:
        return f"{self.name} {hashlib.sha256(self.url.encode()).hexdigest()[:16]}"

    @property
    def base(self) -> str:
        """What the feed's relative addresses start from."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def fetch(self, folder: Path) -> tuple[Path, AddressRule]:
        """The file, and where its photos may be: a feed on the internet reaches no private host."""
        from core.sources.downloads import Downloader

        reached = []

        def noted(address: str) -> bool:
            reached.append(address)
            return addresses.is_public(address) or not addresses.is_public(reached[0])

        stem = places.file_name(PurePosixPath(unquote(urlsplit(self.url).path)).stem or "feed")
        with Downloader(noted) as downloader, (folder / stem).open("wb") as file:
            downloader.fetch_feed(self.url, file, self.base, limits.TABLE_BYTES, FEED_SECONDS)
        path = (folder / stem).rename(folder / f"{stem}{self._suffix(folder / stem)}")
        return path, addresses.is_public if addresses.is_public(reached[0]) else addresses.anywhere

    def _suffix(self, path: Path) -> str:
        """By the content, as a feed's address seldom says."""
        with path.open("rb") as file:
            start = file.read(1024)
        if start.startswith(b"PK\x03\x04"):
            with archives.opened(path, sys.maxsize) as archive:
                return ".xlsx" if "xl/workbook.xml" in archive.namelist() else ".zip"
        if xml_feeds.is_feed(path):
            return ".xml"
        if addresses.is_web_page(start):
            raise RackmatchError(
                f"{self.base} is a web page, such as a share or sign-in page, and not a feed. "
                "Use the address that downloads the file itself."
            )
        return ".csv"
