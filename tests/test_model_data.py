"""The user's data in the forms that people have it, which needs no engine."""

import argparse

import numpy as np
import pytest
from PIL import Image

from common.commands import model
from common.core.errors import UsageError
from common.core.port import Port
from common.model import samples
from common.model.preparation import Preparation

ROWS = np.float32([[1.5, 2, 3], [4, 5, 6]])


def port(*shape, dtype="float32", name="x"):
    return Port(name, f"{name}:0", dtype, shape)


def read(file, *ports, **options):
    return [call["x"] for call in samples.read(file, ports, **options)]


@pytest.mark.parametrize(
    ("given", "takes", "calls"),
    [
        ((3,), (-1, 3), [(1, 3)]),
        ((4, 3), (-1, 3), [(4, 3)]),
        ((4, 3), (2, 3), [(2, 3)] * 2),
        ((4, 3), (3,), [(3,)] * 4),
        ((), (), [()]),
    ],
)
def test_an_array_is_cut_into_calls_and_loses_nothing(tmp_path, given, takes, calls):
    values = np.random.default_rng(0).random(given, "float32")
    with (tmp_path / "x.NPY").open("wb") as file:
        np.save(file, values)
    found = read(tmp_path / "x.NPY", port(*takes))
    assert [x.shape for x in found] == calls
    assert np.array_equal(np.ravel(found), np.ravel(values))


@pytest.mark.parametrize(
    "content",
    [
        b"1.5,2,3\n4,5,6",
        b"\xef\xbb\xbfa,b,c\r\n1.5, 2, 3\r\n4,5,6\r\n\r\n",
        b"a;b;c\n1,5;2;3\n4;5;6\n",
        '"1.5"\t2\t3\n4\t5\t6e0\n'.encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, content):
    (tmp_path / "x.csv").write_bytes(content)
    assert np.array_equal(read(tmp_path / "x.csv", port(-1, 3)), [ROWS])


def test_the_columns_of_a_table_go_to_the_inputs_that_they_name(tmp_path):
    (tmp_path / "x.csv").write_text(f'ID,x,x,word\n{2**62 + 1},1,2,"a, b"\n7,3,4,c\n')
    ports = [
        port(-1, 2),
        port(-1, dtype="int64", name="id"),
        port(-1, 1, dtype="string", name="word"),
    ]
    (call,) = samples.read(tmp_path / "x.csv", ports)
    assert {name: x.tolist() for name, x in call.items()} == {
        "x": [[1, 2], [3, 4]],
        "id": [2**62 + 1, 7],
        "word": [[b"a, b"], [b"c"]],
    }


@pytest.mark.parametrize(
    ("takes", "size", "shape"),
    [
        ((-1, -1, -1, 3), None, (1, 4, 6, 3)),
        ((-1, -1, -1, 3), (2, 8), (1, 2, 8, 3)),
        ((1, 3, 5, 7), None, (1, 3, 5, 7)),
        ((-1, 5, 7, 1), None, (1, 5, 7, 1)),
        ((-1, 5, 7), None, (1, 5, 7)),
    ],
)
def test_an_image_takes_the_models_form(tmp_path, takes, size, shape):
    Image.new("RGBA", (6, 4), (200, 100, 0, 255)).save(tmp_path / "x.PNG")
    (pixels,) = read(tmp_path / "x.PNG", port(*takes), image_size=size)
    assert (pixels.shape, pixels.dtype) == (shape, "float32")
    assert pixels.flat[0] == (200 if 3 in shape else 118)


def test_a_stated_preparation():
    pixel, steps = np.uint8([[[[200, 100, 0]]]]), Preparation(True, (10, 20, 30), (2,))
    assert steps.apply(pixel, port(1, 1, 1, 3)).ravel().tolist() == [-5, 40, 85]
    with pytest.raises(UsageError, match="does not fit the 2 channels"):
        steps.apply(pixel[..., :2], port(1, -1, -1, 2))


def test_every_file_of_a_folder_is_read_or_named(tmp_path):
    (tmp_path / "cats").mkdir()
    for name in ["10.npz", "2.npz", "._2.npz", "cats/a.JPG", "labels.csv", "notes.txt"]:
        (tmp_path / name).touch()
    assert [file.name for file in samples.find(tmp_path)] == ["2.npz", "10.npz", "a.JPG"]
    assert samples.unread(tmp_path) == ["._2.npz", "labels.csv", "notes.txt"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("x.csv", b"1,2,3\n4,5", "row 2 has 2 cells"),
        ("x.csv", b"1,2,cat\n", "'cat' is not a number"),
        ("x.csv", b"1,,3\n", "'' is not a number"),
        ("x.csv", b"a,b,c\n", "only a heading"),
        ("x.csv", b"1,2\n", r"takes x: float32\[\?, 3\]"),
        ("x.npy", b"", "Cannot read"),
        ("x.wav", b"RIFF", "--input takes"),
    ],
)
def test_bad_data_names_the_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UsageError, match=message):
        read(tmp_path / name, port(-1, 3))


def test_the_flags_and_a_folder_of_versions(tmp_path):
    for version in ("9", "10"):
        (tmp_path / version).mkdir()
        (tmp_path / version / "saved_model.pb").touch()
    (tmp_path / "a.png").touch()
    model.add_arguments(parser := argparse.ArgumentParser())
    flags = ["--input", str(tmp_path), "--image-size", "4X6", "--mean", "[1, 2, 3]", "--swap-rb"]
    request = model.read_request(parser.parse_args([str(tmp_path), *flags]), tmp_path)
    assert request.source.path == str(tmp_path / "10")
    assert (request.image_size, request.preparation) == ((4, 6), Preparation(True, (1, 2, 3)))
    assert request.unread == ["9/saved_model.pb", "10/saved_model.pb"]


def test_an_image_that_would_need_another_program_is_refused(tmp_path):
    (tmp_path / "x.png").write_bytes(b"%!PS-Adobe-3.0 EPSF-3.0\n%%BoundingBox: 0 0 4 4\n")
    with pytest.raises(UsageError, match="cannot identify"):
        read(tmp_path / "x.png", port(-1, 4, 4, 3))
