"""What all commands share: options, progress bars, and printing."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from core.errors import RackmatchError
from core.filters import conditions, parse_groups, parse_pairs

if TYPE_CHECKING:
    from core.catalogue import Catalogue, Skipped
    from core.methods.results import Ranking
    from core.photos import Box, Photo

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
CONTROL_CHARACTERS = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def pairs_option(
    *names: str, metavar: str, help: str, parse: Callable[..., Any] = parse_groups
) -> Callable[[F], F]:
    """A repeatable NAME=VALUE. By default the command gets the values given for each name."""

    def parsed(context: click.Context, option: click.Parameter, texts: Sequence[str]) -> Any:
        try:
            return parse(texts, metavar)
        except RackmatchError as error:
            raise click.BadParameter(str(error)) from None

    return click.option(*names, multiple=True, metavar=metavar, callback=parsed, help=help)


def _remember(context: click.Context, option: click.Parameter, value: object) -> None:
    context.meta[str(option.name)] = value


_shared = partial(click.option, expose_value=False, callback=_remember)
catalogue_option = _shared(
    "--catalogue", type=PATH, envvar="RACKMATCH_CATALOGUE", help="The catalogue's folder."
)
_json_option = _shared("--json", is_flag=True, help="Print one JSON object a line.")
settings_option = pairs_option(
    "--set", "settings", metavar="KEY=VALUE", help="A setting.", parse=parse_pairs
)


def listing_options(command: F) -> F:
    """--where, --facet, --top and --offset."""
    where = pairs_option(
        "--where",
        metavar="CONDITION",
        help='Only these products: size=M, "price<50", "stock>0". All must hold on one variant.',
        parse=lambda texts, _: conditions(texts),
    )
    facets = click.option(
        "--facet", "facets", multiple=True, metavar="FIELD", help="Count this field's values."
    )
    top = click.option("--top", default=10, type=click.IntRange(min=1))
    offset = click.option("--offset", default=0, type=click.IntRange(min=0), help="Hits to skip.")
    return where(facets(top(offset(command))))


def common_options(command: F) -> F:
    """--catalogue and --json, which `folder` and `wants_json` read."""
    return catalogue_option(_json_option(command))


def folder() -> Path | None:
    return click.get_current_context().meta["catalogue"]


def wants_json() -> bool:
    return click.get_current_context().meta["json"]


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


def answer(data: Mapping[str, Any], *lines: str) -> None:
    """Prints the data under --json, and else the lines."""
    say(json.dumps(data) if wants_json() else "\n".join(lines))


def answer_table(data: Iterable[Mapping[str, Any]], rows: Sequence[Mapping[str, str]]) -> None:
    if wants_json():
        for each in data:
            answer(each)
    else:
        say_table(rows)


def say_table(rows: Sequence[Mapping[str, str]]) -> None:
    if not rows:
        say("Nothing to list.", aside=True)
        return
    widths = {column: max(len(column), *(len(row[column]) for row in rows)) for column in rows[0]}
    for row in [{column: column for column in widths}, *rows]:
        say("  ".join(row[column].ljust(width) for column, width in widths.items()).rstrip())


def hit_lines(hits: "Ranking") -> Iterator[str]:
    for rank, hit in hits.ranked():
        title = hit.details.name * (hit.details.name != hit.product)
        yield f"{rank:4}. {hit.score:.3f}  {hit.product}  {title}".rstrip()
    for name, counts in hits.facets.items():
        values = ", ".join(f"{value} ({count:,})" for value, count in counts.items())
        yield f"{name}: {values or 'none'}"


def read_queries(
    sources: Iterable[Path], box: str | None = None, *, boxed: bool = True
) -> Iterator[tuple[str, "Photo", "Box | None"]]:
    """Reports each bad photo, and fails the command once the others are answered."""
    from core.sources.query_tables import checked_queries

    failed = False
    for name, query in checked_queries(sources, box, boxed=boxed):
        if isinstance(query, str):
            failed = True
            say(f"Error: {query}", aside=True)
        else:
            yield name, *query
    if failed:
        raise SystemExit(1)


def say_skipped(skipped: Sequence["Skipped"]) -> None:
    for item in skipped:
        say(f"Skipped {item.source}: {item.reason}", aside=True)


def open_catalogue() -> "Catalogue":
    from core.workflows import catalogues

    catalogue = catalogues.current(folder(), progress)
    say(f"Catalogue: {catalogue.name}, in {catalogue.folder}", aside=True)
    return catalogue
