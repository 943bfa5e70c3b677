"""A job's outputs, written as ``cospeech dub -o`` writes them."""

import hashlib
import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

import httpx2
from pydantic import ValidationError

from cospeech import wire
from cospeech.client.connection import BROKEN, Connection, printable
from cospeech.client.display import transfer
from cospeech.errors import OutputError
from cospeech.input_files import sha256
from cospeech.outputs import Outputs, staged
from cospeech.plan import Plan, reference
from cospeech.report import renamed
from cospeech.staging import writing

SERVED = Outputs.of(Path(wire.OUTPUT))
PART = re.compile(rf"{re.escape(SERVED.parts.name)}/([\w-]{{1,64}})\.flac", re.ASCII)
RESUMED_BYTES = 2**23  # a smaller file is not worth leaving behind for the next run


def download(
    connection: Connection,
    route: str,
    out: Path,
    video: Path,
    background: Path | None,
    inputs: Sequence[Path],
) -> Outputs:
    """``route`` lists the files. ``video`` and ``background`` are for the plan to point at."""
    files = connection.ask(list[wire.File], "GET", route)
    with staged(out, [*filter(None, (video, background)), *inputs]) as draft, writing(out):
        places = [(file, place) for file in files if (place := locate(file.name, draft))]
        with transfer(
            f"Fetching {out.name}", sum(file.size_bytes for file, _ in places)
        ) as advance:
            for file, place in places:
                earlier = out.parent / place.relative_to(draft.video.parent)
                # The plan and the report are rewritten, which must not reach through a link.
                if place not in (draft.plan, draft.report) and _reuse(file, earlier, place):
                    advance(file.size_bytes)
                else:
                    _get(connection, f"{route}/{file.name}", file, place, out, advance)
        _adapt(draft, video, background, out.parent)
    return Outputs.of(out)


def locate(name: str, outputs: Outputs) -> Path | None:
    """Where a served file goes. No name but those that a dub writes has a place."""
    if part := PART.fullmatch(name):
        return outputs.part(part[1])
    return dict(zip(map(str, _singles(SERVED)), _singles(outputs), strict=True)).get(name)


def own_name(name: str) -> Path:
    """A name from the server as a visible file in the working folder, whatever it holds."""
    return Path(printable(re.split(r"[/\\]", name)[-1]).lstrip(".") or "video")


def _singles(outputs: Outputs) -> tuple[Path, ...]:
    return outputs.video, outputs.plan, outputs.subtitles, outputs.report, outputs.scene


def _reuse(file: wire.File, earlier: Path, place: Path) -> bool:
    """So that a batch that is run again does not download what it has."""
    with suppress(OSError):  # it is missing, or the file system has no links
        if earlier.lstat().st_size == file.size_bytes and sha256(earlier) == file.sha256:
            place.hardlink_to(earlier)
            return True
    return False


def _get(
    connection: Connection,
    route: str,
    file: wire.File,
    place: Path,
    out: Path,
    advance: Callable[[int], None],
) -> None:
    tag = hashlib.sha256(os.fsencode(out.name + file.sha256)).hexdigest()[:16]
    kept = out.with_name(f".cospeech-{tag}.partial") if file.size_bytes > RESUMED_BYTES else place
    # Twice, in case the fault is in what an earlier run left.
    for _ in range(2):
        with kept.open("ab") as target:
            advance(target.tell())
            while target.tell() < file.size_bytes:
                connection.persist(partial(_append, connection, route, file, target, advance))
        if sha256(kept) == file.sha256:
            kept.replace(place)
            return
        advance(-kept.stat().st_size)
        kept.unlink()
    raise OutputError(f"the {file.name} that arrived does not match its hash. Dub the video again.")


def _append(
    connection: Connection,
    route: str,
    file: wire.File,
    target: BinaryIO,
    advance: Callable[[int], None],
) -> None:
    """Returns if it got further, even over a connection that then broke."""
    start = target.tell()
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={start}-"} if start else {})
    try:
        with connection.http.stream("GET", route, headers=headers) as response:
            # A gateway may drop the range and send the whole file.
            skip = 0 if response.status_code == httpx2.codes.PARTIAL_CONTENT else start
            for block in response.iter_bytes():
                advance(target.write(block[skip:]))
                skip = max(0, skip - len(block))
                if target.tell() > file.size_bytes:
                    return
    except BROKEN:
        if target.tell() == start:
            raise
    if target.tell() == start:
        raise OutputError(f"the server's {file.name} is cut short. Dub the video again.")


def _adapt(draft: Outputs, video: Path, background: Path | None, folder: Path) -> None:
    # A job from before an upgrade may have no scene, which a render can make again.
    lacking = [path for path in _singles(draft) if path != draft.scene and not path.exists()]
    try:
        plan = None if lacking else Plan.model_validate_json(draft.plan.read_bytes())
    except ValidationError:
        plan = None
    if plan is None or not all(draft.part(line.id).exists() for line in plan.lines):
        raise OutputError("the server's outputs are not those of this release. Upgrade cospeech.")
    original = plan.video.model_copy(update={"path": reference(video, folder)})
    track = plan.background and reference(background or own_name(plan.background), folder)
    plan = plan.model_copy(update={"video": original, "background": track})
    draft.plan.write_bytes(plan.to_json().encode())
    page = draft.report.read_bytes().decode(errors="replace")
    draft.report.write_bytes(renamed(page, wire.OUTPUT, draft.video.name).encode())
