"""Media, tensors and models in MinIO or any S3."""

import hashlib
import io
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, cast
from urllib.parse import urlsplit

import urllib3
from minio import Minio, S3Error
from minio.deleteobjects import DeleteObject

from cospeech_services.settings import Settings

_PART_BYTES = 8 * 2**20  # S3 takes 10,000 parts, so this allows 83 GB
_READ_BYTES = 2**18


class Stored(NamedTuple):
    key: str
    size_bytes: int
    sha256: str


class Bucket:
    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.s3_url)
        pool = urllib3.PoolManager(
            timeout=urllib3.Timeout(connect=5, read=120),
            retries=urllib3.Retry(2, backoff_factor=0.2, status_forcelist=(500, 502, 503, 504)),
            maxsize=16,
            ca_certs=settings.ca_file,
        )
        self.name = settings.s3_bucket
        self._s3 = Minio(
            url.netloc,
            settings.s3_access_key,
            settings.s3_secret_key.get_secret_value(),
            secure=url.scheme == "https",
            region=settings.s3_region,
            http_client=pool,
        )

    def exists(self) -> bool:
        return self._s3.bucket_exists(self.name)

    def create(self) -> None:
        if not self.exists():
            self._s3.make_bucket(self.name)

    def has(self, key: str) -> bool:
        try:
            self._s3.stat_object(self.name, key)
        except S3Error as error:
            if error.code != "NoSuchKey":
                raise
            return False
        return True

    def put(self, key: str, content: bytes) -> None:
        self._s3.put_object(self.name, key, io.BytesIO(content), len(content))

    def upload(self, key: str, source: io.Reader[bytes]) -> Stored:
        """Of any length, a part at a time. The object appears whole or not at all."""
        counted = _Counted(source)
        self._s3.put_object(
            self.name,
            key,
            cast(BinaryIO, counted),
            -1,
            part_size=_PART_BYTES,
            num_parallel_uploads=1,
        )
        return Stored(key, counted.size_bytes, counted.hash.hexdigest())

    def stream(self, key: str, offset: int = 0, length: int = 0) -> Iterator[bytes]:
        """A ``length`` of 0 reads to the end. The request is made at once."""
        response = self._s3.get_object(self.name, key, offset, length)

        def pieces() -> Iterator[bytes]:
            with response:
                yield from response.stream(_READ_BYTES)

        return pieces()

    def get(self, key: str, offset: int = 0, length: int = 0) -> bytes:
        return b"".join(self.stream(key, offset, length))

    def download(self, key: str, path: Path) -> Path:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.writelines(self.stream(key))
        return path

    def keys(self, prefix: str) -> Iterator[str]:
        found = self._s3.list_objects(self.name, prefix, recursive=True)
        return (str(one.object_name) for one in found)

    def remove(self, prefix: str, keep: Collection[str] = ()) -> None:
        doomed = (DeleteObject(key) for key in self.keys(prefix) if key not in keep)
        for failure in self._s3.remove_objects(self.name, doomed):
            raise OSError(f"cannot delete {failure.name}: {failure.message}")


class _Counted:
    def __init__(self, source: io.Reader[bytes]) -> None:
        self._source, self.size_bytes, self.hash = source, 0, hashlib.sha256()

    def read(self, size: int) -> bytes:
        data = self._source.read(size)
        self.size_bytes += len(data)
        self.hash.update(data)
        return data
