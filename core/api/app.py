"""The service for one catalogue."""

from dataclasses import dataclass
from importlib.metadata import version
from typing import Any

import anyio
from fastapi import FastAPI, Request, status
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from fastapi_offline import FastAPIOffline
from starlette.formparsers import MultiPartParser

from core import access
from core.api import gate, products, queries
from core.api.visits import Service
from core.catalogue import Catalogue

# One request's photo is decoded and ranked while the network runs another's.
WORKERS = 2


@dataclass(frozen=True)
class Refusal:
    """The body of every error."""

    detail: str


def create_app(catalogue: Catalogue, address: str, queue: int) -> FastAPI:
    """`address` is the one it will listen on. At most `queue` requests are in progress at once."""
    access.token()
    # By default an upload of over a megabyte would go to a temporary file.
    MultiPartParser.spool_max_size = gate.MAX_BYTES
    app = FastAPIOffline(
        title="Rackmatch",
        version=version("rackmatch"),
        description="Find the exact product that a person is wearing.",
        responses={"4XX": {"model": Refusal, "description": "Refused. 429 means try again."}},
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        exception_handlers={RequestValidationError: _invalid, Exception: _failed},
    )
    app.state.service = Service(catalogue, address, anyio.CapacityLimiter(WORKERS))
    app.add_middleware(gate.RequestLimiter, places=queue)
    app.include_router(queries.router)
    app.include_router(products.router)

    @app.get("/health", tags=["Service"])
    def health() -> dict[str, Any]:
        """Answers, with the number of `products`, even while the queue is full."""
        return {"status": "ok", "products": len(catalogue)}

    @app.get("/", include_in_schema=False)
    def front() -> RedirectResponse:
        return RedirectResponse("docs")

    return app


async def _invalid(request: Request, error: RequestValidationError) -> JSONResponse:
    """FastAPI's own answer would repeat the input, photos included."""
    faults = (f"{'.'.join(map(str, f['loc'][1:]))}: {f['msg']}." for f in error.errors()[:5])
    return JSONResponse({"detail": " ".join(faults)}, status.HTTP_422_UNPROCESSABLE_CONTENT)


async def _failed(request: Request, error: Exception) -> JSONResponse:
    detail = "The request failed. The server's log has the details."
    return JSONResponse({"detail": detail}, status.HTTP_500_INTERNAL_SERVER_ERROR)
