"""Reading, adding and removing products."""

from typing import Annotated, Any

from fastapi import APIRouter, File, Form, HTTPException, Query, UploadFile, status

from core.api.forms import FACET, MAX_OFFSET, MAX_RESULTS, WHERE, listed, photo_in, repeated
from core.api.visits import Change, Visit
from core.catalogue import Listing
from core.filters import parse_pairs
from core.searching.engine import Engine
from core.workflows import similarity

router = APIRouter(prefix="/products", tags=["Products"])

PRODUCT, SIMILAR = "/{product_id:path}", "/similar"


@router.get(PRODUCT + SIMILAR)
async def similar(
    visit: Visit,
    product_id: str,
    where: Annotated[list[str], listed(Query, WHERE)],
    facet: Annotated[list[str], listed(Query, FACET)],
    top: Annotated[int, Query(ge=1, le=MAX_RESULTS)] = 10,
    offset: Annotated[int, Query(ge=0, le=MAX_OFFSET)] = 0,
) -> dict[str, Any]:
    """The products that are most like this one: `results` has `product` and `score`."""

    def work() -> dict[str, Any]:
        products = visit.catalogue.products
        if product_id not in products:  # An id may itself end in /similar.
            if product_id + SIMILAR in products:
                return _described(products, product_id + SIMILAR)
            raise _unknown(product_id)
        return similarity.similar(
            visit.catalogue, product=product_id, top=top, offset=offset, where=where, facets=facet
        ).as_json()

    return await visit.run(work)


@router.get(PRODUCT)
def read(visit: Visit, product_id: str) -> dict[str, Any]:
    """A product on sale: its `id`, `name`, `fields`, `variants` and number of `photos`."""
    return _described(visit.catalogue.products, product_id)


@router.put(PRODUCT, openapi_extra=repeated("field"))
async def add(
    visit: Change,
    product_id: str,
    photo: Annotated[list[UploadFile], listed(File, "Main one first.")],
    field: Annotated[list[str], listed(Form, "FIELD=VALUE")],
    name: Annotated[str, Form()] = "",
) -> dict[str, Any]:
    """Adds or updates a product, which can be found as soon as this answers.

    Photos replace the old ones, fields merge, and an empty value removes its field.
    """

    def work() -> dict[str, Any]:
        catalogue = visit.catalogue
        catalogue.add(product_id, tuple(map(photo_in, photo)), name, dict(parse_pairs(field)))
        Engine.of(catalogue).update()
        is_on_sale = product_id.strip() in catalogue.products
        return _described(
            catalogue.products if is_on_sale else catalogue.archived, product_id.strip()
        )

    return await visit.run(work)


@router.delete(PRODUCT)
async def remove(visit: Change, product_id: str) -> dict[str, list[str]]:
    """Deletes a product, on sale or archived, and its photos."""

    def work() -> None:
        catalogue = visit.catalogue
        if product_id not in catalogue.products and product_id not in catalogue.archived:
            raise _unknown(product_id)
        catalogue.remove(product_id)

    await visit.run(work)
    return {"removed": [product_id]}


def _described(products: Listing, product_id: str) -> dict[str, Any]:
    if product_id not in products:
        raise _unknown(product_id)
    product = products[product_id]
    variants = [each.as_json() for each in product.variants]
    described = {"id": product.id, "name": product.name, "photos": len(product.photos)}
    return described | {"fields": product.fields} | ({"variants": variants} if variants else {})


def _unknown(product_id: str) -> HTTPException:
    return HTTPException(status.HTTP_404_NOT_FOUND, f'The catalogue has no product "{product_id}".')
