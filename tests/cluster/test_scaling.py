"""Replicas follow the lag. No request ever reaches Serve, so nothing else could move them."""

from watching import Trap, metrics, until


def test_lag_adds_a_replica_and_its_absence_removes_it(stack, servers, client, talk):
    until(lambda: len(stack.replicas("pose")) == 1)
    # Early, or ingest could wait for the trapped job's lock, and never begin the other jobs.
    with Trap(servers, "pose", early=True):
        jobs = [client.submit(*talk.anew()) for _ in range(6)]  # one replica takes a lag of 5
        until(lambda: metrics(stack).get(("replicas", "pose")) == 2)
        assert metrics(stack)["lag", "pose"] >= 6
        assert [len(stack.replicas(stage)) for stage in ("tokenize", "speak")] == [1, 1]
    for job in jobs:
        client.delete(job)
    until(lambda: metrics(stack).get(("replicas", "pose")) == len(stack.replicas("pose")) == 1)
