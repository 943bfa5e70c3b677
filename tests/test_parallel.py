"""Work in threads: its order, its share of the cores, and its end."""

from itertools import count
from threading import Barrier, Event

import pytest
import torch

from cospeech.parallel import meanwhile, sharing_cores


@pytest.fixture
def four_cores():
    usual = torch.get_num_threads()
    torch.set_num_threads(4)
    yield
    torch.set_num_threads(usual)


def test_two_pieces_run_at_once_on_half_of_the_cores_each(four_cores):
    both = Barrier(2, timeout=60)

    def stage(piece):
        both.wait()
        return piece, torch.get_num_threads()

    assert list(sharing_cores(stage, range(8))) == [(piece, 2) for piece in range(8)]
    assert torch.get_num_threads() == 4


def test_a_lone_piece_has_all_of_the_cores(four_cores):
    assert list(sharing_cores(lambda _: torch.get_num_threads(), [0])) == [4]


def test_a_pieces_error_reaches_the_caller(four_cores):
    with pytest.raises(ZeroDivisionError):
        list(sharing_cores(lambda piece: 1 / piece, [2, 1, 0, 3]))
    assert torch.get_num_threads() == 4


def test_work_beside_a_block_stops_when_the_block_fails():
    begun = Event()

    def endless(items):
        for _ in items:
            begun.set()

    with pytest.raises(KeyError), meanwhile(endless, count()) as work:
        assert begun.wait(60)
        raise KeyError
    assert isinstance(work.exception(timeout=60), InterruptedError)
