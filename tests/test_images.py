import numpy as np
import pytest
import tifffile

from scatter_studio import ScatterError
from scatter_studio.images import decode_image, encode_png, read_image, write_image


def picture(dtype, channels):
    return np.random.default_rng(1).integers(0, np.iinfo(dtype).max, (37, 53, channels), dtype)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_a_png_keeps_every_bit_and_straight_alpha(dtype, channels):
    pixels = picture(dtype, channels)
    decoded = decode_image(encode_png(pixels), "picture")
    assert decoded.dtype == dtype
    assert np.array_equal(decoded, pixels)


def test_a_picture_is_read_whatever_its_suffix_says(tmp_path):
    write_image(tmp_path / "a.TIF", picture(np.uint16, 1))
    assert np.array_equal(
        read_image((tmp_path / "a.TIF").rename(tmp_path / "ü b.png")), picture(np.uint16, 1)
    )


@pytest.mark.parametrize("suffix", [".png", ".jpg", ".webp", ".tif"])
def test_a_picture_cut_short_is_refused_by_name(tmp_path, suffix):
    write_image(tmp_path / f"a{suffix}", picture(np.uint8, 3))
    data = (tmp_path / f"a{suffix}").read_bytes()
    assert decode_image(data, "bark").shape == (37, 53, 3)
    with pytest.raises(ScatterError, match=r"^bark: "):
        decode_image(data[: len(data) * 2 // 3], "bark")


@pytest.mark.parametrize("options", [{"compression": "zstd"}, {"compression": "lerc"}, {"tile": (16, 16)}])
def test_a_tiff_that_would_be_misread_is_refused(tmp_path, options):
    tifffile.imwrite(tmp_path / "a.tif", np.ones((40, 40)), **options)
    with pytest.raises(ScatterError, match="Save it as a PNG"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("name", ["picture", "picture.docx"])
def test_an_unknown_suffix_writes_nothing(tmp_path, name):
    with pytest.raises(ScatterError, match=r"\.png"):
        write_image(tmp_path / name, picture(np.uint8, 3))
    assert not list(tmp_path.iterdir())
