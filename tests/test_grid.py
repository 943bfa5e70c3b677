import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from cospeech_models.body import HIPS, LANDMARKS, NOSE, OPPOSITES, SHOULDERS, WRISTS
from cospeech_models.grid import grid_labels

# Halfway between hundredths, so that no wrist lies on a line of the grid.
places = st.tuples(*[st.integers(-200, 300).map(lambda n: n / 100 + 0.005)] * 2)


def standing(left, right, middle_x=0.9):
    pose = np.full((LANDMARKS, 4), middle_x)
    pose[WRISTS, :2] = left, right
    return pose


def label(pose):
    return int(grid_labels(pose[None])[0])


def test_every_pair_of_cells_has_its_own_label():
    cells = [(0.9 + column / 3, 0.5 + row / 3) for row in (-1, 0, 1) for column in (-1, 0, 1)]
    labels = [label(standing(left, right)) for left in cells for right in cells]
    assert labels == list(range(1, 82))


def test_wrists_outside_the_grid_are_clamped_into_it():
    assert label(standing((5, 5), (-5, 5))) == 79  # the paper's <63>: left 9, right 7


def test_the_grid_is_centred_on_nose_shoulders_and_hips():
    pose = standing((0.76, 0.5), (0.44, 0.5))
    pose[NOSE, 0], pose[SHOULDERS, 0], pose[HIPS, 0] = 0.3, (0.8, 0.4), (1.0, 0.8)
    assert label(pose) == 41


def test_no_person_is_zero():
    assert label(np.full((LANDMARKS, 4), np.nan)) == 0


@given(places, places, st.floats(-2, 2))
def test_a_label_moves_with_the_speaker(left, right, shift):
    pose = standing(left, right)
    assert 1 <= label(pose) <= 81
    assert label(pose + np.array([shift, 0, 0, 0])) == label(pose)


@given(places, places)
def test_a_mirror_swaps_the_hands_and_the_columns(left, right):
    pose = standing(left, right)
    left_cell, right_cell = (
        cell // 3 * 3 + 2 - cell % 3 for cell in divmod(label(pose) - 1, 9)[::-1]
    )
    mirrored = pose[OPPOSITES] * (-1, 1, 1, 1) + (16 / 9, 0, 0, 0)
    assert label(mirrored) == left_cell * 9 + right_cell + 1
