import json
import subprocess
import sys

from click.testing import CliRunner

from core.catalogue import places
from core.cli.main import main


def test_import_with_a_mapping(rackmatch, shop, shared_catalogue, tmp_path):
    (table := tmp_path / "lager.csv").write_text("Nr;Bild\n007;D001.jpg\n008;gone.jpg\n")
    options = ["--images", shop / "catalogue", "--catalogue", tmp_path / "new", "--json"]
    result = rackmatch("import", table, "--map", "id=Nr", "--map", "photo=Bild", *options)
    report = json.loads(result.stdout)
    assert (report["products"], report["photos"]) == (1, 1)
    assert [each["source"] for each in report["skipped"]] == ["lager.csv, row 3"]
    assert places.imported() == [tmp_path / "new"]


def test_sync_previews_and_changes_nothing_until_confirmed(rackmatch, catalogue, tmp_path):
    (table := tmp_path / "stock.csv").write_text("id,stock\nD001,4\n")
    command = ["import", str(table), "--sync", "--catalogue", str(catalogue.folder)]
    before, refused = list(catalogue.products), rackmatch(*command, "--yes")
    assert (refused.exit_code, list(catalogue.products)) == (1, before)
    assert "5 of 6 products" in refused.stderr
    command += ["--max-archive", "5"]
    for answer in ("n\n", ""):
        declined = CliRunner().invoke(main, command, input=answer)
        assert (declined.exit_code, list(catalogue.products)) == (1, before)
        assert "To archive: D006" in declined.stderr
    assert len(json.loads(rackmatch(*command, "--yes", "--json").stdout)["archived"]) == 5
    assert [product.fields["stock"] for product in catalogue.products] == ["4"]


def test_export_overwrites_only_when_told(rackmatch, catalogue, tmp_path):
    (target := tmp_path / "all.zip").write_text("mine")
    command = ["export", target, "--catalogue", catalogue.folder]
    assert (rackmatch(*command).exit_code, target.read_text()) == (1, "mine")
    assert rackmatch(*command, "--overwrite").exit_code == 0
    assert "6 products, 6 photos, 6 queries" in rackmatch("import", target).stdout


def test_a_search_loads_none_of_the_importers_libraries():
    script = (
        "import sys, core.cli.main, core.workflows.catalogues, core.workflows.searching;"
        "print(sys.modules.keys() & {'openpyxl', 'urllib3', 'chardet'})"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
