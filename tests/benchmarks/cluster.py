"""A mixed batch on the local stack, against the same dubs by `cospeech.dub` in one warm process.

Usage: cluster.py [JOBS]
"""

import csv
import multiprocessing
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path

import numpy as np
import psutil
from costs import watched
from recordings import join_talk
from subjects import clips_to_test

import cospeech
from cospeech.plan import Plan
from cospeech_services.servers import Servers
from cospeech_services.stages import STAGES

ROOT = Path(__file__).resolve().parents[2]
sys.path += [str(ROOT / "infra"), str(ROOT / "tests/cluster")]

from watching import client_of, metrics, redis_of, settings_of, sql, unseen, until  # noqa: E402

from stack import Stack  # noqa: E402
from stack.serve import sized  # noqa: E402

LISTED = 100_000
OPTIONS = ({}, {}, {}, {}, {"voice": "am_michael"}, {"model": "none"}, {}, {"gestures": "off"})


def mixed(folder, count):
    """Real clips. In each 25, one is a minute of 720p, and one is cut short."""
    clips, options = cycle(clips_to_test(folder)), cycle(OPTIONS)
    talk, talk_script, *_ = join_talk(folder, 60)
    for place in range(count):
        clip = next(clips)
        video, script = (talk, talk_script) if place % 25 == 5 else (clip.video, clip.script)
        video = unseen(video, folder)
        if place % 25 == 15:
            video.write_bytes(video.read_bytes()[:1000])
        yield {"video": video, "script": script} | next(options)


def dub_all(first, orders):
    """The seconds that it takes once ``first`` has loaded the models, and each plan's lines."""
    cospeech.dub(**first)
    began_s, lines = time.perf_counter(), {}
    for order in orders:
        with suppress(cospeech.CospeechError):
            lines[order["video"]] = cospeech.dub(**order).plan.lines
    return time.perf_counter() - began_s, lines


def locally(first, orders):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(dub_all, first, orders).result()


def each_process(stack, read):
    total = 0
    for process in stack.processes():
        with suppress(psutil.NoSuchProcess):
            total += read(process)
    return total


def run_batch(stack, client, orders, folder):
    """From the first upload to the last download."""
    with (folder / "batch.csv").open("w") as file:
        table = csv.DictWriter(file, ["video", "script", "voice", "model", "gestures"])
        table.writeheader()
        table.writerows(orders)
    ended, memory = [], []

    def note(outcome):
        ended.append(outcome)
        if len(ended) % 10 == 0:
            size_gb = each_process(stack, lambda one: one.memory_full_info().pss) / 1e9
            replicas = sum(metrics(stack)["replicas", stage] for stage in STAGES)
            memory.append(f"{size_gb:.2f} ({replicas:.0f})")

    began_s = time.perf_counter()
    outcomes = client.batch(folder / "batch.csv", wait=True, output=folder / "out", on_outcome=note)
    wall_s = time.perf_counter() - began_s
    print(f"GB in the whole stack (and consumers) after every tenth job: {', '.join(memory)}")
    return wall_s, outcomes


def stored_bytes(stack, servers):
    until(lambda: not sql(servers, "SELECT 1 FROM jobs WHERE untidy"))
    with redis_of(stack) as store:
        used = store.info("memory")["used_memory"]
    rows = "SELECT pg_total_relation_size('jobs') + pg_total_relation_size('files')"
    outputs = "SELECT coalesce(sum(size_bytes), 0)::bigint FROM files"
    found = {"PostgreSQL": sql(servers, rows)[0][0], "S3": sql(servers, outputs)[0][0]}
    return Counter(found | {"Redis": used})


def show_costs(spent, stored, orders):
    video_s = spent["video_seconds_total",]
    print(f"For each of {video_s:.0f} s of video:\n| Stage | Pieces | CPU (s) | Busy (s) |")
    for stage in STAGES[:-1]:
        keys = ("tasks_total", "done"), ("task_cpu_seconds_total",), ("task_seconds_sum",)
        print(f"| {stage} | {' | '.join(f'{spent[*k, stage] / video_s:.3f}' for k in keys)} |")
    stored["uploads"] = sum(order["video"].stat().st_size for order in orders)
    hours = video_s / 3600
    for name, size in stored.items():
        print(f"{name}: {size / hours / 1e6:.1f} MB an hour, {size / len(orders):.0f} B a job")


def show_second_dub(client, order):
    for name in ("first", "second"):
        job = client.wait(client.submit(**order))
        took_s = (job.finished_at - job.created_at).total_seconds()
        print(f"A {name} dub of {job.duration_s:.0f} s: {took_s:.1f} s in {', '.join(job.stages)}")


def show_listing(servers, client):
    copied = "token_id, kind, name, state, lane, options, inputs, facts, progress, finished_at"
    sql(
        servers,
        f"INSERT INTO jobs (id, {copied}) SELECT md5(n::text), {copied} FROM "
        "(SELECT * FROM jobs WHERE state = 'succeeded' LIMIT 1) AS one, generate_series(1, :n) n",
        n=LISTED,
    )
    http = client._connection.http
    for query in ({"limit": 100}, {"limit": 1000}, {"limit": 100, "state": "failed"}):
        times_ms, count, cursor = [], 0, {}
        while None not in cursor.values():
            began_s = time.perf_counter()
            reply = http.get("/v1/jobs", params=query | cursor)
            times_ms.append(1000 * (time.perf_counter() - began_s))
            page = reply.json()
            count, cursor = count + len(page["jobs"]), {"cursor": page["next"]}
        median, high, most = np.percentile(times_ms, [50, 99, 100])
        print(f"{count} jobs by {query}: median {median:.0f} ms, 99% {high:.0f}, most {most:.0f}")


@contextmanager
def warm_stack(folder, first):
    """A stack and its client, once the job ``first`` has loaded the models."""
    with Stack(folder / "stack", stages=sized()).up() as stack, client_of(stack) as client:
        client.wait(client.submit(**first))
        yield stack, client


def one_job(folder, first, order):
    """What the whole stack spends on a video that it has not seen, from upload to the job's end."""
    order = order | {"video": unseen(order["video"], folder)}
    with warm_stack(folder, first) as (stack, client), watched(stack.processes) as cost:
        job = client.wait(client.submit(**order))
    if job.state != "succeeded":
        sys.exit(f"The cluster's job did not succeed: {job}")
    return cost


def main(folder, count):
    first, *orders = mixed(folder, count + 1)
    # Half before and half after, in case the machine's speed drifts. No stack runs meanwhile.
    early_s, early = locally(first, orders[: count // 2])
    with warm_stack(folder, first) as (stack, client):
        servers = Servers(settings_of(stack))
        counted, stored = Counter(metrics(stack)), stored_bytes(stack, servers)
        cpu_s = each_process(stack, lambda one: sum(one.cpu_times()[:4]))
        cluster_s, outcomes = run_batch(stack, client, orders, folder)
        cpu_s = each_process(stack, lambda one: sum(one.cpu_times()[:4])) - cpu_s
        spent = Counter(metrics(stack)) - counted
        print(f"{dict(Counter(one.job.state for one in outcomes))}; {cpu_s:.0f} s of CPU in all")
        show_costs(spent, stored_bytes(stack, servers) - stored, orders)
        talk, script, *_ = join_talk(folder, 60)
        show_second_dub(client, {"video": unseen(talk, folder), "script": script})
        show_listing(servers, client)
    late_s, late = locally(first, orders[count // 2 :])

    plans = {one.order.video: one.outputs.plan.read_text() for one in outcomes if one.outputs}
    local, read = early | late, Plan.model_validate_json
    same = sum(read(plan).lines == local.get(video) for video, plan in plans.items())
    print(f"{len(plans)} dubs on the cluster and {len(local)} locally; {same} have the same plan")
    print(f"The cluster took {cluster_s:.0f} s, and the local path {early_s:.0f} + {late_s:.0f} s:")
    print(f"{(early_s + late_s) / cluster_s:.0%} of its throughput")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 100)
