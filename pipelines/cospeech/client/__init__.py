"""The client of the job API. It needs none of the server's packages, and loads no model."""

from cospeech.client.api import Client
from cospeech.client.batch import Outcome
from cospeech.client.connection import ServerError
from cospeech.client.deadline import WaitError

__all__ = ["Client", "Outcome", "ServerError", "WaitError"]
