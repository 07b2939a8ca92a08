"""Huge arrays stay in files, and give what small ones would."""

import numpy as np
import psutil
import pytest

from common.core import huge
from common.core.tensors import BFLOAT16, load_arrays, save_arrays
from common.core.traits import traits_of

NUMBERS = np.arange(600, dtype=np.float32).reshape(20, 30)


@pytest.fixture
def small_is_huge(monkeypatch):
    monkeypatch.setattr(huge, "HUGE_BYTES", 512)
    monkeypatch.setattr(huge, "PIECE", 64)


def test_a_mapped_array_is_aligned_and_is_what_numpy_reads(tmp_path, small_is_huge):
    arrays = {
        "small:0": np.int8([1]),
        "größe:0": NUMBERS,
        "columns": NUMBERS.T,
        "strided": NUMBERS.ravel()[::2],
        "bf16": NUMBERS.astype(BFLOAT16),
        "texts": NUMBERS.astype("S"),
    }
    save_arrays(tmp_path / "a.npz", arrays)
    mapped = load_arrays(tmp_path / "a.npz", mapping=True)
    with np.load(tmp_path / "a.npz") as plain:
        for name, array in arrays.items():
            assert (mapped[name].dtype, mapped[name].shape) == (array.dtype, array.shape)
            assert mapped[name].tobytes() == plain[name].tobytes() == array.tobytes()
    for array in list(mapped.values())[1:]:
        assert (array.ctypes.data % huge.ALIGNMENT, array.flags.writeable) == (0, False)


@pytest.mark.parametrize("save", [np.savez, np.savez_compressed])
def test_a_file_that_numpy_wrote_is_read_too(tmp_path, small_is_huge, save):
    save(tmp_path / "a.npz", x=NUMBERS.T)
    assert np.array_equal(load_arrays(tmp_path / "a.npz", mapping=True)["x"], NUMBERS.T)


def test_a_mapped_array_outlasts_a_new_file_of_its_name(tmp_path, small_is_huge):
    save_arrays(tmp_path / "a.npz", {"x": NUMBERS})
    first = load_arrays(tmp_path / "a.npz", mapping=True)["x"]
    save_arrays(tmp_path / "a.npz", {"x": -first})
    assert np.array_equal(first, NUMBERS)


def test_the_words_of_every_piece_count(small_is_huge):
    values = np.r_[np.ones(200), -0.5, np.ones(200), np.nan]
    assert {"mixed_signs", "half", "nan", "repeats"} <= set(traits_of(values)["values"])


def test_work_in_pieces_keeps_what_it_writes_and_none_of_it_in_memory():
    array, process = huge.zeros((huge.HUGE_BYTES,), np.uint8), psutil.Process()
    before = process.memory_info().rss
    for (piece,) in huge.together(array):
        piece += 1
    assert process.memory_info().rss - before < huge.HUGE_BYTES / 4
    assert array.all()
