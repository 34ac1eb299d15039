"""`rackmatch train`, `label` and `similar`."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import click

from core.cli import console
from core.files import write_whole
from core.spreadsheets import to_csv

TRAINABLE = "heads, dfcnn, cnn or autoencoder"


def _new_file(context: click.Context, option: click.Parameter, table: Path | None) -> Path | None:
    if table and table.exists():
        raise click.BadParameter(f'"{table}" exists. Name another file.')
    return table


csv_option = click.option(
    "--csv", "table", type=console.PATH, callback=_new_file, help="Also write a new CSV file."
)
fields_option = click.option(
    "--field",
    "fields",
    multiple=True,
    help="A field to learn, or several joined by +. By default, all that look like categories.",
)


@click.command()
@fields_option
@click.option("--model", default="heads", help=f"{TRAINABLE}.")
@click.option("--split", default="80:20", help="The shares for training and for testing.")
@click.option("--epochs", type=int, help="By default, the model's own number.")
@click.option("--minutes", type=float, help="Fit the schedule into this time, if it is shorter.")
@click.option("--side", type=int, help="Resize photos to this many pixels a side.")
@click.option("--remove-background", is_flag=True, default=None, help="Whiten a plain backdrop.")
@click.option("--grey", is_flag=True, default=None, help="Drop the colours.")
@click.option("--normalisation", help="standard, unit or none.")
@click.option("--restart", is_flag=True, help="Drop an unfinished run, and do not resume it.")
@click.option("--full-rank", is_flag=True, help="Train DFCNN's kernels whole, as suits a GPU.")
@console.common_options
def train(fields: tuple[str, ...], **settings: Any) -> None:
    """Learn the catalogue's labels, and score the model. A stopped run is resumed."""
    from core.workflows import labelling

    catalogue = console.open_catalogue()
    report = labelling.train(catalogue, fields, progress=console.progress, **settings)
    scores = report.scores
    for note in [report.summary, *(note for each in scores for note in each.notes())]:
        console.say(note, aside=True)
    console.answer_table((each.as_json() for each in scores), [each.row() for each in scores])


@click.command()
@click.argument("photos", nargs=-1, type=console.PATH)
@click.option("--model", help=f"{TRAINABLE}; or pretrained, for tags.")
@click.option("--words", multiple=True, metavar="[FIELD=]A,B,...", help="Tag with these words.")
@click.option("--review", is_flag=True, help="List the catalogue's doubtful and missing labels.")
@click.option(
    "--fill",
    type=click.FloatRange(0, 1),
    metavar="P",
    help="Save predictions of probability P or more, only where a label is empty.",
)
@click.option("--correct", nargs=3, metavar="PRODUCT FIELD VALUE", help="Save a label of your own.")
@csv_option
@console.common_options
def label(
    photos: tuple[Path, ...],
    model: str | None,
    words: tuple[str, ...],
    review: bool,
    fill: float | None,
    correct: tuple[str, str, str] | None,
    table: Path | None,
) -> None:
    """Label photos, folders of photos or tables of them; or go over the catalogue's own labels."""
    from core.labelling import review as reviewed
    from core.labelling import tags
    from core.workflows import labelling, reviewing

    _one_job(
        {"PHOTOS": photos, "--review": review, "--fill": fill is not None, "--correct": correct}
    )
    catalogue = console.open_catalogue()
    lists = tags.parse(words) if words else None
    if correct:
        product, field, value = correct
        reviewed.decide(catalogue, field, {product: value})
        _report([{"product": product, "field": field, "value": value}], table)
    elif not photos:
        labeller = labelling.labeller_for(catalogue, model, lists)
        found = reviewing.suggest(catalogue, labeller, progress=console.progress)
        if fill is not None:
            found = [each for each in found if not each.current and each.probability >= fill]
            console.say(f"Empty labels filled: {reviewed.fill(catalogue, found):,}.", aside=True)
        _report([each.as_json() for each in found], table)
    else:
        options: dict[str, Any] = {"model": model, "words": lists, "progress": console.progress}
        with _written(table) as rows:
            for name, photo, _ in console.read_queries(photos, boxed=False):
                labels = labelling.label(catalogue, photo, **options)
                rows.append({"photo": name} | labels.as_row())
                lines = (f"  {f}: {x.value} ({x.probability:.0%})" for f, x in labels.items())
                console.answer({"photo": name, **labels.as_json()}, name, *lines)


@click.command()
@click.argument("photos", nargs=-1, type=console.PATH)
@click.option("--product", "products", multiple=True, help="A product's id, in place of a photo.")
@click.option(
    "--model", "models", multiple=True, help=f"pretrained, {TRAINABLE}. Repeat it to compare."
)
@console.listing_options
@click.option("--duplicates", is_flag=True, help="List the catalogue's near-duplicate listings.")
@csv_option
@console.common_options
def similar(
    photos: tuple[Path, ...],
    products: tuple[str, ...],
    models: tuple[str, ...],
    duplicates: bool,
    table: Path | None,
    **options: Any,
) -> None:
    """Find the products that are most like photos, or like other products."""
    from core.workflows import reviewing, similarity

    _one_job({"PHOTOS": photos, "--product": products, "--duplicates": duplicates})
    catalogue = console.open_catalogue()
    if duplicates and any(options[name] for name in ("where", "facets", "offset")):
        raise click.UsageError("--duplicates takes no --where, --facet or --offset.")
    if duplicates:
        pairs = reviewing.near_duplicates(catalogue, console.progress)
        _report([pair.as_json() for pair in pairs], table)
        return
    options["progress"] = console.progress
    by_photo = ((name, photo, None) for name, photo, _ in console.read_queries(photos, boxed=False))
    with _written(table) as rows:
        for name, photo, product in by_photo if photos else ((p, None, p) for p in products):
            for model in models or [None]:
                found = similarity.similar(
                    catalogue, photo, product=product, model=model, **options
                )
                query = {"photo" if photos else "query": name, "model": found.model}
                rows += [query | {"product": each.product, "score": each.score} for each in found]
                shares = [f"{field} {share:.0%}" for field, share in found.agreement.items()]
                agreement = f" Same label: {', '.join(shares)}." * bool(shares)
                agreement += f" {found.total:,} products pass the filters." * (not found)
                heading = f"{name}, by {found.model}.{agreement}"
                console.answer(query | found.as_json(), heading, *console.hit_lines(found))


@click.command()
@fields_option
@click.option("--network", "networks", multiple=True, help="Run only this one. Repeat it for more.")
@click.option("--sample", default=1500, help="How many products to draw.")
@click.option("--side", type=int, help="The ImageNet networks' photo size. By default it is small.")
@click.option("--weights", type=console.PATH, help="A folder with keras.applications' .h5 files.")
@console.common_options
def transfer(networks: tuple[str, ...], **settings: Any) -> None:
    """Compare pretrained networks, and those trained from nothing, on a sample of the labels."""
    from core.labelling.transfer import TransferComparison

    comparison = TransferComparison(console.open_catalogue(), **settings)
    entries = comparison.run(networks, console.progress)
    if console.wants_json():
        for entry in entries:
            console.answer(entry.as_json())
    else:
        console.say_table([entry.row() for entry in entries])


def _one_job(jobs: Mapping[str, object]) -> None:
    if sum(map(bool, jobs.values())) != 1:
        raise click.UsageError(f"Give one of: {', '.join(jobs)}.")


def _report(rows: Sequence[Mapping[str, object]], table: Path | None) -> None:
    _write(rows, table)
    console.answer_table(rows, [{name: str(value) for name, value in row.items()} for row in rows])


@contextmanager
def _written(table: Path | None) -> Iterator[list[Mapping[str, object]]]:
    """Rows that go to the table even if the command then fails."""
    rows: list[Mapping[str, object]] = []
    try:
        yield rows
    finally:
        _write(rows, table if rows else None)


def _write(rows: Sequence[Mapping[str, object]], table: Path | None) -> None:
    if table:
        write_whole(table, to_csv(rows))
