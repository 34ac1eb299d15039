"""What a change makes of a stored product. A source never undoes what a person or a model gave."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Literal, Protocol

from core.catalogue.records import Origin
from core.catalogue.stored import NAME, PHOTOS, Mark, Status, StoredProduct
from core.catalogue.variant_updates import patched, replaced
from core.catalogue.variants import Variant, field_names, tidied
from core.fields import OFFER, SIZE, is_empty, value_of

Selling = Status | Literal["listed"]
"""A status. Or "listed", which brings back a product that is gone, but not one that is hidden."""


class NewPhoto(Protocol):
    """A JPEG as `Photo.for_storage` gives it."""

    @property
    def digest(self) -> str: ...
    @property
    def data(self) -> bytes: ...


@dataclass(frozen=True)
class Change:
    """A new product, or news of one. What is left out stays; an empty value removes its field.

    A photo that the catalogue holds may be given by its digest.
    `variants` are all of the product's, unless `partial`. `marks` are an export's. With `overrule`,
    a source wins its clashes with a person. With `confirms`, a value is theirs even if unchanged.
    """

    id: str
    photos: Sequence[NewPhoto | str] = ()
    name: str = ""
    fields: Mapping[str, str] = field(default_factory=dict)
    variants: Sequence[Variant] = ()
    origin: Origin = "source"
    selling: Selling | None = None
    keep_photos: bool = False
    partial: bool = False
    standalone: bool | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)
    withdrawn: bool = False
    overrule: bool = False
    confirms: bool = False

    def respelled(self, spell: Callable[[str], str]) -> "Change":
        def tidy(fields: Mapping[str, str]) -> dict[str, str]:
            spelled = {spell(name): str(value).strip() for name, value in fields.items()}
            if len(spelled) < len(fields):  # Of two spellings, an empty one does not count.
                spelled |= tidy({spell(name): value for name, value in fields.items() if value})
            return spelled

        return replace(
            self,
            fields=tidy(self.fields),
            variants=[Variant(tidy(each.fields), each.sale) for each in self.variants],
            marks={k if k in (NAME, PHOTOS) else spell(k): m for k, m in self.marks.items()},
        )


@dataclass(frozen=True)
class Clash:
    """The source has changed a value that a person gave, and the person's was kept."""

    product: str
    field: str
    kept: str
    offered: str

    def __str__(self) -> str:
        kept, offered = (shorten(text, 80) for text in (self.kept, self.offered))
        return f'{self.product}, {self.field}: kept "{kept}", though the source has "{offered}"'


Merged = tuple[StoredProduct, list[Clash]]


def merge(old: StoredProduct | None, change: Change, now: float) -> Merged:
    stored = old or StoredProduct(change.id, change.id)
    if change.origin != "source":
        return _edited(stored, change, now), []
    new = _imported(stored, change, now)
    if old is None:
        return replace(new, marks=change.marks), []
    clashes = []
    if old.withdrawn and not change.withdrawn and (old.status, new.status) == ("hidden", "on sale"):
        new = replace(new, withdrawn=not change.overrule)
        clashes += [Clash(old.id, "status", "archived", "on sale")] * new.withdrawn
    if old.marks or change.marks:
        new = _marks_checked(old, new, change, clashes)
        new = _marks_restored(new, change, clashes)
    return new, clashes


def _edited(old: StoredProduct, change: Change, now: float) -> StoredProduct:
    """By a person, or by a model, which only fills what is empty."""
    product, photos, marks = old.at(now), _photos(old, change), dict(old.marks)
    shown = {**product.fields, NAME: product.name, PHOTOS: ",".join(old.photos)}
    given = {**change.fields, **({NAME: change.name} if change.name else {})}
    given |= {PHOTOS: ",".join(photos)} if change.photos else {}
    said = old.said | {PHOTOS: (marks[PHOTOS].base or "") if PHOTOS in marks else shown[PHOTOS]}
    if not old.photos:  # Whoever adds a product is the source of its name and photos.
        old, given = replace(old, name=change.name or old.name), dict(change.fields)
    for name, value in given.items():
        mark, is_new = marks.get(name), value != shown.get(name, "")
        if change.origin == "model" and not is_empty(shown.get(name, "")):
            continue
        is_unsure = mark is not None and (mark.origin == "unknown" or mark.base is None)
        if mark and is_new and not is_unsure and value == said.get(name, ""):
            del marks[name]
        elif mark or is_new or change.confirms:
            base = None if is_unsure and not is_new else said.get(name, "")
            marks[name] = Mark(change.origin, "" if name == PHOTOS else value, base)
    new = replace(old, photos=photos, marks=marks)
    if change.selling == "on sale":
        return replace(new, status="on sale", withdrawn=False)
    return replace(new, withdrawn=old.withdrawn or change.withdrawn)


def _imported(old: StoredProduct, change: Change, now: float) -> StoredProduct:
    """What the source now says. The marks are as they were."""
    rows = change.variants
    lists_variants = len(rows) > 1 or any(name not in OFFER for name in field_names(rows))
    has_sizes = bool(field_names(old.variants) or value_of(old.fields, SIZE))
    if lists_variants and (not change.partial or (rows[1:] and not has_sizes)):
        fields, variants = replaced(old.fields, old.variants, change.fields, rows)
    else:
        fields, variants = patched(old.fields, old.variants, change.fields, rows, now)
    is_back = change.selling == "listed" and old.status == "gone"
    status = "on sale" if is_back else old.status
    return StoredProduct(
        old.id,
        change.name or old.name,
        _photos(old, change),
        {name: value for name, value in fields.items() if value},
        tidied(variants),
        old.marks,
        status if change.selling is None or change.selling == "listed" else change.selling,
        old.withdrawn or change.withdrawn,
        old.standalone if change.standalone is None else change.standalone,
    )


def _marks_checked(
    old: StoredProduct, new: StoredProduct, change: Change, clashes: list[Clash]
) -> StoredProduct:
    """Where the source has really changed a marked value, the mark goes or else clashes."""
    said, marks = new.said | {PHOTOS: ",".join(new.photos)}, dict(old.marks)
    given = {*change.fields, *field_names(change.variants)}
    given |= {NAME} if change.name else set()
    given |= {PHOTOS} if change.photos and not change.keep_photos else set()
    for name in [name for name in marks if name in given]:
        mark, offered = marks[name], said.get(name, "")
        value = ",".join(old.photos) if name == PHOTOS else mark.value
        if mark.base is None:
            marks[name] = mark if offered == value else replace(mark, base=offered)
        elif is_empty(offered) or offered == mark.base:
            continue
        elif mark.origin == "unknown" or offered != value:
            if mark.origin != "person" or change.overrule:
                del marks[name]
            elif name not in change.marks or name == PHOTOS:
                clashes.append(_clash(old, name, value, offered))
    return replace(new, marks=marks, photos=old.photos if PHOTOS in marks else new.photos)


def _marks_restored(new: StoredProduct, change: Change, clashes: list[Clash]) -> StoredProduct:
    """An export's marks. A person's comes before a model's, and ours before its like."""
    marks, said = dict(new.marks), new.said
    for name, theirs in change.marks.items():
        ours = marks.get(name)
        if theirs.origin == "model" and is_empty(ours.value if ours else said.get(name, "")):
            marks.setdefault(name, theirs)
        elif theirs.origin == "person" and (not ours or ours.origin != "person" or change.overrule):
            marks[name] = theirs
        elif theirs.origin == "person" and ours and ours.value != theirs.value:
            clashes.append(_clash(new, name, ours.value, theirs.value))
    return replace(new, marks=marks)


def _photos(old: StoredProduct, change: Change) -> tuple[str, ...]:
    given = [photo if isinstance(photo, str) else photo.digest for photo in change.photos]
    kept = old.photos if change.keep_photos or not given else ()
    return tuple(dict.fromkeys([*kept, *given]))


def _clash(product: StoredProduct, name: str, kept: str, offered: str) -> Clash:
    if name == PHOTOS:
        kept, offered = "the ones given here", "others"
    return Clash(product.id, name.strip(), kept, offered)
