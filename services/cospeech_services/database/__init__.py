"""PostgreSQL, which holds the truth about every job. Kafka only says what to look at next."""

from sqlalchemy import Engine, create_engine, make_url

from cospeech_services.settings import Settings


def connect(settings: Settings) -> Engine:
    url = make_url(settings.database_url.get_secret_value()).set(drivername="postgresql+psycopg")
    if settings.database_password:
        url = url.set(password=settings.database_password.get_secret_value())
    return create_engine(
        url,
        pool_pre_ping=True,
        pool_size=2,
        max_overflow=14,
        hide_parameters=True,
        # Without these, a server that vanished would be waited for for a quarter of an hour.
        connect_args={"connect_timeout": 5, "tcp_user_timeout": 30_000, "keepalives_idle": 10},
    )
