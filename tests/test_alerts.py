"""Each alert fires when it should, and only then, by Prometheus's own rule tester."""

from dataclasses import dataclass

import pytest
import yaml
from monitoring import RULES, check_with_promtool

ALERTS = [rule for group in yaml.safe_load(RULES.read_text())["groups"] for rule in group["rules"]]


@dataclass(frozen=True)
class Story:
    alert: str
    name: str
    series: dict[str, str]  # a sample a minute, in promtool's notation
    minute: int
    fires: dict[str, str] | None = None  # with these labels


def stories(alert, minute, firing, quiet, **labels):
    return [
        *(Story(alert, name, series, minute, labels) for name, series in firing.items()),
        *(Story(alert, name, series, minute) for name, series in quiet.items()),
    ]


def jobs(queued, running):
    return {'cospeech_jobs{state="queued"}': queued, 'cospeech_jobs{state="running"}': running}


def ended(**states):
    return {f'cospeech_jobs_finished_total{{state="{state}"}}': n for state, n in states.items()}


def speak(**metrics):
    return {f'cospeech_{metric}{{stage="speak"}}': values for metric, values in metrics.items()}


def strokes(model, counted, met):
    return {
        f'cospeech_strokes_total{{model="{model}"}}': counted,
        f'cospeech_strokes_met_total{{model="{model}"}}': met,
    }


UP = 'up{job="cospeech"}'
REDIS = 'cospeech_server_up{server="redis"}'
STALLED = "cospeech_stalled_seconds"
UNLOADED = "cospeech_model_load_failures_total"
# It met 80% for two hours, and was then replaced.
RETIRED = strokes("old", "0+10x120 1200x90", "0+8x120 960x90")

STORIES = [
    *stories(
        "CospeechKeeperDown",
        10,
        firing={"no answer": {UP: "1 0x10"}},
        quiet={
            "a restart": {UP: "1x6 0 0 1 1"},
            "a new pod": {
                'up{job="cospeech",pod="a"}': "0x10",
                'up{job="cospeech",pod="b"}': "1x10",
            },
        },
    ),
    Story("CospeechKeeperDown", "no target", {'up{job="other"}': "1x10"}, 10, {"job": "cospeech"}),
    *stories(
        "CospeechServerDown",
        10,
        firing={"down": {REDIS: "1 0x10", 'cospeech_server_up{server="s3"}': "1x10"}},
        quiet={"a restart": {REDIS: "1x7 0x3"}},
        server="redis",
    ),
    *stories(
        "CospeechJobStuck",
        22,
        firing={"no progress": {STALLED: "0+60x22"}},
        quiet={"a slow task": {STALLED: "0+60x12 0+60x12"}},
    ),
    *stories(
        "CospeechJobsNotStarting",
        12,
        firing={"none admitted": jobs("5x12", "0x12")},
        quiet={"a long queue": jobs("500x12", "16x12"), "idle": jobs("0x12", "0x12")},
    ),
    *stories(
        "CospeechJobsFailing",
        30,
        firing={"a third": ended(failed="0+1x30", succeeded="0+2x30", cancelled="0+9x30")},
        quiet={
            "a tenth": ended(failed="0+1x30", succeeded="0+9x30"),
            "one bad video": ended(failed="0x10 1x20", succeeded="0x30"),
        },
    ),
    *stories(
        "CospeechLagGrowing",
        30,
        firing={"growing": speak(lag="0+2x30")},
        quiet={
            "level": speak(lag="64x30"),
            "a burst that drains": speak(lag="0x5 100-2x25"),
            "a burst that is held level": speak(lag="0x5 64x25"),
            "small": speak(lag="0+0.5x30"),
        },
        stage="speak",
    ),
    *stories(
        "CospeechQueueGrowing",
        160,
        firing={"an overload": jobs("0+5x160", "16x160")},
        quiet={"one large batch": jobs("0+100x30 3000-5x130", "16x160")},
    ),
    *stories(
        "CospeechStageHasNoReplica",
        12,
        firing={"none starts": speak(backlog="3x12", replicas="0x12")},
        quiet={
            "scaled to zero": speak(backlog="0x12", replicas="0x12"),
            "a slow start": speak(backlog="3x12", replicas="0x8 1x4"),
        },
        stage="speak",
    ),
    *stories(
        "CospeechDeadLetters",
        40,
        firing={"the first": speak(dead_letters_total="0x38 1x2")},
        quiet={"an old one": speak(dead_letters_total="0x5 1x35")},
        stage="speak",
    ),
    *stories(
        "CospeechModelLoadFailing",
        20,
        firing={"just now": {UNLOADED: "0x18 1x2"}},
        quiet={"mended": {UNLOADED: "0 3x20"}},
    ),
    *stories(
        "CospeechQualityDrop",
        200,
        firing={
            "a worse version": RETIRED | strokes("new", "_x120 0+10x90", "_x120 0+5x90"),
            "the same version": strokes("new", "0+10x210", "0+8x120 964+4x90"),
        },
        quiet={
            "nearly as good": RETIRED | strokes("new", "_x120 0+10x90", "_x120 0+7x90"),
            "too few strokes": RETIRED | strokes("new", "_x120 0+2x90", "_x120 0x90"),
            "always low": strokes("new", "0+10x210", "0+3x210"),
        },
        model="new",
    ),
]


def promtool_test(story, namespace=None):
    def placed(series):
        name, _, labels = series.rstrip("}").partition("{")
        return f'{name}{{namespace="{namespace}",{labels}}}' if namespace else series

    labels = dict(story.fires or {})
    # `absent` has no series to take a namespace from.
    if namespace and "job" not in labels:
        labels["namespace"] = namespace
    wanted = ",".join(f'{name}="{value}"' for name, value in labels.items())
    firing = f'ALERTS{{alertname="{story.alert}",alertstate="firing"}}'
    return {
        "name": f"{story.name}, in the namespace {namespace}",
        "interval": "1m",
        "input_series": [{"series": placed(s), "values": v} for s, v in story.series.items()],
        "promql_expr_test": [
            {
                "expr": f"sum without (alertname, alertstate, severity) ({firing})",
                "eval_time": f"{story.minute}m",
                "exp_samples": []
                if story.fires is None
                else [{"labels": f"{{{wanted}}}", "value": 1}],
            }
        ],
    }


@pytest.mark.parametrize("rule", ALERTS, ids=lambda rule: rule["alert"])
def test_an_alert_fires_and_stays_quiet(rule, tmp_path):
    own = [story for story in STORIES if story.alert == rule["alert"]]
    assert {story.fires is None for story in own} == {True, False}
    tests = [promtool_test(story, namespace) for story in own for namespace in (None, "dubbing")]
    check_with_promtool(tests, tmp_path, RULES)


def test_a_message_gives_the_stage_the_figure_and_the_remedy(tmp_path):
    [rule] = (rule for rule in ALERTS if rule["alert"] == "CospeechLagGrowing")
    summary = "The lag of speak has grown for 15 minutes, to 60 tasks."
    alert = {
        "exp_labels": {"stage": "speak", "severity": "warning"},
        "exp_annotations": rule["annotations"] | {"summary": summary},
    }
    test = {
        "interval": "1m",
        "input_series": [{"series": 'cospeech_lag{stage="speak"}', "values": "0+2x30"}],
        "alert_rule_test": [
            {"alertname": rule["alert"], "eval_time": "30m", "exp_alerts": [alert]}
        ],
    }
    check_with_promtool([test], tmp_path, RULES)


def test_the_manual_lists_every_alert():
    manual = (RULES.parents[3] / "docs/monitoring.md").read_text()
    assert [rule["alert"] for rule in ALERTS if f"`{rule['alert']}`" not in manual] == []
