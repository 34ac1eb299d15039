"""`rackmatch serve`."""

import click

from core.cli import console


@click.command()
@click.option("--address", default="127.0.0.1", help="Any other opens searching to the network.")
@click.option("--port", default=8000, type=click.IntRange(0, 65535))
@click.option(
    "--queue", default=32, type=click.IntRange(min=1), help="Requests in progress, before 429."
)
@console.catalogue_option
def serve(address: str, port: int, queue: int) -> None:
    """Start the HTTP service, documented at /docs. Changes need RACKMATCH_TOKEN."""
    import uvicorn

    from core.api.app import create_app
    from core.methods.registry import DEFAULT_METHOD, make_method
    from core.workflows.searching import get_ready

    catalogue = console.open_catalogue()
    app = create_app(catalogue, address, queue)
    if catalogue.products:
        get_ready(catalogue, make_method(DEFAULT_METHOD), console.progress)
    console.progress.close()
    uvicorn.run(app, host=address, port=port, access_log=False, server_header=False, ws="none")
