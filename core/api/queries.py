"""Asking about a photo. Anyone may, and nothing of the photo is written to disk."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, HTTPException, UploadFile, status

from core.api.forms import pairs_in, photo_in
from core.api.visits import Visit
from core.retrieval.fitted import cost_of
from core.retrieval.registry import DEFAULT_METHOD, METHODS, make_method
from core.workflows import labelling, searching

MOST_RESULTS = 1000

router = APIRouter(tags=["Queries"])

PhotoFile = Annotated[UploadFile, File(description="In any format that the app reads.")]
Filters = Annotated[
    list[str],
    Form(
        default_factory=list,
        description="FIELD=VALUE. Values of one field are alternatives; all fields must pass.",
    ),
]


@router.post("/search")
async def search(
    visit: Visit,
    photo: PhotoFile,
    where: Filters,
    box: Annotated[str, Form(description="left,top,right,bottom in the upright photo.")] = "",
    top: Annotated[int, Form(ge=1, le=MOST_RESULTS)] = 10,
    method: Annotated[str, Form(description=", ".join(METHODS))] = DEFAULT_METHOD,
) -> dict[str, Any]:
    """Ranks the products by their likeness to the garment: `results` has `product` and `score`."""

    def work() -> dict[str, Any]:
        catalogue, wanted = visit.catalogue, _filters(where)
        if (
            not visit.is_owner
            and cost_of(make_method(method), catalogue, catalogue.products).seconds
        ):
            raise HTTPException(
                status.HTTP_403_FORBIDDEN,
                f'"{method}" must first be fitted, which needs the token.',
            )
        return searching.search(
            catalogue, photo_in(photo), box or None, method=method, top=top, where=wanted
        ).as_json()

    return await visit.run(work)


@router.post("/label")
async def label(
    visit: Visit,
    photo: PhotoFile,
    model: Annotated[str, Form(description="As in `rackmatch label --model`.")] = "",
) -> dict[str, Any]:
    """Gives `labels`: for each field, a `value` and its `probability`."""
    return await visit.run(
        lambda: labelling.label(visit.catalogue, photo_in(photo), model=model or None).as_json()
    )


def _filters(where: list[str]) -> dict[str, list[str]]:
    filters: dict[str, list[str]] = {}
    for field, value in pairs_in(where):
        filters.setdefault(field, []).append(value)
    return filters
