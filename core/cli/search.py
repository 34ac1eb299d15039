"""`rackmatch search`."""

from pathlib import Path

import click

from core.cli import console


@click.command()
@click.argument("queries", nargs=-1, required=True, type=console.PATH)
@click.option("--box", metavar="L,T,R,B", help="The garment, in pixels of the upright photo.")
@click.option("--method", default="match")
@click.option("--top", default=10, type=click.IntRange(min=1))
@console.pairs_option("--where", metavar="FIELD=VALUE", help="Search only these products.")
@console.settings_option
@console.catalogue_option
@console.json_option
def search(
    queries: tuple[Path, ...],
    box: str | None,
    method: str,
    top: int,
    where: list[tuple[str, str]],
    settings: list[tuple[str, str]],
    folder: Path | None,
    as_json: bool,
) -> None:
    """Find the products in photos, folders of photos, or tables with a `photo` column."""
    from core.workflows.searching import search_files

    catalogue = console.open_catalogue(folder)
    filters = {name: [value for other, value in where if other == name] for name, _ in where}
    options = {"method": method, "top": top, "where": filters, "settings": dict(settings)}
    failed = False
    for name, results in search_files(catalogue, queries, box, console.progress, **options):
        if isinstance(results, str):
            failed = True
            console.say(f"Error: {results}", aside=True)
        elif as_json:
            console.say_json({"photo": name, **results.as_json()})
        else:
            console.say(name if results else f"{name}: no product passes the filters.")
            for rank, hit in enumerate(results, 1):
                title = hit.details.name * (hit.details.name != hit.product)
                console.say(f"{rank:4}. {hit.score:.3f}  {hit.product}  {title}".rstrip())
    if failed:
        raise SystemExit(1)
