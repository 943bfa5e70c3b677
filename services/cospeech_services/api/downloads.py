"""A job's outputs."""

import mimetypes
from pathlib import PurePosixPath
from typing import Annotated

from fastapi import APIRouter, Header, HTTPException, Path
from fastapi.responses import StreamingResponse
from sqlalchemy import Connection, Select, select
from werkzeug.http import parse_range_header

from cospeech.wire import File
from cospeech_services.api.access import PRINTABLE, CallerIs, JobId, ServersAre, own_job, refusal
from cospeech_services.database.tables import files
from cospeech_services.database.tokens import Caller

router = APIRouter(prefix="/jobs/{job_id}/files", tags=["jobs"])


@router.get("")
def list_files(servers: ServersAre, caller: CallerIs, job_id: JobId) -> list[File]:
    with servers.database.connect() as connection:
        rows = connection.execute(_outputs(connection, caller, job_id).order_by(files.c.name))
        return [File(**row._mapping) for row in rows]


@router.get("/{name:path}", response_class=StreamingResponse, responses={206: {}})
def download(
    servers: ServersAre,
    caller: CallerIs,
    job_id: JobId,
    name: Annotated[str, Path(pattern=PRINTABLE)],
    range: Annotated[str | None, Header(description="One range of bytes.")] = None,
) -> StreamingResponse:
    with servers.database.connect() as connection:
        file = connection.execute(_outputs(connection, caller, job_id).filter_by(name=name)).first()
    if not file:
        raise refusal(404, f"the job has no file {name}. Its /files lists them.")
    size = file.size_bytes
    headers = {
        "Accept-Ranges": "bytes",
        "ETag": f'"{file.sha256}"',
        # A report holds its user's text, so no browser may open it as a page of the API's.
        "Content-Disposition": f'attachment; filename="{PurePosixPath(file.name).name}"',
        "X-Content-Type-Options": "nosniff",
    }
    start, stop, status = 0, size, 200
    wanted = parse_range_header(range)
    if wanted and wanted.units == "bytes" and len(wanted.ranges) == 1:  # others may be ignored
        start, stop, _ = slice(*wanted.ranges[0]).indices(size)
        if start >= stop:
            detail = f"the range is past the end of the file's {size} bytes."
            raise HTTPException(416, detail, {"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {start}-{stop - 1}/{size}"
    headers["Content-Length"] = str(stop - start)
    content = servers.bucket.stream(file.key, start, stop - start)
    return StreamingResponse(content, status, headers, mimetypes.guess_file_type(name)[0])


def _outputs(connection: Connection, caller: Caller, job_id: str) -> Select:
    if (state := own_job(connection, caller, job_id).state) != "succeeded":
        raise refusal(409, f"the job's state is {state}. It has files once it has succeeded.")
    return select(files).filter_by(job_id=job_id)
