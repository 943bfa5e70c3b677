"""MLflow's server in one process, behind a password: `python -m stack.registry FOLDER PORT`.

`mlflow server` would load MLflow once more in a parent process, and let in every user of the
machine.
"""

import os
import secrets
import sys
from pathlib import Path

import uvicorn
from mlflow.server import constants
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

from stack.place import LOOPBACK


def guarded(app: ASGIApp, authorization: str) -> ASGIApp:
    refusal = Response(status_code=401, headers={"WWW-Authenticate": 'Basic realm="MLflow"'})

    async def guard(scope: Scope, receive: Receive, send: Send) -> None:
        allowed = scope["type"] == "lifespan" or secrets.compare_digest(
            Headers(scope=scope).get("authorization", "").encode(), authorization.encode()
        )
        await (app if allowed else refusal)(scope, receive, send)

    return guard


def serve(folder: Path, port: int) -> None:
    folder.mkdir(exist_ok=True)
    database = f"sqlite:///{folder / 'mlflow.db'}"
    os.environ.update(
        {
            constants.BACKEND_STORE_URI_ENV_VAR: database,
            constants.REGISTRY_STORE_URI_ENV_VAR: database,
            constants.SERVE_ARTIFACTS_ENV_VAR: "true",
            constants.ARTIFACT_ROOT_ENV_VAR: "mlflow-artifacts:/",
            constants.ARTIFACTS_DESTINATION_ENV_VAR: str(folder / "artifacts"),
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
        }
    )
    from mlflow.server.fastapi_app import app

    application = guarded(app, os.environ.pop("AUTHORIZATION"))
    uvicorn.run(application, host=LOOPBACK, port=port, log_level="warning", ws="none")


if __name__ == "__main__":
    serve(Path(sys.argv[1]), int(sys.argv[2]))
