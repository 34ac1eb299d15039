"""Where catalogues live, and which one is meant when none is named."""

import json
import os
import re
from pathlib import Path

import platformdirs
from filelock import FileLock

from core.catalogue.store import Catalogue
from core.files import write_whole


def home() -> Path:
    named = os.environ.get("RACKMATCH_HOME")
    return Path(named).expanduser().resolve() if named else platformdirs.user_data_path("rackmatch")


def demo_folder() -> Path:
    return home() / "demo"


def folder_for(name: str) -> Path:
    """The folder for a catalogue of this name. No name can lead out of the home folder."""
    return home() / "catalogues" / file_name(name)


def file_name(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:60] or "catalogue"


def configured() -> Path | None:
    named = os.environ.get("RACKMATCH_CATALOGUE")
    return Path(named).expanduser().resolve() if named else None


def imported() -> list[Path]:
    """The catalogues that were imported into and still exist, the latest first."""
    record = home() / "imported.json"
    folders = map(Path, json.loads(record.read_bytes())) if record.exists() else ()
    return [folder for folder in folders if Catalogue.exists(folder)]


def remember(catalogue: Catalogue) -> None:
    """Makes it the default catalogue. The demo is only ever the last resort."""
    if catalogue.folder == demo_folder().resolve():
        return
    with FileLock(home() / "imported.lock"):
        folders = dict.fromkeys([catalogue.folder, *imported()])
        write_whole(
            home() / "imported.json", json.dumps([str(folder) for folder in folders]).encode()
        )
