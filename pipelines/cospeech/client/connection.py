"""Requests to one server, repeated while it restarts."""

import logging
import os
import random
import re
import time
from collections.abc import Callable
from itertools import count
from typing import Any

import httpx2
from pydantic import TypeAdapter, ValidationError

from cospeech import wire
from cospeech.client.deadline import pause
from cospeech.errors import CospeechError, OptionError

FIRST_CONTACT_S = 8  # a server that has never answered is more likely a mistyped address
MAX_PAUSE_S = 10
TIMEOUT = httpx2.Timeout(120, connect=5)
BUSY = (429, 502, 503, 504)
FAULTS, FAULT_ATTEMPTS = (408, 500), 3  # these may be the request's own, so are not waited out
BROKEN = (
    httpx2.NetworkError,
    httpx2.TimeoutException,
    httpx2.RemoteProtocolError,
    httpx2.ProxyError,
)

log = logging.getLogger(__name__)


class ServerError(CospeechError):
    """The server refused a request, or did not answer it."""

    def __init__(self, message: str, status: int | None = None, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.status = status  # None if no usable answer came
        self.retry_after_s = retry_after_s
        self.repeated = False  # if so, an earlier attempt may have had its effect

    @property
    def general(self) -> bool:
        """Whether a request about any other job would meet it too."""
        return self.status in (None, 401, *BUSY)


class Connection:
    def __init__(self, url: str | None, token: str | None, patience_s: float) -> None:
        address = _address(url or os.environ.get("COSPEECH_URL", ""))
        self.url = str(address).rstrip("/")
        self.patience_s = patience_s
        self.answered = False
        self.http = httpx2.Client(
            base_url=address,
            headers=_authorization(token or os.environ.get("COSPEECH_TOKEN", "")),
            timeout=TIMEOUT,
            # A proxy could read the token from plain HTTP. It only tunnels HTTPS.
            trust_env=address.scheme == "https",
            follow_redirects=False,
            event_hooks={"response": [self._check]},
        )

    def ask[Reply](
        self, reply: type[Reply], method: str, path: str, *, queues: bool = False, **options: Any
    ) -> Reply:
        """For a request that is safe to repeat. If it ``queues`` a job, a 429 is the caller's."""
        response = self.persist(lambda: self.http.request(method, path, **options), queues=queues)
        return self.parse(reply, response)

    def parse[Reply](self, reply: type[Reply], response: httpx2.Response) -> Reply:
        try:
            return TypeAdapter(reply).validate_json(response.content)
        except ValidationError:
            raise ServerError(
                f"{self.url} does not answer as a cospeech server does. Check COSPEECH_URL."
            ) from None

    def persist[Result](
        self, attempt: Callable[[], Result], *, queues: bool = False, once: bool = False
    ) -> Result:
        """``once`` repeats only what cannot have reached the server."""
        since_s = None
        for number in count(1):
            try:
                return attempt()
            except BROKEN as error:
                failure = ServerError(
                    f"{self.url} does not answer ({str(error) or 'timed out'}). "
                    "Check COSPEECH_URL, and that the server runs."
                )
                passing = not once or isinstance(error, httpx2.ConnectError)
            except httpx2.HTTPError as error:
                raise CospeechError(f"a request to {self.url} failed: {error}") from None
            except ServerError as error:
                failure = error
                busy = error.status in BUSY and not (queues and error.status == 429)
                fault = error.status in FAULTS and number < FAULT_ATTEMPTS
                passing = not once and (busy or fault)
            failure.repeated = number > 1
            since_s = since_s or time.monotonic()
            limit_s = self.patience_s if self.answered else min(self.patience_s, FIRST_CONTACT_S)
            left_s = since_s + limit_s - time.monotonic()
            if not passing or left_s <= 0:
                break
            if number == 3 and self.answered:
                log.warning("warning: waiting up to %.0f s for the server: %s", limit_s, failure)
            # At random, so that the clients of a restarted server do not all come back at once.
            backoff_s = min(MAX_PAUSE_S, 0.1 * 2 ** min(number, 10)) * random.uniform(0.5, 1)
            pause(min(left_s, max(backoff_s, failure.retry_after_s)), self.url)
        raise failure

    def _check(self, response: httpx2.Response) -> None:
        self.answered = True
        if response.is_success:
            return
        status, after = response.status_code, response.headers.get("Retry-After", "")
        try:
            detail = printable(wire.Problem.model_validate_json(response.read()).detail)
        except ValidationError:
            detail = f"{self.url} answers {status} {httpx2.codes.get_reason_phrase(status)}."
            if response.is_redirect or status == 404:
                raise ServerError(f"{detail} Set COSPEECH_URL to the API's own address.") from None
        if status == 401:
            detail = f"{self.url} wants a valid token. Set COSPEECH_TOKEN to one."
        raise ServerError(detail, status, int(after) if after.isdecimal() else 0)


def printable(text: object) -> str:
    """On one line, and with nothing that a terminal would take for a command."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", " ".join(str(text).splitlines()))


def _address(url: str) -> httpx2.URL:
    if not url.strip():
        raise OptionError("no server is named. Set COSPEECH_URL and COSPEECH_TOKEN.")
    try:
        address = httpx2.URL(url.strip())
    except httpx2.InvalidURL:
        address = httpx2.URL()
    # The address is not shown, since it may hold a secret.
    if address.scheme not in ("http", "https") or not address.host:
        raise OptionError("COSPEECH_URL is not an address. Write it as https://HOST[:PORT].")
    if address.userinfo or address.query:
        raise OptionError("COSPEECH_URL holds more than an address. Put tokens in COSPEECH_TOKEN.")
    return address


def _authorization(token: str) -> dict[str, str]:
    # Checked here, because the HTTP library's own complaint would quote the token.
    if not re.fullmatch(r"[!-~]*", token := token.strip()):
        raise OptionError("COSPEECH_TOKEN holds spaces or special characters. Copy it again.")
    return {"Authorization": f"Bearer {token}"} if token else {}
