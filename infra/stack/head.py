"""The process that holds a stack's Ray: `python -m stack.head FOLDER`.

`ray start` would report to Ray's maker even with usage statistics off, and its REST API needs a
dashboard of nine more processes. So this is a driver, and it takes the two requests of that API
that the stack has a use for on a socket in the stack's private folder.
"""

import json
import os
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Listener
from pathlib import Path
from typing import Any

import ray
from ray import serve
from ray.serve._private.api import serve_start
from ray.serve._private.client import ServeControllerClient
from ray.serve.schema import ServeDeploySchema


def hold(folder: Path) -> None:
    ray.init(
        "local",
        include_dashboard=False,
        resources={"TPU": 0},  # finding one would ask a metadata address
        object_store_memory=2**27,  # media and tensors go through S3
        _temp_dir=str(folder / "ray"),
    )
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # Ray's own handler would not drain
    threading.Thread(target=_share_fate, daemon=True).start()
    try:
        client = serve_start(proxy_location="Disabled")
        _answer(client, json.loads((folder / "config/serve.json").read_text()))
        (folder / "ray/head.sock").unlink(missing_ok=True)
        with Listener(str(folder / "ray/head.sock")) as listener:
            while True:
                # A caller may give up, and a bad configuration is its caller's problem.
                with suppress(OSError, EOFError), listener.accept() as connection:
                    config = connection.recv()
                    try:
                        connection.send(_answer(client, config))
                    except ValueError as error:
                        connection.send(str(error))
    except SystemExit:
        serve.shutdown()
    finally:
        ray.shutdown()


def _share_fate() -> None:
    """Ends with Ray's node, so that the supervisor starts both again."""
    node: Any = ray._private.worker._global_node
    node.all_processes["raylet"][0].process.wait()
    os._exit(1)


def _answer(client: ServeControllerClient, config: dict[str, Any] | None) -> dict[str, Any]:
    if config is not None:
        client.deploy_apps(ServeDeploySchema.model_validate(config))
    return json.loads(json.dumps(client.get_serve_details()))  # so the caller need not load Ray


if __name__ == "__main__":
    hold(Path(sys.argv[1]))
