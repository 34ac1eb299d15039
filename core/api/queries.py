"""Asking about a photo. Anyone may, and nothing of the photo is written to disk."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, HTTPException, UploadFile, status

from core import access
from core.api.forms import FACET, MAX_OFFSET, MAX_RESULTS, WHERE, listed, photo_in, repeated
from core.api.visits import Visit
from core.methods.registry import DEFAULT_METHOD, METHODS, make_method
from core.workflows import labelling, searching

router = APIRouter(tags=["Queries"])

PhotoFile = Annotated[UploadFile, File(description="In any format that the app reads.")]
Top = Annotated[int, Form(ge=1, le=MAX_RESULTS)]
Offset = Annotated[int, Form(ge=0, le=MAX_OFFSET)]
Filters = Annotated[list[str], listed(Form, WHERE)]
Facets = Annotated[list[str], listed(Form, FACET)]


@router.post("/search", openapi_extra=repeated("where", "facet"))
async def search(
    visit: Visit,
    *,
    photo: Annotated[UploadFile | None, File(description="Optional, given words.")] = None,
    box: Annotated[str, Form(description="left,top,right,bottom. By default it is found.")] = "",
    text: Annotated[str, Form(description="Words to search by, with or without a photo.")] = "",
    where: Filters,
    facet: Facets,
    top: Top = 10,
    offset: Offset = 0,
    method: Annotated[str, Form(description=", ".join(METHODS))] = DEFAULT_METHOD,
) -> dict[str, Any]:
    """Ranks the products by their likeness to the garment: `results` has `product` and `score`."""

    def work() -> dict[str, Any]:
        catalogue = visit.catalogue
        if not access.may_run(make_method(method), catalogue, owner=visit.is_owner):
            raise HTTPException(
                status.HTTP_403_FORBIDDEN,
                f'"{method}" must first be fitted, which needs the token.',
            )
        query = photo_in(photo) if photo else None
        page: dict[str, Any] = {"top": top, "offset": offset, "where": where, "facets": facet}
        return searching.search(
            catalogue, query, box or None, text=text, method=method, **page
        ).as_json()

    return await visit.run(work)


@router.post("/outfit", openapi_extra=repeated("where", "facet"))
async def outfit(
    visit: Visit, photo: PhotoFile, where: Filters, facet: Facets, top: Top = 10, offset: Offset = 0
) -> dict[str, Any]:
    """Gives `searches`: the answer of a search for each garment found in the photo."""
    found = await visit.run(
        lambda: searching.search_outfit(
            visit.catalogue, photo_in(photo), top=top, offset=offset, where=where, facets=facet
        )
    )
    return {"searches": [results.as_json() for results in found]}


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
