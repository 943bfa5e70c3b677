"""Each token's saved voices."""

from sqlalchemy import Connection, Row, delete, func, select, update
from sqlalchemy.dialects.postgresql import insert

from cospeech.plan import MatchedVoice
from cospeech.wire import ACTIVE
from cospeech_services.database.tables import jobs, voices

SAVE = "save_voice"  # the option of a job that names the voice which it is to leave


def listed(connection: Connection, token_id: int) -> list[Row]:
    own = select(voices).filter_by(token_id=token_id).order_by(voices.c.name)
    return list(connection.execute(own))


def find(connection: Connection, token_id: int, name: str) -> Row | None:
    return connection.execute(select(voices).filter_by(token_id=token_id, name=name)).first()


def awaited(connection: Connection, token_id: int) -> dict[str, str]:
    """The jobs that will save a voice if they succeed, by its name."""
    name = jobs.c.options[SAVE].astext
    own = select(name, jobs.c.id).where(jobs.c.token_id == token_id, jobs.c.state.in_(ACTIVE))
    return dict(connection.execute(own.where(name.is_not(None))).all())


def store(connection: Connection, token_id: int, name: str, voice: MatchedVoice) -> Row:
    values = {"voice": voice.model_dump(mode="json"), "created_at": func.now()}
    stored = insert(voices).values(token_id=token_id, name=name, **values)
    stored = stored.on_conflict_do_update(index_elements=["token_id", "name"], set_=values)
    return connection.execute(stored.returning(voices)).one()


def remove(connection: Connection, token_id: int, name: str) -> bool:
    return bool(connection.execute(delete(voices).filter_by(token_id=token_id, name=name)).rowcount)


def forget(connection: Connection, token_id: int) -> None:
    """Its jobs go on, and must not leave a voice for the next token of its name."""
    saving = update(jobs).where(jobs.c.token_id == token_id, jobs.c.options.has_key(SAVE))
    connection.execute(saving.values(options=jobs.c.options.op("-")(func.text(SAVE))))
    connection.execute(delete(voices).filter_by(token_id=token_id))
