"""`rackmatch evaluate`."""

from pathlib import Path

import click

from core.cli import console


@click.command()
@click.argument("queries", type=console.PATH, required=False)
@click.option(
    "--method", "methods", multiple=True, default=["match"], help="Repeat for several, or all."
)
@click.option("--sample", type=click.IntRange(min=1), help="Use a seeded sample of N products.")
@click.option(
    "--distortion",
    metavar="KIND",
    help="Simulate poor photos: tilt, blur, light, tint, small, jpeg, phone (all six) or clutter.",
)
@console.settings_option
@console.catalogue_option
@console.json_option
def evaluate(
    queries: Path | None,
    methods: tuple[str, ...],
    sample: int | None,
    distortion: str | None,
    settings: list[tuple[str, str]],
    folder: Path | None,
    as_json: bool,
) -> None:
    """Compare methods on a table of `photo` and `product`, or on the catalogue's own queries."""
    from core.evaluation import table
    from core.workflows import evaluating

    catalogue = console.open_catalogue(folder)
    comparison = evaluating.evaluate(
        catalogue,
        queries,
        methods,
        settings=dict(settings),
        sample=sample,
        distortion=distortion,
        progress=console.progress,
    )
    console.say_skipped(comparison.trial.skipped)
    console.say(comparison.trial.description, aside=True)
    if as_json:
        for outcome in comparison.outcomes:
            console.say_json(outcome.as_json() | ({"distortion": distortion} if distortion else {}))
    else:
        console.say_table([table.row(outcome) for outcome in comparison.outcomes])
        console.say(table.NOTE, aside=True)
