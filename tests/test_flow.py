"""The order of a job's work, whichever piece happens to finish next."""

from hypothesis import given
from hypothesis import strategies as st

from cospeech_services.records import Facts
from cospeech_services.stages import BEGIN, PROBE, SCRIPT
from cospeech_services.work import flow


@given(st.integers(1, 4), st.integers(1, 4), st.booleans(), st.booleans(), st.booleans(), st.data())
def test_each_piece_starts_once_and_after_all_that_it_needs(
    chunks, lines, gestures, model, tracked, data
):
    model, tracked = gestures and model, gestures and tracked
    facts = Facts(
        chunks=chunks,
        lines=lines,
        extractor="one" if gestures else None,
        tracked=tracked,
        models={"prosody": "one"} if model else {},
    )
    step, ready, done = flow.first("dub"), [], []
    while not step.finished:
        work = flow.admitted("dub") if done == [("ingest", PROBE)] else step.work
        ready += [(stage, piece) for stage, pieces in work.items() for piece in pieces]
        done.append(ready.pop(data.draw(st.integers(0, len(ready) - 1))))
        step = flow.after(*done[-1], step.progress, facts)

    def pieces(stage, count):
        return [(stage, piece) for piece in range(count)]

    watching = gestures and not tracked
    begin, script = [("ingest", BEGIN)], [("ingest", SCRIPT)]
    pose, tokenize = pieces("pose", watching * chunks), pieces("tokenize", watching)
    score, style = pieces("score", gestures), pieces("style", model * lines)
    speak, assemble = pieces("speak", lines), pieces("assemble", 1)
    everything = [("ingest", PROBE), *begin, *script, *pose, *tokenize, *score, *style, *speak]
    assert not ready and sorted(done) == sorted(everything + assemble)
    assert all(finished == total for finished, total in step.progress.values())
    orders = [(begin, script + pose + score), (pose, tokenize), (tokenize, score)]
    orders += [(script + score, style + speak), (everything, assemble)]
    orders += [([one], [("speak", one[1])]) for one in style]
    for earlier, later in orders:
        assert all(done.index(one) < done.index(other) for one in earlier for other in later)
