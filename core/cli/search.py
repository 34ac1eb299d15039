"""`rackmatch search`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from core.cli import console


@click.command()
@click.argument("queries", nargs=-1, type=console.PATH)
@click.option("--box", metavar="L,T,R,B", help="The garment, in pixels of the upright photo.")
@click.option("--text", metavar="WORDS", help="Search by words, or refine a photo with them.")
@click.option("--outfit", is_flag=True, help="Search for every garment found, not only the first.")
@click.option("--method", default="match")
@click.option("--top", default=10, type=click.IntRange(min=1))
@console.pairs_option("--where", metavar="FIELD=VALUE", help="Search only these products.")
@console.settings_option
@console.catalogue_option
@console.json_option
def search(
    queries: tuple[Path, ...],
    box: str | None,
    text: str | None,
    outfit: bool,
    method: str,
    top: int,
    where: list[tuple[str, str]],
    settings: list[tuple[str, str]],
    folder: Path | None,
    as_json: bool,
) -> None:
    """Find the products in photos, folders of photos, or tables with a `photo` column."""
    from core.retrieval.results import Results
    from core.workflows import searching

    if not queries and not text:
        raise click.UsageError("Give a photo, a folder or a table to search with, or --text.")
    catalogue = console.open_catalogue(folder)
    filters = {name: [value for other, value in where if other == name] for name, _ in where}
    options: dict[str, Any] = {"method": method, "top": top, "where": filters, "text": text}
    options |= {"settings": dict(settings), "progress": console.progress}
    answers: Iterable[tuple[str | None, Results | str]]
    if queries:
        answers = searching.search_files(catalogue, queries, box, outfit=outfit, **options)
    else:
        answers = [(None, searching.search(catalogue, box=box, **options))]
    failed = False
    for name, results in answers:
        if isinstance(results, str):
            failed = True
            console.say(f"Error: {results}", aside=True)
        elif as_json:
            console.say_json({"photo": name, **results.as_json()})
        else:
            verdict = results.verdict if results else "No product passes the filters"
            found = results.garments[0] if results.garments and results.box else None
            console.say(
                f"{name or text}{f', {found.name} at {found.box}' if found else ''}. {verdict}."
            )
            for rank, hit in enumerate(results, 1):
                title = hit.details.name * (hit.details.name != hit.product)
                console.say(f"{rank:4}. {hit.score:.3f}  {hit.product}  {title}".rstrip())
    if failed:
        raise SystemExit(1)
