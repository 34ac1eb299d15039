import pytest

from core.sources.source import Source


@pytest.fixture
def files(tmp_path):
    """Writes files, by their paths, into a new folder. Readers never open the photos."""

    def write(*empty, **tables):
        folder = tmp_path / "source"
        texts = dict.fromkeys(empty, "") | {f"{name}.csv": text for name, text in tables.items()}
        for name, text in texts.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
        return folder

    return write


@pytest.fixture
def read(files):
    """Reads a product table that has these files beside it."""
    return lambda text, *beside, **options: Source(
        files(*beside, products=text) / "products.csv"
    ).read(**options)
