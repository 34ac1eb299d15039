"""The addresses behind a sheet's cells, which openpyxl leaves out when it streams their values."""

import re
import zipfile
from collections import defaultdict

from defusedxml.ElementTree import iterparse
from openpyxl.packaging.relationship import get_dependents, get_rels_path
from openpyxl.utils import range_boundaries
from openpyxl.xml.constants import REL_NS

from core.sources import limits
from core.spreadsheets import link_in

Links = dict[int, dict[int, str]]
"""By the number of the row, and the position in it."""


def sheet_links(archive: zipfile.ZipFile, sheet: str) -> Links:
    """Hyperlinks, and the addresses in IMAGE and HYPERLINK formulas."""
    links: Links = defaultdict(dict)
    if not re.search(rb"hyperlink |IMAGE\(|HYPERLINK\(", archive.read(sheet)):
        return links
    listed = get_rels_path(sheet)  # type: ignore[no-untyped-call]
    relations = get_dependents(archive, listed) if listed in archive.namelist() else ()
    targets = {each.id: each.Target for each in relations}
    with archive.open(sheet) as file:
        for _, element in iterparse(file):
            tag = element.tag.rpartition("}")[2]
            if tag == "c":
                cell, link = element.get("r"), link_in(element.findtext("{*}f") or "")
            elif tag == "hyperlink":
                cell, link = element.get("ref"), targets.get(element.get(f"{{{REL_NS}}}id"), "")
            else:
                cell, link = None, ""
            if cell and link:
                column, row, *_ = range_boundaries(cell)
                if row and column and column <= limits.TABLE_COLUMNS:
                    links[row].setdefault(column - 1, link)
            if tag == "row":
                element.clear()
    return links
