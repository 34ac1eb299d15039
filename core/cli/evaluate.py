"""`rackmatch evaluate`."""

from typing import Any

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
@console.common_options
def evaluate(settings: list[tuple[str, str]], **options: Any) -> None:
    """Compare methods on a table of `photo` and `product`, or on the catalogue's own queries."""
    from core.evaluation import table
    from core.workflows import evaluating

    catalogue, progress = console.open_catalogue(), console.progress
    compared = evaluating.evaluate(catalogue, settings=dict(settings), progress=progress, **options)
    eval_set, results = compared.eval_set, compared.outcomes
    console.say_skipped(eval_set.skipped)
    console.say(eval_set.description, aside=True)
    distortion = {"distortion": eval_set.distortion} if eval_set.distortion else {}
    console.answer_table((r.as_json() | distortion for r in results), [*map(table.row, results)])
    if not console.wants_json():
        console.say(table.NOTE, aside=True)
