"""The sound under the dub, and its seams."""

import numpy as np
import pytest
from clips import RATE_HZ, flashing, steady, tones, write_clip, write_sound
from scipy.signal import lfilter, welch

from cospeech.media.bed import background_bed, original_bed
from cospeech.media.probe import probe
from cospeech.plan import Span

DURATION_S = 16
SPEECH = [(4, 7), (7.5, 12)]
MUTED_S = 3.85, 12.25


def noise(level, seed=0):
    """Stronger low down, as in most rooms."""
    rng = np.random.default_rng(seed)
    sound = lfilter([1], [1, -0.9], rng.normal(size=DURATION_S * RATE_HZ))
    return level * sound / sound.std()


def spans(pairs):
    return [Span(start_s=start_s, end_s=end_s) for start_s, end_s in pairs]


def talk(folder, room):
    voice = tones(DURATION_S, SPEECH, 1000, 0.2)
    sound = (room.T + voice).T
    pictures = flashing(steady(DURATION_S, 1))
    return probe(write_clip(folder / "talk.mkv", pictures, sound, fps=1, sound_codec="pcm_f32le"))


def bed(media, spoken=(), channels=1, duration_s=DURATION_S):
    blocks = original_bed(media, spans(SPEECH), spans(spoken), channels, duration_s)
    return np.concatenate(list(blocks))


def during(sound, start_s, end_s):
    return sound[round(start_s * RATE_HZ) : round(end_s * RATE_HZ)]


def level_db(sound, start_s, end_s):
    return 10 * np.log10(np.square(during(sound, start_s, end_s)).mean() + 1e-20)


def octaves_db(sound):
    hz, power = welch(sound.ravel(), RATE_HZ, nperseg=2048)
    return [10 * np.log10(power[(hz >= f) & (hz < 2 * f)].sum()) for f in 125 * 2 ** np.arange(6)]


def test_a_quiet_room_goes_on_under_the_speech_and_holds_none_of_it(tmp_path):
    room = noise(0.0003)
    made = bed(talk(tmp_path, room), SPEECH)
    for start_s in np.arange(0, 15, 0.5):
        assert level_db(made, start_s, start_s + 0.5) == pytest.approx(-70.5, abs=2.5)
    assert octaves_db(during(made, *MUTED_S)) == pytest.approx(octaves_db(room), abs=2.5)
    assert abs(np.corrcoef(during(made[:, 0], *MUTED_S), during(room, *MUTED_S))[0, 1]) < 0.03


def test_a_loud_room_sinks_gently_to_far_under_the_dub(tmp_path):
    made = bed(talk(tmp_path, noise(0.01)))
    levels_db = [level_db(made, t, t + 0.2) for t in np.arange(0, 15, 0.2)]
    assert np.abs(np.diff(levels_db)).max() < 4.5
    assert level_db(made, 3.4, 3.9) == pytest.approx(-40, abs=1.5)
    assert level_db(made, 6.5, 9.5) == pytest.approx(-17 - 50, abs=2)


def test_music_falls_away_evenly_and_leaves_a_clean_recording_clean(tmp_path):
    music = tones(DURATION_S, [(0, 3.9), (12.2, 16)], 2500, 0.2)
    made = bed(talk(tmp_path, music))
    assert level_db(made, *MUTED_S) < -90
    loudness = [10 ** (0.03 * level_db(made, t, t + 0.1)) for t in np.arange(3.05, 3.8, 0.1)]
    assert np.diff(loudness) == pytest.approx(np.diff(loudness).mean(), rel=0.2)


def test_the_tone_comes_from_where_the_room_does(tmp_path):
    left, middle = noise(0.0003), noise(0.0003, 1)
    same = during(bed(talk(tmp_path, np.outer(middle, [1, 1])), channels=2), *MUTED_S)
    apart = during(bed(talk(tmp_path, np.stack([left, middle], 1)), channels=2), *MUTED_S)
    assert np.corrcoef(same.T)[0, 1] > 0.95
    assert abs(np.corrcoef(apart.T)[0, 1]) < 0.3


def test_a_line_changes_the_bed_only_around_itself(tmp_path):
    media = talk(tmp_path, noise(0.01))
    music = write_sound(tmp_path / "music.wav", noise(0.1) * np.linspace(0, 1, 16 * RATE_HZ))

    def beds(last, duration_s):
        spoken = [(1, 6), last]
        over = background_bed(music, media, spans(SPEECH), spans(spoken), 1, duration_s)
        return bed(media, spoken, 1, duration_s), np.concatenate(list(over))

    for before, after in zip(beds((10, 12), 16), beds((11, 18), 18), strict=True):
        np.testing.assert_array_equal(during(before, 0, 9.4), during(after, 0, 9.4))
