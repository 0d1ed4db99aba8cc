import io

import numpy as np
import pytest

from scatter_studio.exporters import names
from scatter_studio.exporters.text import Words, format_rows, numbers, write_rows


def text(template, *columns):
    return format_rows(template, columns).tobytes().decode()


def test_every_kind_of_float32_reads_back_bit_for_bit():
    rng = np.random.default_rng(0)
    any_bits = rng.integers(0, 2**32, 200_000, np.uint32).view(np.float32)
    tens = np.array([float(f"1e{n}") for n in range(-45, 39)], np.float32)
    edges = [tens, np.nextafter(tens, np.float32(0)), np.nextafter(tens, np.float32(np.inf))]
    extremes = np.array([0, -0.0, 3.4028235e38, -3.4028235e38], np.float32)
    usual = rng.uniform(-2000, 2000, 200_000).astype(np.float32)
    values = np.concatenate([any_bits[np.isfinite(any_bits)], usual, *edges, extremes])
    words = text("% ", values).split()
    assert np.array(words, float).astype(np.float32).tobytes() == values.tobytes()
    assert max(map(len, words)) <= 16


def test_round_numbers_stay_short():
    assert (
        numbers([0, 1, -0.1, 250, 1234.5, 2e-5, 2.5e-7, 1e7])
        == "0, 1, -0.1, 250, 1234.5, 0.00002, 25e-8, 1e7"
    )


def test_integers_keep_all_64_bits():
    unsigned = np.array([0, 2**64 - 1, 2**63], np.uint64)
    assert text("%=% ", unsigned, unsigned.view(np.int64)) == f"0=0 {2**64 - 1}=-1 {2**63}=-{2**63} "


def test_words_are_never_taken_for_part_of_the_template():
    assert text("<%|%>", Words(np.array([1, 0]), ["100%", "松"]), np.array([7, 8])) == "<松|7><100%|8>"


def test_a_template_must_fit_its_columns():
    with pytest.raises(ValueError, match="one % for each"):
        text("%,%", np.zeros((2, 3)))


@pytest.mark.parametrize("count", [0, 1, 16_384, 70_001])
def test_blocks_join_up_in_order_with_separators_only_between_rows(count):
    stream = io.BytesIO()
    write_rows(stream, "%", range(5, 5 + count), lambda part: [np.arange(part.start, part.stop)], ", ")
    assert stream.getvalue().decode() == ", ".join(map(str, range(5, 5 + count)))


@pytest.mark.parametrize("name", ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", " =1"])
def test_a_formula_stays_text_in_a_csv(name):
    assert names.csv_field(name).strip('"') == f"'{name}"


@pytest.mark.parametrize(
    ("name", "safe"),
    [("pine-a", "pine-a"), ("../../x", "_x"), ("C:\\a.b", "C_a_b"), ("NUL", "NUL_"), ("", "_"), ("松", "松")],
)
def test_file_names_cannot_leave_their_folder(name, safe):
    assert names.file_name(name) == safe


def test_names_that_clean_to_the_same_stay_apart_and_a_clean_one_keeps_its_spelling():
    assert names.distinct(["a b", "A_b", "a.b"], names.file_name) == ["a_b_2", "A_b", "a_b_3"]
    assert names.distinct(["1st", "épée", "松", "杉"], names.identifier) == ["_1st", "epee", "_", "__2"]
