"""What all commands share: options, progress bars, and printing."""

import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from core.catalogue.records import Skipped
    from core.catalogue.store import Catalogue

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _pairs(context: click.Context, option: click.Parameter, values: Sequence[str]) -> Any:
    if malformed := [value for value in values if "=" not in value]:
        raise click.BadParameter(f'"{malformed[0]}" is not {option.metavar}.')
    return [value.split("=", 1) for value in values]


def pairs_option(*names: str, metavar: str, help: str) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, callback=_pairs, help=help)


catalogue_option = click.option(
    "--catalogue", "folder", type=PATH, envvar="RACKMATCH_CATALOGUE", help="The catalogue's folder."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")


def settings_option(command: F) -> F:
    return pairs_option("--set", "settings", metavar="KEY=VALUE", help="A setting.")(command)


class _Bars:
    """A bar on a terminal; elsewhere, one line for each stage that takes a while."""

    def __init__(self) -> None:
        self.stage = ""
        self.bar: Any = None

    def __call__(self, stage: str, done: int, total: int) -> None:
        if not sys.stderr.isatty():
            if stage != self.stage:
                click.echo(f"{stage}...", err=True)
        elif stage != self.stage or self.bar is None:
            from tqdm import tqdm

            self.close()
            self.bar = tqdm(
                desc=stage, total=total, leave=False, bar_format=None if total else stage
            )
        else:
            self.bar.update(done - self.bar.n)
        self.stage = stage

    def close(self) -> None:
        if self.bar is not None:
            self.bar.close()
        self.bar = None


progress = _Bars()


def say(text: str, *, aside: bool = False) -> None:
    """Prints text that may come from a shop's files, so no terminal escape in it gets through."""
    progress.close()
    click.echo(CONTROL_CHARACTERS.sub(" ", text), err=aside)


def say_json(value: Mapping[str, Any]) -> None:
    say(json.dumps(value))


def say_table(rows: Sequence[Mapping[str, str]]) -> None:
    widths = {column: max(len(column), *(len(row[column]) for row in rows)) for column in rows[0]}
    for row in [{column: column for column in widths}, *rows]:
        say("  ".join(row[column].ljust(width) for column, width in widths.items()).rstrip())


def say_skipped(skipped: Sequence["Skipped"]) -> None:
    for item in skipped:
        say(f"Skipped {item.source}: {item.reason}", aside=True)


def open_catalogue(folder: Path | None) -> "Catalogue":
    from core.workflows import catalogues

    catalogue = catalogues.current(folder, progress)
    say(f"Catalogue: {catalogue.name}, in {catalogue.folder}", aside=True)
    return catalogue
