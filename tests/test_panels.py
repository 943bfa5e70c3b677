"""What the dashboards' queries give for known series. A real batch is in cluster/."""

from monitoring import check_with_promtool, dashboard, filled

from dashboards.files import FOLDER, texts


def shows(page, title, series, samples, **chosen):
    """A promtool test of a panel, two hours into the series."""
    [panel] = (panel for panel in dashboard(page)["panels"] if panel["title"] == title)
    return {
        "name": title,
        "interval": "1m",
        "input_series": [{"series": name, "values": values} for name, values in series.items()],
        "promql_expr_test": [
            {
                "expr": filled(panel["targets"][0]["expr"], **chosen),
                "eval_time": "120m",
                "exp_samples": [{"labels": name, "value": n} for name, n in samples.items()],
            }
        ],
    }


def test_the_chart_has_what_the_source_makes():
    held = {file.name: file.read_text() for file in FOLDER.iterdir()}
    assert held == texts(), "run: PYTHONPATH=infra python -m dashboards.files"


def test_quality_counts_a_first_job_and_outlasts_a_keeper(tmp_path):
    series = {
        'cospeech_strokes_total{model="new",pod="b"}': "_x110 8x10",
        'cospeech_strokes_met_total{model="new",pod="b"}': "_x110 6x10",
        'cospeech_strokes_total{model="old",pod="a"}': "100x90 stale",
        'cospeech_strokes_met_total{model="old",pod="a"}': "90x90 stale",
        'cospeech_strokes_total{model="old",pod="b"}': "_x92 120x30",
        'cospeech_strokes_met_total{model="old",pod="b"}': "_x92 100x30",
        'cospeech_strokes_total{model="unused",pod="b"}': "5x120",
        'cospeech_strokes_met_total{model="unused",pod="b"}': "4x120",
    }
    samples = {'{model="new"}': 0.75, '{model="old"}': 0.5}
    check_with_promtool([shows("quality", "Strokes met, by the hour", series, samples)], tmp_path)


def test_an_experts_share_is_of_its_own_mixture(tmp_path):
    tokens = {("speech", 0): 3, ("speech", 1): 1, ("speech", 2): 0, ("video", 0): 50}
    series = {
        f'cospeech_expert_tokens_total{{model="m",moe="{moe}",expert="{expert}"}}': f"0+{n}x120"
        for (moe, expert), n in tokens.items()
    }
    speech, video = '{model="m",moe="speech"}', '{model="m",moe="video"}'
    tests = [
        shows("experts", "The busiest expert's share", series, {speech: 0.75, video: 1}),
        shows("experts", "Experts in use", series, {speech: 2, video: 1}),
    ]
    check_with_promtool(tests, tmp_path)


def test_gpu_panels_find_the_namespace_under_either_label(tmp_path):
    gpus = {
        'Hostname="a",gpu="0",namespace="dubbing"': "1x120",
        'hostname="b",gpu="0",namespace="gpu-operator",exported_namespace="dubbing"': "2x120",
        'Hostname="a",gpu="1",namespace="other"': "3x120",
    }
    fields = ("GPU_UTIL", "FB_USED", "POWER_USAGE", "GPU_TEMP")
    series = {f"DCGM_FI_DEV_{field}{{{gpu}}}": n for field in fields for gpu, n in gpus.items()}
    ours = {'{Hostname="a",gpu="0"}': 1, '{hostname="b",gpu="0"}': 2}
    titles = [panel["title"] for panel in dashboard("gpus")["panels"]]
    tests = [shows("gpus", title, series, ours, namespace="dubbing") for title in titles]
    check_with_promtool(tests, tmp_path)
