"""What the servers hold, and when they let it go."""

import hashlib
import json

import numpy as np
import pytest
from alembic import command
from features import assert_same, made_up
from watching import ended, redis_of, sql, until

from cospeech.features import FeatureError, Key
from cospeech_services.database.migrate import configure


@pytest.fixture
def stored(stack, servers):
    """A job's objects, and a video's rows in Redis."""
    with redis_of(stack) as rows:

        def find(job, video):
            sha256 = hashlib.sha256(video.read_bytes()).hexdigest()
            objects = list(servers.bucket.keys(f"jobs/{job.id}/"))
            return objects, sorted(rows.keys(f"*{sha256}*"))

        yield find


def gone(servers, job):
    return not sql(servers, "SELECT 1 FROM jobs WHERE id = :id", id=job.id)


def test_the_migrations_make_the_tables_that_the_code_declares(servers):
    with servers.database.connect() as connection:
        command.check(configure(connection))


def test_features_go_with_the_last_job_that_used_them(servers, client, talk, stored):
    video, script = talk.anew()
    first, second = ended(client, [client.submit(video, script) for _ in range(2)])
    until(lambda: all("/out" in key for key in stored(first, video)[0]))
    outputs, rows = stored(first, video)
    assert len(outputs) == 6 and len(rows) == 2  # gestures and scores; the tracks have gone

    client.delete(first)
    until(lambda: gone(servers, first))
    assert stored(first, video) == ([], rows) and stored(second, video)[0]

    aged = "UPDATE jobs SET finished_at = now() - :days * interval '1 day' WHERE id = :id"
    sql(servers, aged, days=30.01, id=second.id)
    until(lambda: gone(servers, second))
    assert stored(second, video) == ([], [])


def test_a_job_that_is_deleted_while_it_runs_leaves_nothing(servers, client, talk, stored):
    video, script = talk.anew()
    job = client.submit(video, script)
    until(lambda: "pose" in client.job(job).stages)
    client.delete(job)
    until(lambda: gone(servers, job))
    assert stored(job, video) == ([], [])


def test_logs_are_json_and_follow_a_job_through_every_stage(stack, batch):
    def stages():
        lines = (stack.log("consume") + stack.log("ray")).splitlines()
        records = [json.loads(one[one.index("{") :]) for one in lines if batch[0].id in one]
        return {one["stage"] for one in records if one["job"] == batch[0].id}

    assert until(lambda: stages() == batch[0].stages.keys())


def test_the_feature_store_gives_back_every_bit_and_says_what_it_has_lost(servers):
    features, gestures = servers.features, made_up(130, crop_px=0)
    key, scores = Key("made up", "one"), Key("made up", "scored")
    features.write_gestures(key, gestures)
    features.write_scores(scores, gestures)
    assert_same(features.read_gestures(key, scores, 130), gestures)

    near = features.read_around(key, scores, 130, 118, 123, crops=False)
    np.testing.assert_array_equal(near.speed[11_800:12_300], gestures.speed[11_800:12_300])
    assert len(near.times_s) < len(gestures.times_s)
    for one in (key, scores):
        features.drop(one, 130)
    with pytest.raises(FeatureError, match="Retry the job"):
        features.read_gestures(key, None, 130)
