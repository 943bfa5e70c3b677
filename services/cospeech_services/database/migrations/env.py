"""Run by Alembic, on the connection that ``migrate`` gives it."""

from alembic import context

from cospeech_services.database.migrate import VERSION_TABLE
from cospeech_services.database.tables import metadata

context.configure(
    context.config.attributes["connection"], target_metadata=metadata, version_table=VERSION_TABLE
)
context.run_migrations()
