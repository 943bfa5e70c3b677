"""The servers that the services stand on, and the variables by which those reach them."""

import base64
import sys

import bcrypt

from stack import kafka, postgresql
from stack.paths import BIN, CHECKOUT
from stack.place import LOOPBACK, Place
from stack.program import Program, answers, replies

SERVERS = ("kafka", "postgresql", "minio", "redis", "mlflow", "prometheus")
USER = "cospeech"


def servers(place: Place) -> list[Program]:
    kinds = (kafka.kafka, postgresql.postgresql, _minio, _redis, _mlflow, _prometheus)
    return [kind(place) for kind in kinds]


def connections(place: Place) -> dict[str, str]:
    database = f"{postgresql.USER}@{place.address('postgresql')}/{postgresql.DATABASE}"
    return {
        "COSPEECH_DATABASE_URL": f"postgresql://{database}",
        "COSPEECH_DATABASE_PASSWORD": place.secret("postgresql"),
        "COSPEECH_KAFKA_SERVERS": place.address("kafka"),
        "COSPEECH_KAFKA_PROTOCOL": "SASL_PLAINTEXT",
        "COSPEECH_KAFKA_USER": kafka.USER,
        "COSPEECH_KAFKA_PASSWORD": place.secret("kafka"),
        "COSPEECH_S3_URL": place.url("minio"),
        "COSPEECH_S3_ACCESS_KEY": USER,
        "COSPEECH_S3_SECRET_KEY": place.secret("minio"),
        "COSPEECH_REDIS_URL": f"redis://{place.address('redis')}/0",
        "COSPEECH_REDIS_PASSWORD": place.secret("redis"),
        "MLFLOW_TRACKING_URI": place.url("mlflow"),
        "MLFLOW_TRACKING_USERNAME": USER,
        "MLFLOW_TRACKING_PASSWORD": place.secret("mlflow"),
    }


def basic(password: str) -> str:
    """The Authorization header for MLflow or Prometheus."""
    return f"Basic {base64.b64encode(f'{USER}:{password}'.encode()).decode()}"


def _minio(place: Place) -> Program:
    return Program(
        "minio",
        (
            *(BIN / "minio", "server", "data/minio", "--quiet"),
            *("--address", place.address("minio"), "--certs-dir", "config/minio"),
        ),
        ready=answers(f"{place.url('minio')}/minio/health/cluster"),
        variables={
            "MINIO_ROOT_USER": USER,
            "MINIO_ROOT_PASSWORD": place.secret("minio"),
            "MINIO_BROWSER": "off",  # its console would listen on every interface
            "MINIO_UPDATE": "off",
            "MINIO_SCANNER_SPEED": "slowest",
        },
    )


def _redis(place: Place) -> Program:
    port, password = place.port("redis"), place.secret("redis")
    file = place.write(
        "config/redis.conf",
        f"bind {LOOPBACK}\nport {port}\nrequirepass {password}\n"
        'dir data/redis\nappendonly yes\nsave ""\nhz 1\nset-proc-title no\nlocale-collate C\n',
    )
    return Program(
        "redis",
        (BIN / "redis-server", file),
        ready=replies(port, f"AUTH {password}\r\nPING\r\n".encode(), b"+PONG"),
        before="mkdir -p data/redis",
    )


def _mlflow(place: Place) -> Program:
    authorization = basic(place.secret("mlflow"))
    search = f"{place.url('mlflow')}/api/2.0/mlflow/registered-models/search"
    return Program(
        "mlflow",
        (
            sys.executable,
            "-m",
            "stack.registry",
            place.short / "data/mlflow",
            place.port("mlflow"),
        ),
        ready=answers(search, authorization),
        variables={"AUTHORIZATION": authorization, "PYTHONPATH": str(CHECKOUT / "infra")},
    )


def _prometheus(place: Place) -> Program:
    password = place.secret("prometheus")
    # The cheapest hash will do: the password is random, and lies beside it.
    hashed = bcrypt.hashpw(password.encode(), bcrypt.gensalt(rounds=4)).decode()
    web = place.write("config/prometheus-web.yml", {"basic_auth_users": {USER: hashed}})
    keeper = {"job_name": "cospeech", "static_configs": [{"targets": [place.address("keeper")]}]}
    config = place.write(
        "config/prometheus.yml",
        {
            "global": {"scrape_interval": "10s", "evaluation_interval": "10s"},
            "rule_files": [str(CHECKOUT / "helm/cospeech/files/alerts.yaml")],
            "scrape_configs": [keeper],
        },
    )
    return Program(
        "prometheus",
        (
            *(BIN / "prometheus", "--config.file", config, "--web.config.file", web),
            *("--web.listen-address", place.address("prometheus")),
            *("--web.external-url", place.url("prometheus")),
            *("--storage.tsdb.path", "data/prometheus"),
        ),
        ready=answers(f"{place.url('prometheus')}/-/ready", basic(password)),
    )
