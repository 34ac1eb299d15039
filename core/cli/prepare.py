"""`rackmatch prepare`."""

from pathlib import Path

import click

from core.cli import console


@click.command()
@click.option("--preset", type=click.Choice(["tuned", "paper"]), default="tuned")
@console.catalogue_option
@console.json_option
def prepare(preset: str, folder: Path | None, as_json: bool) -> None:
    """Do ahead of a demo all that the pages need, so that they open at once and offline."""
    from core.workflows import preparing

    left_out = preparing.prepare(console.open_catalogue(folder), preset, console.progress)
    if as_json:
        console.say_json({"left_out": left_out})
    else:
        console.say("\n".join([*left_out, "Ready."]))
