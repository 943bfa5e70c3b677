import tracemalloc

import numpy as np
import pytest

from cospeech.script import Cue, Script
from cospeech.script.handover import Turn, hand_over
from cospeech_models.diarization import Sample, attribute, find_changes, find_people, pooled
from cospeech_models.talking import take_turns


def pieces(person, count, seed=0):
    """As alike as real ones: 0.7 within a person, and 0.45 between two."""
    noise = np.random.default_rng([person, seed]).normal(0, (0.3 / 256) ** 0.5, (count, 256))
    return noise + 0.45**0.5 * np.eye(256)[0] + 0.5 * np.eye(256)[1 + person]


def talk(speakers, heard_s=4.0):
    return [Sample(pieces(who, 4, at).mean(axis=0), heard_s) for at, who in enumerate(speakers)]


def test_eight_hours_take_little_memory_and_a_rare_questioner_is_found():
    speakers = [2 if at in (3000, 3001) else at // 50 % 2 for at in range(6000)]
    samples = talk(speakers)
    tracemalloc.start()
    people = find_people(samples)
    found = attribute(samples, people, [None] * 6000, [False] * 6000)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert len(people) == len(set(zip(found, speakers, strict=True))) == 3
    assert peak < 10e6


def test_a_moment_in_another_voice_makes_no_speaker_unless_one_is_asked_for():
    samples = talk([0] * 9) + talk([1], heard_s=1.5)
    assert [len(find_people(samples, count=n)) for n in (None, 1, 2, 3)] == [1, 1, 2, 3]
    assert not find_people([], count=2)


def test_someone_with_a_tag_is_not_found_again():
    assert len(find_people(talk([0, 1, 0]), known=[pooled(talk([0, 0]))])) == 1


def test_a_brief_line_stays_with_the_last_speaker_but_not_at_a_turn():
    people = talk([0, 1])
    samples = [people[1], Sample((people[0].mean + people[1].mean) / 2, 0.4)]
    assert attribute(samples, people, [None] * 2, [False, False]) == [1, 1]
    assert attribute(samples, people, [None] * 2, [False, True]) == [1, 0]


def test_a_change_of_voice_is_found_in_the_piece_that_has_both():
    one, other = pieces(0, 8), pieces(1, 4)
    assert find_changes(one) == []
    assert find_changes(np.vstack([one[:3], (one[3] + other[0]) / 2, other[1:]])) == [3]


def handed(texts, turns, timed, word_timed):
    cues = [
        Cue(text, 6 * at, 6 * at + 6, None, tuple(6.0 * at + np.arange(6)))
        for at, text in enumerate(texts)
    ]
    turns = [[Turn(*turn) for turn in own] for own in turns]
    lines = hand_over(Script((), timed), cues, turns, word_timed)
    return [(cue.text, cue.start_s, who) for cue, who in lines]


def test_a_sentence_is_cut_at_a_change_only_if_its_words_times_are_real():
    text, turns = "Tell me more, well we left", [[(0, 0), (3.1, 1)]]
    cut = [("Tell me more,", 0, 0), ("well we left", 3, 1)]
    assert handed([text], turns, True, word_timed=True) == cut
    assert handed([text], turns, True, word_timed=False) == [(text, 0, 0)]


def test_untimed_sentences_meet_where_the_voice_changes():
    texts = ["Tell me what you did next.", "Well we left the old town."]
    lines = handed(texts, [[(0, 0), (4.8, 1)], [(6, 1)]], timed=False, word_timed=False)
    assert lines == [(texts[0], 0, 0), (texts[1], 4.8, 1)]


@pytest.mark.parametrize(("length_s", "takes_over"), [(1, False), (3, True)])
def test_a_listener_takes_the_turn_only_by_going_on(length_s, takes_over):
    other = np.abs(np.arange(250) / 25 - 5) < length_s / 2
    turns = take_turns(np.column_stack([~other, other]).astype(float), 1 / 25)
    assert np.mean(turns == (other & takes_over)) > 0.98
