"""The job API, one method a verb."""

import re
import uuid
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from cospeech import registry, saved_voices, voice_names, wire
from cospeech.client import display
from cospeech.client.batch import Batch, Outcome
from cospeech.client.connection import Connection, ServerError, printable
from cospeech.client.deadline import pause, within
from cospeech.client.download import download, own_name
from cospeech.client.folders import evaluation_set
from cospeech.client.orders import find_orders
from cospeech.client.upload import Form, Reader, text_fields
from cospeech.client.watch import POLL_S
from cospeech.errors import OptionError
from cospeech.options import Options, PathLike
from cospeech.outputs import Outputs
from cospeech.plan import MatchedVoice
from cospeech.speech.voices import stock_voices
from cospeech.voice_files import parse_voice, read_voice

PAGE_JOBS = 1000


class Client:
    """``url`` and ``token`` default to COSPEECH_URL and COSPEECH_TOKEN.

    A request is repeated for up to ``patience_s`` while the server is away. All errors are
    ``CospeechError``, and the server's refusals are ``ServerError``, with their ``status``.
    """

    def __init__(
        self, url: str | None = None, token: str | None = None, *, patience_s: float = 300
    ) -> None:
        self._connection = Connection(url, token, patience_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.http.close()

    @property
    def url(self) -> str:
        return self._connection.url

    @cached_property
    def quota(self) -> wire.Quota:
        return self._connection.ask(wire.Quota, "GET", "/v1/token")

    def submit(
        self,
        video: PathLike,
        script: PathLike | None = None,
        voice: PathLike | None = None,
        *,
        lang: str | None = None,
        gestures: bool | str = True,
        model: str | None = None,
        background: PathLike | None = None,
        save_voice: str | None = None,
        from_lang: str | None = None,
        translator: str | None = None,
        glossary: PathLike | None = None,
        speakers: int | None = None,
        verify: bool = False,
        key: str | None = None,
    ) -> wire.Job:
        """Queue a dub, with ``cospeech.dub``'s options. Calls with one ``key`` make one job."""
        options = Options.parse(
            *(script, voice, lang, gestures, model, background, save_voice),
            from_lang=from_lang,
            translator=translator,
            glossary=glossary,
            speakers=speakers,
            verify=verify,
            remote=True,
        )
        form = Form.of_dub(Path(video), options)
        # Asked first, because a refusal is only heard once the whole body has been sent.
        self._check_voice_known(options.voice)
        self._check_translator(options.translator)
        if options.save_voice and not (key and any(self.jobs(key=key))):
            self.check_voice_free(options.save_voice)
        return self._post("/v1/jobs", form, key)

    def batch(
        self,
        source: PathLike,
        script: PathLike | None = None,
        voice: PathLike | None = None,
        *,
        lang: str | None = None,
        gestures: bool | str = True,
        model: str | None = None,
        background: PathLike | None = None,
        save_voice: str | None = None,
        from_lang: str | None = None,
        translator: str | None = None,
        glossary: PathLike | None = None,
        speakers: int | None = None,
        verify: bool = False,
        output: PathLike | None = None,
        wait: bool = False,
        key: str = "",
        timeout_s: float | None = None,
        on_outcome: Callable[[Outcome], None] | None = None,
    ) -> list[Outcome]:
        """Do what ``cospeech submit`` does with a video, a folder or a manifest.

        A video that fails has an ``error`` in its outcome, and stops no other.
        """
        options = Options.parse(
            *(script, voice, lang, gestures, model, background, save_voice),
            from_lang=from_lang,
            translator=translator,
            glossary=glossary,
            speakers=speakers,
            verify=verify,
            remote=True,
        )
        text_fields(options)  # a fault that all the videos share is told once
        orders = find_orders(Path(source), options, None if output is None else Path(output))
        with within(timeout_s):
            if len(orders) > 1:
                self._check_voice_known(options.voice)
                self._check_translator(options.translator)
            return Batch(self, wait, key, on_outcome or (lambda _: None)).run(orders)

    def job(self, job: wire.Job | str) -> wire.Job:
        return self._connection.ask(wire.Job, "GET", _route(job))

    def jobs(
        self, state: wire.State | None = None, *, key: str | None = None, limit: int | None = None
    ) -> Iterator[wire.Job]:
        """The token's jobs, newest first. Each page is asked for when it is reached."""
        cursor = None
        while limit is None or limit > 0:
            size = min(limit or PAGE_JOBS, PAGE_JOBS)
            query = {"state": state, "key": key, "cursor": cursor, "limit": size}
            params = {name: value for name, value in query.items() if value}
            page = self._connection.ask(wire.Page, "GET", "/v1/jobs", params=params)
            yield from page.jobs
            if not (cursor := page.next):
                return
            limit = limit and limit - len(page.jobs)

    def wait(self, job: wire.Job | str, timeout_s: float | None = None) -> wire.Job:
        """The job once it has ended, in whichever state. Raises ``WaitError`` after the timeout."""
        with within(timeout_s), display.status() as show:
            while (seen := self.job(job)).state in wire.ACTIVE:
                show(f"{seen.name}: {display.stage(seen)}")
                pause(POLL_S, f"job {seen.id} ({display.stage(seen)})")
        return seen

    def fetch(
        self,
        job: wire.Job | str,
        output: PathLike | None = None,
        *,
        video: PathLike | None = None,
        background: PathLike | None = None,
        inputs: Sequence[Path] = (),
    ) -> Outputs:
        """Write all that ``cospeech dub VIDEO -o OUTPUT`` would, or nothing.

        ``video`` and ``background`` are where those lie, for the plan to name: by default, under
        their uploaded names in the working folder. Neither they nor ``inputs`` are ever replaced.
        """
        if not isinstance(job, wire.Job) or job.state != "succeeded":
            job = self.job(job)
        if job.kind != "dub":
            raise OptionError(f"job {job.id} is a {job.kind}, which has no files.")
        original = Path(video) if video is not None else own_name(job.name)
        out = Path(output) if output is not None else original.with_suffix(".dub.mp4")
        track = None if background is None else Path(background)
        return download(self._connection, f"{_route(job)}/files", out, original, track, inputs)

    def cancel(self, job: wire.Job | str) -> wire.Job:
        return self._change(job, "cancel")

    def retry(self, job: wire.Job | str) -> wire.Job:
        """Queue a failed or cancelled job again, with the files that the server has."""
        return self._change(job, "retry")

    def delete(self, job: wire.Job | str) -> None:
        """Remove the job, its uploads and its outputs from the server."""
        self._delete(_route(job))

    def voices(self) -> list[wire.SavedVoice]:
        """The token's saved voices, which its jobs can name."""
        return self._connection.ask(list[wire.SavedVoice], "GET", "/v1/voices")

    def voice(self, name: str) -> MatchedVoice:
        response = self._connection.persist(lambda: self._connection.http.get(_voice_route(name)))
        return parse_voice(response.content, f"the server's voice {name}")

    def save_voice(
        self, name: str, voice: MatchedVoice | PathLike, *, replace: bool = False
    ) -> wire.SavedVoice:
        """``voice`` may be the path of a ``NAME.voice.json`` or an ``OUT.plan.json``."""
        matched = voice if isinstance(voice, MatchedVoice) else read_voice(Path(voice))
        request: dict[str, Any] = {
            "json": matched.model_dump(mode="json"),
            "params": {"replace": replace},
        }
        return self._connection.ask(wire.SavedVoice, "PUT", _voice_route(name), **request)

    def delete_voice(self, name: str) -> None:
        self._delete(_voice_route(name))

    def check_voice_free(self, name: str) -> None:
        """Raises if the token has a voice of this name."""
        if voice_names.own_name(name) in (one.name for one in self.voices()):
            raise ServerError(
                f"this token has a voice named {name}. Choose another name, or first run "
                f"`cospeech voices remove {name} --cluster`.",
                409,
            )

    def models(self) -> list[wire.Model]:
        return self._connection.ask(list[wire.Model], "GET", "/v1/models")

    def promote(self, version: str | int, on: PathLike, model: str = registry.SPEECH) -> wire.Job:
        """Upload an evaluation folder and queue the gate. The ended job has the ``contest``."""
        form = evaluation_set(printable(version), Path(on), model)
        if not self.quota.admin:
            raise ServerError("only an admin can promote. Set COSPEECH_TOKEN to an admin's.", 403)
        return self._post(f"/v1/models/{_segment(model, 'a model')}/promotions", form, None)

    def rollback(self, model: str = registry.SPEECH) -> wire.Model:
        """Undo the last promotion."""
        route, connection = f"/v1/models/{_segment(model, 'a model')}/rollback", self._connection
        # A repeat would undo the promotion before as well.
        response = connection.persist(lambda: connection.http.post(route), once=True)
        return connection.parse(wire.Model, response)

    def _check_voice_known(self, voice: str | Path | None) -> None:
        if isinstance(voice, str) and voice not in stock_voices():
            names = [one.name for one in self.voices()]
            if voice not in names:
                raise voice_names.unknown(voice, [*names, *saved_voices.listed()])

    def _check_translator(self, name: str | None) -> None:
        if name:
            wire.offered_translator(name, self.quota.translators)

    def _delete(self, route: str) -> None:
        try:
            self._connection.persist(lambda: self._connection.http.delete(route))
        except ServerError as error:
            if not (error.repeated and error.status == 404):
                raise

    def _post(self, route: str, form: Form, key: str | None) -> wire.Job:
        if key is not None and not re.fullmatch(r"[!-~]+", key):
            raise OptionError(f"the key cannot be {key!r}. Use ASCII with no spaces.")
        # Asked first, because a refusal is only heard once the whole body has been sent.
        if form.size_bytes > self.quota.max_bytes:
            raise ServerError(
                f"{form.name} makes an upload of {form.size_bytes:,} bytes, and this token may "
                f"send {self.quota.max_bytes:,}. Split or compress it, or ask for a larger quota.",
                413,
            )
        with display.transfer(f"Sending {form.name}", form.size_bytes) as advance:
            request: dict[str, Any] = {
                "data": form.fields,
                "files": [(part.field, (part.name, Reader(part, advance))) for part in form.parts],
                "headers": {"Idempotency-Key": key or uuid.uuid4().hex},
            }
            return self._connection.ask(wire.Job, "POST", route, queues=True, **request)

    def _change(self, job: wire.Job | str, verb: str) -> wire.Job:
        try:
            route = f"{_route(job)}/{verb}"
            return self._connection.ask(wire.Job, "POST", route, queues=verb == "retry")
        except ServerError as error:
            if error.repeated and error.status == 409:
                return self.job(job)
            raise


def _route(job: wire.Job | str) -> str:
    return f"/v1/jobs/{_segment(job.id if isinstance(job, wire.Job) else job, "a job's id")}"


def _voice_route(name: str) -> str:
    return f"/v1/voices/{voice_names.own_name(name)}"


def _segment(text: str, meant: str) -> str:
    if not re.fullmatch(r"[\w-]{1,200}", text.strip(), re.ASCII):
        raise OptionError(f"{text!r} is not {meant}. Copy one from the list.")
    return text.strip()
