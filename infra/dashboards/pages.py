"""What each dashboard shows."""

from dashboards.grafana import Json, bars, choice, dashboard, lines, names, number, repeated
from dashboards.promql import count, gain, quantile, rate, series, share, total

_NAMESPACE = choice("namespace", 'up{job="cospeech"}')


def jobs() -> Json:
    def ended(state: str) -> str:
        return count(series("jobs_finished_total", f'state="{state}"'))

    video = series("video_seconds_total")
    active = series("jobs", 'state=~"queued|running"')
    hits = series("cache_total", 'result="hit"')
    headline = [
        number("Queued", "Jobs that wait.", "short", total(series("jobs", 'state="queued"'))),
        number("Running", "Jobs in flight.", "short", total(series("jobs", 'state="running"'))),
        number("Succeeded", "In the time range.", "short", ended("succeeded")),
        number("Failed", "In the time range.", "short", ended("failed"), red_from=1),
        number("Video dubbed", "In the time range.", "s", count(video)),
        number(
            "Longest stall",
            "The longest that a running job has gone with no progress.",
            "s",
            f"max({series('stalled_seconds')})",
            red_from=15 * 60,
        ),
    ]
    flow = [
        lines("Jobs", "Those that have not ended.", "short", {"{{state}}": total(active, "state")}),
        lines(
            "Jobs ended a minute",
            "By how they ended.",
            "short",
            {"{{state}}": f"60 * {rate(series('jobs_finished_total'), 'state')}"},
        ),
    ]
    speed = [
        lines(
            "Throughput",
            "Seconds of video dubbed in a second, over 10 minutes. A video counts when it ends.",
            "short",
            {"video": total(f"rate({video}[10m])")},
        ),
        lines(
            "Time a job takes",
            "Of the jobs that ended in the last 10 minutes.",
            "s",
            {"median": quantile(0.5, "job_seconds"), "95%": quantile(0.95, "job_seconds")},
        ),
    ]
    support = [
        bars(
            "Work saved",
            "The share of look-ups in the time range that found an earlier job's result.",
            "percentunit",
            {"{{cache}}": share(count(hits, "cache"), count(series("cache_total"), "cache"))},
        ),
        lines(
            "Servers down",
            "1 while the keeper cannot use a server.",
            "short",
            {"{{server}}": f"1 - min by (server) ({series('server_up')})"},
        ),
    ]
    return dashboard("jobs", "Jobs", [_NAMESPACE], [headline, flow, speed, support])


def stages() -> Json:
    def by_stage(title: str, description: str, unit: str, query: str) -> Json:
        return lines(title, description, unit, {"{{stage}}": query})

    def gauge(metric: str, description: str) -> Json:
        return by_stage(metric.capitalize(), description, "short", total(series(metric), "stage"))

    def tasks(matcher: str, by: str) -> str:
        return f"60 * {rate(series('tasks_total', matcher), by)}"

    load = [
        gauge("lag", "Tasks in the stage's topic that are not yet done. Replicas scale on it."),
        gauge("backlog", "All tasks not yet done, with those that are held back from the topic."),
        gauge("replicas", "Consumers that are working on the stage."),
    ]
    latency = [
        by_stage(
            f"Time a task takes, {name}",
            "Of the tasks that ended in the last 10 minutes.",
            "s",
            quantile(fraction, "task_seconds", "stage"),
        )
        for name, fraction in (("median", 0.5), ("95%", 0.95))
    ]
    work = [
        by_stage(
            "Tasks done a minute",
            "A task is a chunk of video, a line, or a whole job, as the stage takes them.",
            "short",
            tasks('outcome="done"', "stage"),
        ),
        by_stage(
            "Cores used",
            "A task's CPU time counts when it ends.",
            "short",
            rate(series("task_cpu_seconds_total"), "stage"),
        ),
    ]
    faults = [
        lines(
            "Tasks not done a minute",
            "Failed for good, to be tried again, or dropped as a harmless duplicate.",
            "short",
            {"{{outcome}}": tasks('outcome!="done"', "outcome")},
        ),
        bars(
            "Dead letters",
            "Tasks that failed on every attempt, in the time range.",
            "short",
            {"{{stage}}": count(series("dead_letters_total"), "stage")},
        ),
    ]
    return dashboard("stages", "Stages", [_NAMESPACE], [load, latency, work, faults])


def quality() -> Json:
    def measure(title: str, description: str, part: str, whole: str) -> list[Json]:
        def over(span: str) -> dict[str, str]:
            gains = (gain(series(metric), "model", span) for metric in (part, whole))
            return {"{{model}}": share(*gains)}

        counted = {"{{model}}": f"{gain(series(whole), 'model', '$__range')} > 0"}
        return [
            bars(title, f"{description} In the time range.", "percentunit", over("$__range")),
            lines(f"{title}, by the hour", description, "percentunit", over("1h")),
            bars(
                f"{whole.removesuffix('_total').capitalize()} counted",
                "In the time range. A share of a few hundred or fewer is rough.",
                "short",
                counted,
            ),
        ]

    serving = [
        names(
            "Serving",
            "The version that new jobs get.",
            {"{{model}} {{version}}": f"max by (model, version) ({series('model_info')})"},
        ),
        number(
            "Failures to load a model",
            "In the time range.",
            "short",
            count(series("model_load_failures_total")),
            red_from=1,
        ),
    ]
    met = measure(
        "Strokes met",
        "The share of gesture strokes that the plan put a word on. Higher is better.",
        "strokes_met_total",
        "strokes_total",
    )
    rushed = measure(
        "Lines rushed",
        "The share of lines that were too long for their slots. Lower is better.",
        "lines_rushed_total",
        "lines_total",
    )
    return dashboard("quality", "Quality", [_NAMESPACE], [serving, met, rushed])


def experts() -> Json:
    chosen = series("expert_tokens_total", 'model=~"$model"', 'moe=~"$moe"')

    def shares(span: str, by: str) -> str:
        each, mixture = gain(chosen, f"{by}, expert", span), gain(chosen, by, span)
        return f"{each} / ignoring (expert) group_left () ({mixture} > 0)"

    hourly = shares("1h", "model, moe")
    balance = [
        lines(
            "The busiest expert's share",
            "Of its mixture's tokens in an hour. With 8 experts, an even share is 12.5%.",
            "percentunit",
            {"{{model}} {{moe}}": f"max without (expert) ({hourly})"},
        ),
        lines(
            "Experts in use",
            "Those that were given over 1% of their mixture's tokens in an hour.",
            "short",
            {"{{model}} {{moe}}": f"count without (expert) ({hourly} > 0.01)"},
        ),
    ]
    load = bars(
        "Load of the $moe mixture",
        "Each expert's share of the tokens in the time range.",
        "percentunit",
        {"{{model}} expert {{expert}}": f"sort_desc({shares('$__range', 'model, moe')})"},
    )
    choices = [choice(label, series("expert_tokens_total")) for label in ("model", "moe")]
    rows = [balance, [repeated(load, "moe")]]
    return dashboard("experts", "Experts", [_NAMESPACE, *choices], rows)


def gpus() -> Json:
    def field(title: str, name: str, unit: str) -> Json:
        # The pod's namespace is renamed if Prometheus gives the exporter's own. The host's label
        # is spelt two ways, by the exporter's release.
        held = " or ".join(
            f'DCGM_FI_DEV_{name}{{{label}=~"$namespace"}}'
            for label in ("namespace", "exported_namespace")
        )
        query = f"max by (Hostname, hostname, gpu) ({held})"
        description = f"DCGM_FI_DEV_{name}. Empty unless Prometheus scrapes NVIDIA's dcgm-exporter."
        return lines(title, description, unit, {"{{Hostname}}{{hostname}} GPU {{gpu}}": query})

    rows = [
        [field("Time busy", "GPU_UTIL", "percent"), field("Memory used", "FB_USED", "mbytes")],
        [field("Power", "POWER_USAGE", "watt"), field("Temperature", "GPU_TEMP", "celsius")],
    ]
    return dashboard("gpus", "GPUs", [_NAMESPACE], rows)
