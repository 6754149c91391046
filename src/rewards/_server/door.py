"""Who may ask, and how much. Each refusal is an `HTTPException` with its cause."""

import asyncio
import hmac
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from . import is_loopback
from .payload import decode

UPLOAD_SECONDS = 60


def admit(request: Request, token: str) -> None:
    if token:
        given = request.headers.get("authorization", "").removeprefix("Bearer "), request.query_params.get("token", "")
        if not any(hmac.compare_digest(one.encode(), token.encode()) for one in given):
            raise HTTPException(401, "Send the server's REWARDS_TOKEN as `Authorization: Bearer ...` or `?token=...`.")
    elif not is_loopback(request.url.hostname):  # a proxy in front of it, or a web page whose name leads here
        raise HTTPException(403, "Without REWARDS_TOKEN, the server answers only to a loopback address.")
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send `Content-Type: application/json`.")  # which no web page can do unasked


async def body_of(request: Request, limit: int) -> bytearray:
    too_large = HTTPException(413, f"The body is over {limit:,} bytes. Send fewer rows, or raise --max-body-mb.")
    body, size = bytearray(), 0
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            # The excess is read and dropped: a client that is still sending would see a reset, and not the cause.
            async for chunk in request.stream():
                if (size := size + len(chunk)) <= limit:
                    body += chunk
    except TimeoutError:
        if size <= limit:
            raise HTTPException(408, f"The body did not arrive within {UPLOAD_SECONDS} s.") from None
    if size > limit:
        raise too_large
    return body


def parsed(body: bytearray) -> dict[str, Any]:
    try:
        value = decode(body)
    except ValueError as error:
        raise HTTPException(400, f"Cannot read the body as JSON: {error}.") from None
    if not isinstance(value, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return value
