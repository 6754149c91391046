"""Admission: check a request and read its body. A refusal is an `HTTPException` that names the cause."""

import asyncio
import hmac
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import Request

from rewards._core.payload import decode

from . import is_loopback

UPLOAD_SECONDS = 60


def admit(request: Request, token: str) -> None:
    """Refuse a request with a wrong token, host or content type. An empty `token` means that none is required."""
    if token:
        given = request.headers.get("authorization", "").removeprefix("Bearer "), request.query_params.get("token", "")
        if not any(hmac.compare_digest(one.encode(), token.encode()) for one in given):
            raise HTTPException(401, "Send the server's REWARDS_TOKEN as `Authorization: Bearer ...` or `?token=...`.")
    elif not is_loopback(request.url.hostname):
        # Another name in `Host` means a proxy, or a web page whose domain was pointed at this machine.
        raise HTTPException(403, "Without REWARDS_TOKEN, the server answers only to a loopback address.")
    # A browser asks the server for permission before a web page may send this content type, so web pages are kept out.
    if request.headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise HTTPException(415, "Send `Content-Type: application/json`.")


async def read_body(request: Request, limit: int) -> bytearray:
    """Read the body. Refuse it if it is over `limit` bytes, or takes longer than `UPLOAD_SECONDS`."""
    body, size = bytearray(), 0
    try:
        async with asyncio.timeout(UPLOAD_SECONDS):
            # Bytes past the limit are read and dropped. Otherwise the client would see a reset instead of the 413.
            async for chunk in request.stream():
                if (size := size + len(chunk)) <= limit:
                    body += chunk
    except TimeoutError:
        if size <= limit:
            raise HTTPException(408, f"The body did not arrive within {UPLOAD_SECONDS} s.") from None
    if size > limit:
        raise HTTPException(413, f"The body is over {limit:,} bytes. Send fewer rows, or raise --max-body-mb.")
    return body


def parse_body(body: bytearray) -> dict[str, Any]:
    """Parse the body, and refuse it unless it is a JSON object."""
    try:
        value = decode(body)
    except ValueError as error:
        raise HTTPException(400, f"Cannot read the body as JSON: {error}.") from None
    if not isinstance(value, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return value
