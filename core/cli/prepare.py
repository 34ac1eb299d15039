"""`rackmatch prepare`."""

import click

from core.cli import console


@click.command()
@click.option("--preset", type=click.Choice(["tuned", "paper"]), default="tuned")
@console.common_options
def prepare(preset: str) -> None:
    """Do ahead of a demo all that the pages need, so that they open at once and offline."""
    from core.workflows import preparing

    left_out = preparing.prepare(console.open_catalogue(), preset, console.progress)
    console.answer({"left_out": left_out}, *left_out, "Ready.")
