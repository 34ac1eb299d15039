"""Admitting requests: few enough, small enough and quick enough."""

import anyio
from fastapi import HTTPException, status
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 32 * 10**6
UPLOAD_SECONDS = 60


class RequestLimiter:
    """Refuses a request before its body is read, if `places` others are in progress.

    A GET that ranks nothing always passes, so health is answered under any load.
    """

    def __init__(self, app: ASGIApp, places: int) -> None:
        self._app, self._free = app, places

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or (scope["method"] == "GET" and not _ranks(scope)):
            await self._app(scope, receive, send)
        elif not self._free:
            busy = {"detail": "The queue is full. Try again in a moment."}
            refusal = JSONResponse(busy, status.HTTP_429_TOO_MANY_REQUESTS, {"Retry-After": "1"})
            await refusal(scope, receive, send)
        else:
            self._free -= 1
            try:
                await self._app(scope, _limited(receive, Headers(scope=scope)), send)
            finally:
                self._free += 1


def _ranks(scope: Scope) -> bool:
    return scope["path"].endswith("/similar")


def _limited(receive: Receive, headers: Headers) -> Receive:
    declared, received = int(headers.get("content-length", 0)), 0
    deadline = anyio.current_time() + UPLOAD_SECONDS

    async def limited() -> Message:
        nonlocal received
        _check_size(declared)
        with anyio.CancelScope(deadline=deadline):
            message = await receive()
            _check_size(received := received + len(message.get("body", b"")))
            return message
        raise HTTPException(
            status.HTTP_408_REQUEST_TIMEOUT, f"The upload took over {UPLOAD_SECONDS} seconds."
        )

    return limited


def _check_size(count: int) -> None:
    if count > MAX_BYTES:
        raise HTTPException(
            status.HTTP_413_CONTENT_TOO_LARGE,
            f"The request is over {MAX_BYTES // 10**6} MB. Send smaller photos.",
        )
