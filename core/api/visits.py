"""One request's view of the service: who is asking, and running their work in its turn."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

import anyio.to_thread
from fastapi import Depends, HTTPException, Request, status
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from core import access
from core.catalogue import Catalogue
from core.errors import RackmatchError

T = TypeVar("T")

_bearer = HTTPBearer(auto_error=False, description="The server's RACKMATCH_TOKEN.")


@dataclass(frozen=True)
class Service:
    catalogue: Catalogue
    address: str
    workers: anyio.CapacityLimiter


@dataclass(frozen=True)
class _Visit:
    catalogue: Catalogue
    workers: anyio.CapacityLimiter
    has_token: bool
    is_owner: bool

    async def run(self, work: Callable[[], T]) -> T:
        """On a worker's thread, once one is free."""
        try:
            return await anyio.to_thread.run_sync(work, limiter=self.workers)
        except RackmatchError as error:
            if not self.is_owner and access.names_a_server_path(str(error), self.catalogue):
                raise
            raise HTTPException(status.HTTP_400_BAD_REQUEST, str(error)) from None


async def _visit(
    request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]
) -> _Visit:
    service: Service = request.app.state.service
    has_token = bearer is not None and access.is_token(bearer.credentials)
    is_local = access.is_local(service.address, request.headers)
    return _Visit(service.catalogue, service.workers, has_token, is_owner=has_token or is_local)


Visit = Annotated[_Visit, Depends(_visit)]


async def _change(visit: Visit) -> _Visit:
    if not access.token():
        raise HTTPException(
            status.HTTP_403_FORBIDDEN,
            "This service is read-only. To allow changes, start it with RACKMATCH_TOKEN set.",
        )
    if not visit.has_token:
        raise HTTPException(
            status.HTTP_401_UNAUTHORIZED,
            "A change needs the token. Send it as: Authorization: Bearer TOKEN",
            {"WWW-Authenticate": "Bearer"},
        )
    return visit


Change = Annotated[_Visit, Depends(_change)]
