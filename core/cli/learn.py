"""`rackmatch learn` and `rackmatch finder`."""

from pathlib import Path

import click

from core.cli import console


@click.command()
@click.argument("queries", type=console.PATH, required=False)
@click.option("--undo", is_flag=True, help="Take back the last step, with the pairs that it saved.")
@console.common_options
def learn(queries: Path | None, undo: bool) -> None:
    """Improve matching from a table of `photo` and `product`, or the products' own worn photos."""
    from core.workflows import learning

    if undo and queries:
        raise click.UsageError("Give a table to learn from, or --undo, but not both.")
    catalogue = console.open_catalogue()
    if undo:
        left = learning.undo_learning(catalogue)
        console.answer({"steps_left": left}, f"Undid the last step. Steps left: {left}.")
    else:
        learned = learning.learn(catalogue, queries, console.progress)
        console.say_skipped(learned.skipped)
        console.answer(learned.as_json(), learned.summary)


@click.command()
@click.argument("words", required=False)
@console.common_options
def finder(words: str | None) -> None:
    """Show or set what is looked for in a photo with no box, as "sofa/couch, chair, lamp".

    An empty text ("") goes back to apparel.
    """
    from core.workflows.searching import finder_words

    words = finder_words(console.open_catalogue(), words)
    console.answer({"words": words}, words)
