"""What a change makes of a stored product. A source never undoes what a person or a model gave."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from textwrap import shorten
from typing import Literal, Protocol

from core.catalogue.records import Origin
from core.catalogue.stored import NAME, PHOTOS, Mark, Status, StoredProduct
from core.catalogue.variant_updates import patched, replaced
from core.catalogue.variants import OFFER, Fields, Variant, field_names, summarised
from core.fields import is_empty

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
            tidied: dict[str, str] = {}
            for name, value in fields.items():
                tidied[spell(name)] = str(value).strip() or tidied.get(spell(name), "")
            return tidied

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
    if old is None:
        return replace(_imported(stored, change, now)[0], marks=change.marks), []
    return (_restored if change.marks else _imported)(old, change, now)


def _edited(old: StoredProduct, change: Change, now: float) -> StoredProduct:
    """By a person, or by a model, which only fills what is empty."""
    before, shown, given = _values(old), _values(old, now), _given(old, change)
    if change.origin == "model":
        given = {name: value for name, value in given.items() if is_empty(shown.get(name, ""))}
    news = {name: value for name, value in given.items() if value != shown.get(name, "")}
    marks = dict(old.marks)
    for name, value in given.items():
        is_unknown = name in marks and marks[name].origin == "unknown"
        if not (name in news or change.confirms or is_unknown):
            continue
        mark = marks.pop(name, None)
        said = before.get(name, "") if mark is None else mark.latest
        if is_unknown:
            said = before.get(name, "") if name in news else None
        is_handed_back = value == said and mark is not None and name in news
        # Whoever adds a product is the source of its name and photos.
        if not is_handed_back and (old.photos or name not in (NAME, PHOTOS)):
            marks[name] = Mark(change.origin, said, said)
    new = _with_values(replace(old, marks=marks), news)
    if change.selling == "on sale":
        return replace(new, status="on sale", withdrawn=False)
    return replace(new, withdrawn=old.withdrawn or change.withdrawn)


def _imported(old: StoredProduct, change: Change, now: float) -> Merged:
    rows, given = change.variants, _given(old, change)
    lists_variants = len(rows) > 1 or any(name not in OFFER for name in field_names(rows))
    if lists_variants and (not change.partial or (rows[1:] and not old.variants)):
        fields, variants = replaced(old.fields, old.variants, change.fields, rows)
    else:
        fields, variants = patched(old.fields, old.variants, change.fields, rows, now)
    is_published = change.selling == "on sale" and old.status == "hidden"
    is_disputed = is_published and old.withdrawn and not change.withdrawn
    new = StoredProduct(
        old.id,
        change.name or old.name,
        tuple(given[PHOTOS].split(",")) if change.photos else old.photos,
        {name: value for name, value in fields.items() if value},
        _tidied(variants, ()),
        old.marks,
        _status(old.status, change.selling),
        (old.withdrawn or change.withdrawn) and not (is_disputed and change.overrule),
        old.standalone if change.standalone is None else change.standalone,
    )
    clashes = [Clash(old.id, "status", "archived", "on sale")] * (is_disputed and new.withdrawn)
    if not old.marks:
        return new, clashes
    new, more = _keeping_marked(old, new, given | summarised(change.fields, rows), change.overrule)
    return new, clashes + more


def _status(old: Status, selling: Selling | None) -> Status:
    if selling == "listed":
        return "on sale" if old == "gone" else old
    return selling or old


def _keeping_marked(old: StoredProduct, new: StoredProduct, said: Fields, overrule: bool) -> Merged:
    """Puts back the values that the source, which has `said` these, must leave alone."""
    before, marks, kept, clashes = _values(old), dict(old.marks), dict[str, str](), []
    for name in [name for name in old.marks if name in said]:
        mark, value, offered = old.marks[name], before.get(name, ""), said[name]
        base = offered if mark.base is None else mark.base
        is_news = not is_empty(offered) and offered != base
        is_news &= offered != value or mark.origin == "unknown"
        if is_news and (mark.origin != "person" or overrule):
            del marks[name]
            continue
        marks[name] = Mark(mark.origin, base, offered)
        kept |= {name: value} if offered != value else {}
        clashes += [_clash(old, name, value, offered)] * is_news
    return _with_values(replace(new, marks=marks), kept), clashes


def _restored(old: StoredProduct, change: Change, now: float) -> Merged:
    """An export's product. Its people's and models' values stay theirs, but yield to ours."""
    theirs = {name: mark for name, mark in change.marks.items() if mark.origin != "unknown"}
    unmarked = replace(
        change,
        name="" if NAME in theirs else change.name,
        photos=() if PHOTOS in theirs else change.photos,
        fields={name: value for name, value in change.fields.items() if name not in theirs},
    )
    new, clashes = _imported(old, unmarked, now)
    before, given = _values(new), _given(old, change) | summarised(change.fields, change.variants)
    marks, taken = dict(new.marks), dict[str, str]()
    for name, mark in theirs.items():
        value, offered = before.get(name, ""), given.get(name, "")
        is_ours = name in marks and marks[name].origin == "person" and not change.overrule
        if not is_ours and (mark.origin == "person" or is_empty(value)):
            marks[name] = mark
            taken |= {name: offered} if offered != value else {}
        elif mark.origin == "person" and offered != value:
            clashes.append(_clash(old, name, value, offered))
    return _with_values(replace(new, marks=marks), taken), clashes


def _values(product: StoredProduct, now: float | None = None) -> dict[str, str]:
    """The name, the photos and the fields alike. With no time, prices are the regular ones."""
    variants = [each if now is None else each.at(now) for each in product.variants]
    fields = summarised(product.fields, variants)
    return {**fields, NAME: product.name, PHOTOS: ",".join(product.photos)}


def _given(old: StoredProduct, change: Change) -> dict[str, str]:
    digests = (photo if isinstance(photo, str) else photo.digest for photo in change.photos)
    photos = [*(old.photos if change.keep_photos else ()), *digests]
    own = {NAME: change.name, PHOTOS: ",".join(dict.fromkeys(photos)) if change.photos else ""}
    return {**change.fields, **{name: value for name, value in own.items() if value}}


def _with_values(product: StoredProduct, values: Mapping[str, str]) -> StoredProduct:
    """Each then counts for every variant."""
    fields = {**product.fields, **values}
    name, photos = fields.pop(NAME, product.name), fields.pop(PHOTOS, "")
    return replace(
        product,
        name=name,
        photos=tuple(photos.split(",")) if photos else product.photos,
        fields={name: value for name, value in fields.items() if value},
        variants=_tidied(product.variants, values),
    )


def _tidied(variants: Iterable[Variant], without: Iterable[str]) -> tuple[Variant, ...]:
    names = set(without)
    tidied = tuple([variant.without(names) for variant in variants])
    return tidied if any(each.fields or each.sale for each in tidied) else ()


def _clash(product: StoredProduct, name: str, kept: str, offered: str) -> Clash:
    if name == PHOTOS:
        kept, offered = "the ones given here", "others"
    return Clash(product.id, name.strip(), kept, offered)
