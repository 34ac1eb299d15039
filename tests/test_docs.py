import re
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPETS = {
    f"{page.name}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL))
}


@pytest.mark.parametrize("name", SNIPPETS)
def test_a_snippet_runs(name, shop, worn, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(shop, "shop")
    shutil.copy(worn["D001"][0], "street.jpg")
    shutil.copy(shop / "catalogue" / "D002.jpg", "new.jpg")
    names = {}
    exec(SNIPPETS[name], names)
    if "results" in names:
        assert names["results"][0].product == "D001"
    elif "garment" in names:
        assert names["catalogue"].products["N1"].chosen_kind == "top"
    else:
        assert names["som"].n_iter_ == 416


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
