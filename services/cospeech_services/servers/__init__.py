"""The connections to PostgreSQL, Kafka, S3 and Redis. Each is made when it is first used."""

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
        from cospeech_services.servers.features import Features

        return Features(self.settings)
