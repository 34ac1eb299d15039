"""`rackmatch train`, `label` and `similar`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import click

from core.cli import console

T = TypeVar("T")

TRAINABLE = "heads, dfcnn, cnn or autoencoder"
csv_option = click.option("--csv", "table", type=console.PATH, help="Also write a new CSV file.")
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
@console.catalogue_option
@console.json_option
def train(fields: tuple[str, ...], folder: Path | None, as_json: bool, **settings: Any) -> None:
    """Learn the catalogue's labels, and score the model. A stopped run is resumed."""
    from core.workflows import labelling

    catalogue = console.open_catalogue(folder)
    report = labelling.train(catalogue, fields, progress=console.progress, **settings)
    scores = report.scores
    for note in [report.summary, *(note for each in scores for note in each.notes())]:
        console.say(note, aside=True)
    if as_json:
        for each in scores:
            console.say_json(each.as_json())
    else:
        console.say_table([each.row() for each in scores])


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
@console.catalogue_option
@console.json_option
def label(
    photos: tuple[Path, ...],
    model: str | None,
    words: tuple[str, ...],
    review: bool,
    fill: float | None,
    correct: tuple[str, str, str] | None,
    table: Path | None,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Label photos, folders of photos or tables of them; or go over the catalogue's own labels."""
    from core.labelling import review as reviewed
    from core.labelling import tags
    from core.workflows import labelling, reviewing

    _one_job(
        {"PHOTOS": photos, "--review": review, "--fill": fill is not None, "--correct": correct}
    )
    _check_new(table)
    catalogue = console.open_catalogue(folder)
    lists = tags.parse(words) if words else None
    if correct:
        product, field, value = correct
        reviewed.decide(catalogue, field, {product: value})
        _report([{"product": product, "field": field, "value": value}], table, as_json=as_json)
    elif not photos:
        labeller = labelling.labeller_for(catalogue, model, lists)
        found = reviewing.suggest(catalogue, labeller, progress=console.progress)
        if fill is not None:
            found = [each for each in found if not each.current and each.probability >= fill]
            console.say(f"Empty labels filled: {reviewed.fill(catalogue, found):,}.", aside=True)
        _report([each.as_json() for each in found], table, as_json=as_json)
    else:
        job = partial(
            labelling.label, catalogue, model=model, words=lists, progress=console.progress
        )
        rows: list[dict[str, object]] = []
        try:
            for name, labels in _sound(labelling.for_each_photo(photos, job)):
                rows.append({"photo": name} | labels.as_row())
                if as_json:
                    console.say_json({"photo": name, **labels.as_json()})
                    continue
                console.say(name)
                for field, each in labels.items():
                    console.say(f"  {field}: {each.value} ({each.probability:.0%})")
        finally:
            if rows:
                _write(rows, table)


@click.command()
@click.argument("photos", nargs=-1, type=console.PATH)
@click.option("--product", "products", multiple=True, help="A product's id, in place of a photo.")
@click.option(
    "--model", "models", multiple=True, help=f"pretrained, {TRAINABLE}. Repeat it to compare."
)
@click.option("--top", default=10, type=click.IntRange(min=1))
@click.option("--duplicates", is_flag=True, help="List the catalogue's near-duplicate listings.")
@csv_option
@console.catalogue_option
@console.json_option
def similar(
    photos: tuple[Path, ...],
    products: tuple[str, ...],
    models: tuple[str, ...],
    top: int,
    duplicates: bool,
    table: Path | None,
    folder: Path | None,
    as_json: bool,
) -> None:
    """Find the products that are most like photos, or like other products."""
    from core.workflows import labelling, reviewing, similarity

    _one_job({"PHOTOS": photos, "--product": products, "--duplicates": duplicates})
    _check_new(table)
    catalogue = console.open_catalogue(folder)
    if duplicates:
        pairs = reviewing.near_duplicates(catalogue, console.progress)
        _report([pair.as_json() for pair in pairs], table, as_json=as_json)
        return
    find = partial(similarity.similar, catalogue, top=top, progress=console.progress)
    chosen = models or (None,)
    by_photo = labelling.for_each_photo(photos, lambda p: [find(p, model=m) for m in chosen])
    by_product = ((p, [find(product=p, model=m) for m in chosen]) for p in products)
    rows: list[dict[str, object]] = []
    try:
        for name, answers in _sound(by_photo) if photos else by_product:
            for found in answers:
                query = {"photo" if photos else "query": name, "model": found.model}
                rows += [query | {"product": each.product, "score": each.score} for each in found]
                if as_json:
                    console.say_json(query | found.as_json())
                    continue
                shares = [f"{field} {share:.0%}" for field, share in found.agreement.items()]
                agreement = f" Same label: {', '.join(shares)}." * bool(shares)
                console.say(f"{name}, by {found.model}.{agreement}")
                for rank, each in enumerate(found, 1):
                    title = each.details.name * (each.details.name != each.product)
                    console.say(f"{rank:4}. {each.score:.3f}  {each.product}  {title}".rstrip())
    finally:
        if rows:
            _write(rows, table)


@click.command()
@fields_option
@click.option("--network", "networks", multiple=True, help="Run only this one. Repeat it for more.")
@click.option("--sample", default=1500, help="How many products to draw.")
@click.option("--side", type=int, help="The ImageNet networks' photo size. By default it is small.")
@click.option("--weights", type=console.PATH, help="A folder with keras.applications' .h5 files.")
@console.catalogue_option
@console.json_option
def transfer(
    networks: tuple[str, ...], folder: Path | None, as_json: bool, **settings: Any
) -> None:
    """Compare pretrained networks, and those trained from nothing, on a sample of the labels."""
    from core.labelling.transfer import Comparison

    entries = Comparison(console.open_catalogue(folder), **settings).run(networks, console.progress)
    if as_json:
        for entry in entries:
            console.say_json(entry.as_json())
    else:
        console.say_table([entry.row() for entry in entries])


def _one_job(jobs: Mapping[str, object]) -> None:
    if sum(map(bool, jobs.values())) != 1:
        raise click.UsageError(f"Give one of: {', '.join(jobs)}.")


def _check_new(table: Path | None) -> None:
    if table and table.exists():
        raise click.BadParameter(f'"{table}" exists. Name another file.', param_hint="--csv")


def _sound(results: Iterable[tuple[str, T | str]]) -> Iterator[tuple[str, T]]:
    """Reports each bad photo, and fails the command once the others are answered."""
    failed = False
    for name, result in results:
        if isinstance(result, str):
            failed = True
            console.say(f"Error: {result}", aside=True)
        else:
            yield name, result
    if failed:
        raise SystemExit(1)


def _report(rows: Sequence[Mapping[str, object]], table: Path | None, *, as_json: bool) -> None:
    _write(rows, table)
    if as_json:
        for row in rows:
            console.say_json(row)
    elif rows:
        console.say_table([{name: str(value) for name, value in row.items()} for row in rows])
    else:
        console.say("Nothing to list.", aside=True)


def _write(rows: Sequence[Mapping[str, object]], table: Path | None) -> None:
    from core.files import replacing
    from core.spreadsheets import to_csv

    if table:
        with replacing(table) as file:
            file.write(to_csv(rows))
