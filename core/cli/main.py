"""The entry point. Commands import `core` only when they run, so that help is instant."""

from typing import Any

import click

from core.cli import catalogue, dashboard, evaluate, labels, learn, prepare, search, serve, som
from core.cli.console import say
from core.errors import explain


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(error, BrokenPipeError) or (message := explain(error)) is None:
                raise
            say(f"Error: {message}", aside=True)
            ctx.exit(1)


main = _Commands(
    "rackmatch",
    commands=[
        catalogue.import_,
        catalogue.export,
        catalogue.remove,
        search.search,
        search.detect,
        learn.learn,
        learn.finder,
        evaluate.evaluate,
        labels.train,
        labels.label,
        labels.similar,
        labels.transfer,
        som.som,
        prepare.prepare,
        dashboard.dashboard,
        serve.serve,
    ],
    help="Find the exact product that a person is wearing.",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
click.version_option(package_name="rackmatch")(main)
