"""Keeping the server closed to other sites, and to the machine's other users."""

from secrets import compare_digest

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

REFUSAL = "Open the address that `cospeech review` printed. Each run has a new one."
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; media-src 'self'; "
        "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
}


def guarded(app: ASGIApp, port: int, secret: str) -> ASGIApp:
    """The secret starts every path. A cookie would be sent to all the other ports too."""
    suffix = "" if port == 80 else f":{port}"
    hosts = {f"127.0.0.1{suffix}", f"localhost{suffix}"}

    def admits(scope: Scope) -> bool:
        headers = Headers(scope=scope)
        own = f"http://{headers.get('host')}"
        given = scope["raw_path"].removeprefix(b"/").partition(b"/")[0]
        return (
            headers.get("host") in hosts
            and headers.get("origin", own if scope["method"] in ("GET", "HEAD") else None) == own
            and compare_digest(given, secret.encode())
        )

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        async def send_marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(HEADERS)
            await send(message)

        answer = app if admits(scope) else PlainTextResponse(REFUSAL, 403)
        await answer(scope, receive, send_marked)

    return guard
