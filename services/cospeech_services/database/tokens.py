"""Bearer tokens. They are long and random, so a plain hash is as good as a slow one."""

import hashlib
import secrets
from dataclasses import dataclass

from sqlalchemy import Connection, Row, select, update
from sqlalchemy.dialects.postgresql import insert

from cospeech.errors import OptionError
from cospeech.wire import Quota
from cospeech_services.database import voices
from cospeech_services.database.tables import tokens
from cospeech_services.settings import Settings


@dataclass(frozen=True)
class Caller:
    id: int
    quota: Quota


def create(
    connection: Connection, name: str, admin: bool, max_bytes: int | None, max_queued: int | None
) -> str:
    """A name whose token was revoked gets a new one, and keeps its jobs."""
    secret = f"cospeech_{secrets.token_urlsafe(32)}"
    quotas = {"max_bytes": max_bytes, "max_queued": max_queued}
    values = {"admin": admin, "sha256": _hash(secret), **quotas}
    stored = insert(tokens).values(name=name, **values)
    stored = stored.on_conflict_do_update(
        index_elements=["name"], set_=values, where=tokens.c.sha256.is_(None)
    )
    if not connection.scalar(stored.returning(tokens.c.id)):
        raise OptionError(f"there is a token named {name!r}. Revoke it first, or choose another.")
    return secret


def set_admin(connection: Connection, secret: str) -> None:
    values = {"admin": True, "sha256": _hash(secret)}
    stored = insert(tokens).values(name="admin", **values)
    connection.execute(stored.on_conflict_do_update(index_elements=["name"], set_=values))


def revoke(connection: Connection, name: str) -> None:
    """Its saved voices go with it."""
    if not (token_id := connection.scalar(select(tokens.c.id).filter_by(name=name))):
        raise OptionError(f"no token is named {name!r}. `cospeech-server token list` shows them.")
    # The hash goes last: changing it blocks a job that is saving a voice, which this waits for.
    lock(connection, token_id)
    voices.forget(connection, token_id)
    connection.execute(update(tokens).filter_by(id=token_id).values(sha256=None))


def find(connection: Connection, secret: str, settings: Settings) -> Caller | None:
    row = connection.execute(select(tokens).filter_by(sha256=_hash(secret))).first()
    return Caller(row.id, _quota(row, settings)) if row else None


def listed(connection: Connection, settings: Settings) -> list[Quota]:
    valid = select(tokens).where(tokens.c.sha256.is_not(None)).order_by(tokens.c.name)
    return [_quota(row, settings) for row in connection.execute(valid)]


def lock(connection: Connection, token_id: int) -> bool:
    """Held while a token's jobs or voices are counted against a limit. False if it is revoked."""
    own = select(tokens.c.sha256).filter_by(id=token_id).with_for_update(key_share=True)
    return connection.scalar(own) is not None


def _quota(row: Row, settings: Settings) -> Quota:
    return Quota(
        name=row.name,
        admin=row.admin,
        max_bytes=row.max_bytes or settings.max_bytes,
        max_queued=row.max_queued or settings.max_queued,
        translators=settings.offered_translators,
    )


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
