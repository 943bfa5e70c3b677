"""Bringing the schema up to date."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from sqlalchemy import Connection, Engine, func, select

VERSION_TABLE = "cospeech_version"  # MLflow may share the database, and it uses Alembic's own name


def configure(connection: Connection) -> Config:
    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(Path(__file__).parent / "migrations"))
    return config


def migrate(database: Engine) -> None:
    """In one transaction, and one process at a time."""
    with database.begin() as connection:
        connection.execute(select(func.pg_advisory_xact_lock(func.hashtext(VERSION_TABLE))))
        command.upgrade(configure(connection), "head")
