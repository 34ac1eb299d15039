"""`rackmatch dashboard`."""

import os
from importlib.resources import files

import click

from core.cli import console


@click.command()
@click.option("--address", default="127.0.0.1", help="On any other, changes need a sign-in.")
@click.option("--port", default=8501)
@console.catalogue_option
def dashboard(address: str, port: int) -> None:
    """Start the app."""
    from streamlit import net_util
    from streamlit.web import cli

    # Streamlit also looks up its own addresses, outside, when a page of another origin connects.
    vars(net_util).update(get_external_ip=lambda: None, get_internal_ip=lambda: None)
    if console.folder():
        os.environ["RACKMATCH_CATALOGUE"] = str(console.open_catalogue().folder)
    app = str(files("dashboard") / "app.py")
    cli.main(["run", app, "--server.address", address, "--server.port", str(port)])
