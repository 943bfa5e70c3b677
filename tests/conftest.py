import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    """The real recordings and subtitles, which may not be redistributed."""
    if not DATA.is_dir():
        pytest.skip("needs the real recordings: put them in ../shared/data")
    return DATA


@pytest.fixture(scope="session", autouse=True)
def own_servers(tmp_path_factory):
    """No test reaches the Ray, the cluster, the registry or the voices of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        registry = ("MLFLOW_TRACKING_URI", "MLFLOW_REGISTRY_URI")
        for name in ("RAY_ADDRESS", "COSPEECH_URL", "COSPEECH_TOKEN", *registry):
            patch.delenv(name, raising=False)
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        patch.setenv("COSPEECH_VOICES", str(tmp_path_factory.mktemp("voices")))
        yield


@pytest.fixture(scope="session")
def ray(own_servers):
    """One private Ray for all tests. Every `ray_session()` in this process then uses it."""
    from cospeech.training import local_ray

    with local_ray.ray_session():
        yield local_ray.ray


@pytest.fixture(scope="session")
def empty_registry(tmp_path_factory):
    """Made once and copied, because MLflow takes seconds to create its tables."""
    from cospeech.registry.store import Client

    file = tmp_path_factory.mktemp("registry") / "mlflow.db"
    Client(f"sqlite:///{file}").search_registered_models()
    return file


@pytest.fixture
def mlflow(empty_registry, tmp_path_factory, monkeypatch):
    """The client of a new registry, which stands where the user's would."""
    from cospeech import registry
    from cospeech.registry import store, versions

    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
    monkeypatch.setattr(versions, "cache_dir", registry.folder)
    registry.folder().mkdir()
    shutil.copy(empty_registry, registry.database())
    return store.connect()


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share costly fixtures go to one worker: a file's, or a whole folder's."""
    for item in items:
        place = item.path.relative_to(Path(__file__).parent).parts[0]
        item.add_marker(pytest.mark.xdist_group(place))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and os.environ.get("CI") and not item.get_closest_marker("gpu"):
        report.outcome = "failed"
        report.longrepr = f"only GPU tests may skip in CI: {report.longrepr[2]}"
    return report
