"""The connections to PostgreSQL, Kafka, S3 and Redis. Each is made when it is first used."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from sqlalchemy import Engine

from cospeech_services.database import connect
from cospeech_services.servers.bucket import Bucket
from cospeech_services.settings import Settings

if TYPE_CHECKING:
    from cospeech_services.servers.broker import Broker
    from cospeech_services.servers.features import Features


class Servers:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.database: Engine = connect(settings)
        self.bucket = Bucket(settings)

    @cached_property
    def broker(self) -> Broker:
        from cospeech_services.servers.broker import Broker

        return Broker(self.settings)

    @cached_property
    def features(self) -> Features:
        with _without("torch"):  # Feast would load it, at 500 MB, for a method that is not used
            from cospeech_services.servers.features import Features

        return Features(self.settings)


@contextmanager
def _without(package: str) -> Iterator[None]:
    """Unless it is loaded already, it seems not to be installed."""
    modules: dict[str, object] = vars(sys)["modules"]
    loaded = modules.setdefault(package, None)
    try:
        yield
    finally:
        if loaded is None:
            del modules[package]
