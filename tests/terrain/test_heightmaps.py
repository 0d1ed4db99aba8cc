"""Each kind of file, written here by other code than the code that reads it wherever a library can."""

import hashlib
import struct
import tracemalloc
import zlib

import numpy as np
import OpenImageIO as oiio
import pytest
import tifffile
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from scatter_studio import ScatterError, Terrain
from scatter_studio.images import write_image
from scatter_studio.terrain import TerrainSource, inspect_heightmap

ROWS, COLUMNS = np.mgrid[:40, :48]
LAND = (1000 + 701 * ROWS + 13 * COLUMNS * COLUMNS).astype(np.uint16)
GREY = (LAND >> 8).astype(np.uint8)
METRES = LAND.astype(np.float32) / 32
AS_IS = {"height_range": (0, 65535)}
ASC = "ncols 3\nnrows 2\nxllcorner 500000\nyllcorner 4000000\ncellsize 10\nNODATA_value -9999\n1.5 2 3\n4 -9999 6\n"


def pillow(path, pixels, **options):
    Image.fromarray(pixels).save(path, **options)
    return path


def written(path, data):
    path.write_bytes(data.encode() if isinstance(data, str) else bytes(data))
    return path


def openimageio(path, pixels, kind, tile=0, compression="zip"):
    image = oiio.ImageBuf(np.atleast_3d(pixels))
    image.specmod().attribute("compression", compression)
    image.set_write_tiles(tile, tile)
    assert image.write(str(path), kind)
    return path


def geotiff(path, pixels, tags, order="<"):
    """An uncompressed TIFF. Tags are text, or tuples of floats or of whole numbers."""
    data = pixels.astype(pixels.dtype.newbyteorder(order)).tobytes()
    layout = {
        256: pixels.shape[1],
        257: len(pixels),
        258: 8 * pixels.itemsize,
        262: 1,
        273: 8,
        279: len(data),
    }
    layout[339] = " uif".index(pixels.dtype.kind)
    entries = b""
    for tag, value in sorted(({tag: (value,) for tag, value in layout.items()} | tags).items()):
        values = (*value.encode(), 0) if isinstance(value, str) else value
        kind, code = (
            (2, "B") if isinstance(value, str) else (12, "d") if isinstance(value[0], float) else (3, "H")
        )
        packed = struct.pack(f"{order}{len(values)}{code}", *values)
        if len(packed) > 4:
            data, packed = data + packed + bytes(len(packed) % 2), struct.pack(f"{order}I", 8 + len(data))
        entries += struct.pack(f"{order}HHI4s", tag, kind, len(values), packed)
    header = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(data))
    return written(path, header + data + struct.pack(f"{order}H", len(entries) // 12) + entries + bytes(4))


def geo_keys(*pairs):
    return (1, 1, 0, len(pairs), *(n for key, value in pairs for n in (key, 0, 1, value)))


class TestPictures:
    @pytest.mark.parametrize("name", ["a.png", "A.PNG", "a.tif", "high ground é.tiff"])
    def test_16_bits_load_in_full_and_the_right_way_round(self, tmp_path, name):
        terrain = Terrain.load(pillow(tmp_path / name, LAND), **AS_IS)
        assert np.array_equal(terrain.heights, LAND)
        assert terrain.size == (47, 39)

    def test_the_height_range_is_the_metres_at_black_and_white(self, tmp_path):
        path = pillow(tmp_path / "a.png", np.array([[0, 65535], [13107, 0]], np.uint16))
        assert Terrain.load(path, height_range=(-20, 80)).heights.tolist() == [[-20, 80], [0, -20]]

    def test_an_integer_picture_asks_for_its_height_range(self, tmp_path):
        path = pillow(tmp_path / "a.png", LAND)
        assert inspect_heightmap(path).needs_height_range
        with pytest.raises(ScatterError, match=r"a\.png: .*heightRange"):
            Terrain.load(path)

    @pytest.mark.parametrize("mode", ["LA", "RGB", "RGBA", "P"])
    @pytest.mark.parametrize("name", ["other.png", "other.tif"])
    def test_grey_saved_in_another_mode_is_the_same_land(self, tmp_path, mode, name):
        image = Image.fromarray(GREY).convert(mode)
        if "A" in mode:
            image.putalpha(Image.fromarray(GREY[::-1]))
        image.save(tmp_path / name)
        paths = (tmp_path / name, pillow(tmp_path / "grey.png", GREY))
        assert np.array_equal(*(Terrain.load(path, height_range=(0, 100)).heights for path in paths))
        assert not inspect_heightmap(paths[0]).needs_encoding

    def test_16_bit_grey_saved_as_rgba_keeps_its_precision(self, tmp_path):
        write_image(tmp_path / "a.png", np.dstack([LAND, LAND, LAND, LAND[::-1]]))
        assert np.array_equal(Terrain.load(tmp_path / "a.png", **AS_IS).heights, LAND)

    @pytest.mark.parametrize(("name", "kind"), [("a.exr", "float"), ("a.tif", "float"), ("a.tif", "double")])
    @pytest.mark.parametrize("tile", [0, 16])
    def test_floats_are_metres(self, tmp_path, name, kind, tile):
        path = openimageio(tmp_path / name, METRES, kind, tile)
        assert np.array_equal(Terrain.load(path).heights, METRES)
        assert np.array_equal(Terrain.load(path, height_range=(5, 7)).heights, 5 + 2 * METRES)

    @pytest.mark.parametrize("others", [1, 0], ids=["grey", "red alone"])
    def test_a_half_float_exr_in_rgb(self, tmp_path, others):
        path = openimageio(tmp_path / "a.exr", np.dstack([METRES, others * METRES, others * METRES]), "half")
        assert np.array_equal(Terrain.load(path).heights, METRES.astype(np.float16))

    @pytest.mark.parametrize(
        ("encoding", "colour", "metres"),
        [("terrarium", (137, 219, 68), 2523.265625), ("mapbox", (1, 150, 136), 407.2)],
    )
    def test_elevation_tiles(self, tmp_path, encoding, colour, metres):
        path = pillow(tmp_path / "a.png", np.full((4, 4, 4), (*colour, 255), np.uint8))
        assert Terrain.load(path, encoding=encoding).height_range == pytest.approx((metres, metres))
        with pytest.raises(ScatterError, match="Leave out heightRange"):
            Terrain.load(path, encoding=encoding, height_range=(0, 100))

    def test_a_colour_picture_is_told_the_choices(self, tmp_path):
        path = pillow(tmp_path / "a.png", np.dstack([GREY, GREY, GREY + 1]))
        assert inspect_heightmap(path).needs_encoding
        with pytest.raises(ScatterError, match=r'"terrarium" or "mapbox".*"grey"'):
            Terrain.load(path)
        assert np.abs(Terrain.load(path, height_range=(0, 255), encoding="grey").heights - GREY).max() < 0.5

    def test_flips(self, tmp_path):
        path = pillow(tmp_path / "a.png", LAND)
        assert np.array_equal(Terrain.load(path, flip_x=True, **AS_IS).heights, LAND[:, ::-1])
        assert np.array_equal(Terrain.load(path, flip_z=True, **AS_IS).heights, LAND[::-1])


class TestEightBits:
    def load(self, tmp_path, steps, **options):
        path = pillow(tmp_path / "a.png", np.round(steps).astype(np.uint8))
        return Terrain.load(path, height_range=(0, 255), **options).heights

    @pytest.mark.parametrize("terrace", [1.5, 3, 8, 30])
    def test_terraces_become_an_even_slope(self, tmp_path, terrace):
        rows, columns = np.mgrid[:200, :200]
        rise = np.diff(self.load(tmp_path, (columns + 0.4 * rows) / terrace))[40:-40, 40:-40]
        assert rise * terrace == pytest.approx(1, abs=0.3)

    def test_no_sample_moves_more_than_half_a_step_and_the_result_never_changes(self, tmp_path):
        steps = np.hstack([GREY, GREY // 16, GREY * np.uint8(37), 255 * (GREY > 99)])
        heights = self.load(tmp_path, steps)
        assert np.abs(heights - steps).max() <= 0.5
        assert 0 <= heights.min() <= heights.max() <= 255
        assert hashlib.sha256(heights.tobytes()).hexdigest()[:16] == "d8d21581d3e54650"

    def test_holes_do_not_spread(self, tmp_path):
        assert np.array_equal(np.isnan(self.load(tmp_path, GREY // 16, nodata=3)), GREY // 16 == 3)


class TestRaw:
    @pytest.mark.parametrize("name", ["a.raw", "a.r16", "A.RAW"])
    def test_a_square_follows_from_the_length(self, tmp_path, name):
        path = written(tmp_path / name, LAND[:, :40].astype("<u2").tobytes())
        assert np.array_equal(Terrain.load(path, **AS_IS).heights, LAND[:, :40])

    def test_r32_is_in_metres(self, tmp_path):
        path = written(tmp_path / "a.r32", METRES[:, :40].astype("<f4").tobytes())
        assert np.array_equal(Terrain.load(path).heights, METRES[:, :40])

    def test_size_type_and_byte_order_can_be_given(self, tmp_path):
        path = written(tmp_path / "a.bin", (-METRES).astype(">i2").tobytes())
        terrain = Terrain.load(path, raw_size=(48, 40), raw_type="int16", byte_order="big")
        assert np.array_equal(terrain.heights, np.trunc(-METRES))

    def test_the_wrong_byte_order_is_noticed(self, tmp_path):
        path = written(tmp_path / "a.raw", LAND[:, :40].astype(">u2").tobytes())
        with pytest.raises(ScatterError, match='byteOrder to "big"'):
            Terrain.load(path, **AS_IS)

    @pytest.mark.parametrize(
        ("length", "message"), [(3840, "3,840 bytes.*rawSize"), (4096, "could be .*rawType")]
    )
    def test_a_length_that_fits_no_layout_or_two_is_not_guessed_at(self, tmp_path, length, message):
        with pytest.raises(ScatterError, match=message):
            Terrain.load(written(tmp_path / "a.raw", length), **AS_IS)


class TestNpy:
    @pytest.mark.parametrize("array", [METRES, METRES.astype(">f8"), np.asfortranarray(METRES), METRES[None]])
    def test_any_layout(self, tmp_path, array):
        np.save(tmp_path / "a.npy", array)
        assert np.array_equal(Terrain.load(tmp_path / "a.npy").heights, METRES)

    @pytest.mark.parametrize("array", [np.array([[{}, {}]] * 2), np.zeros(5), np.zeros((3, 3), complex)])
    def test_other_arrays_are_refused(self, tmp_path, array):
        np.save(tmp_path / "a.npy", array)
        with pytest.raises(ScatterError, match=r"a\.npy"):
            Terrain.load(tmp_path / "a.npy")


class TestGeoTiff:
    @pytest.mark.parametrize("order", "<>")
    def test_int16_with_nodata_is_in_metres_with_holes(self, tmp_path, order):
        pixels = np.array([[-5, 20, 30], [40, -32768, 60]], np.int16)
        terrain = Terrain.load(
            geotiff(tmp_path / "a.tif", pixels, {33550: (30.0, 25.0, 0.0), 42113: "-32768"}, order)
        )
        assert (terrain.size, terrain.height_range) == ((60, 25), (-5, 60))
        assert np.isnan(terrain.heights[1, 1])

    @pytest.mark.parametrize(
        ("value", "text"),
        [
            (np.float32(-9999.9), "-9999.9"),
            (np.finfo("f4").min, "-3.40282e+38"),
            (np.finfo("f8").min, "-1.7976931348623157e+308"),
            (np.float32("nan"), "nan"),
        ],
    )
    def test_float_nodata_as_programs_write_it(self, tmp_path, value, text):
        path = geotiff(tmp_path / "a.tif", np.array([[value, 1], [2, 3]], value.dtype), {42113: text})
        assert Terrain.load(path).height_range == (1, 3)

    def test_degrees_become_metres_at_the_latitude(self, tmp_path):
        tags = {
            33550: (0.001, 0.001, 0.0),
            33922: (0.0, 0.0, 0.0, 10.0, 60.02, 0.0),
            34735: geo_keys((1024, 2)),
        }
        terrain = Terrain.load(geotiff(tmp_path / "a.tif", LAND, tags))
        assert terrain.size == pytest.approx((47 * 55.800, 39 * 111.412), rel=1e-5)  # WGS 84 at 60 degrees.
        assert np.array_equal(terrain.heights, LAND)

    @pytest.mark.parametrize(
        ("matrix", "expected"),
        [((5, 0, 0, -10), METRES), ((5, 0, 0, 10), METRES[::-1]), ((4, 6, 3, -8), METRES)],
        ids=["north up", "south up", "rotated"],
    )
    def test_a_transformation_matrix(self, tmp_path, matrix, expected):
        transformation = np.eye(4)
        transformation[:2, :2] = np.reshape(matrix, (2, 2))
        terrain = Terrain.load(geotiff(tmp_path / "a.tif", METRES, {34264: tuple(transformation.flat)}))
        assert terrain.size == (235, 390)
        assert np.array_equal(terrain.heights, expected)

    def test_feet_and_a_stated_scale_become_metres(self, tmp_path):
        scale = '<GDALMetadata><Item name="SCALE" sample="0" role="scale">0.1</Item></GDALMetadata>'
        tags = {33550: (10.0, 10.0, 0.0), 34735: geo_keys((3076, 9002), (4099, 9002)), 42112: scale}
        terrain = Terrain.load(geotiff(tmp_path / "a.tif", LAND, tags))
        assert (*terrain.size, terrain.heights[0, 0]) == pytest.approx((143.256, 118.872, 30.48))

    @pytest.mark.parametrize("options", [{"compression": "tiff_lzw"}, {"big_tiff": True}])
    def test_compressed_and_big_tiffs_keep_their_tags(self, tmp_path, options):
        path = pillow(tmp_path / "a.tif", METRES, tiffinfo={33550: (2.0, 3.0, 0.0)}, **options)
        assert inspect_heightmap(path).size == Terrain.load(path).size == (94, 117)

    @pytest.mark.parametrize("compression", ["zlib", "lzw", "zstd", "lerc"])
    @pytest.mark.parametrize("tile", [None, (16, 16)])
    def test_the_compressions_that_gdal_writes(self, tmp_path, compression, tile):
        options = {"compression": compression, "tile": tile, "predictor": compression != "lerc"}
        tifffile.imwrite(tmp_path / "a.tif", METRES.astype(np.float64), **options)
        assert np.array_equal(Terrain.load(tmp_path / "a.tif").heights, METRES)

    def test_a_survey_too_wide_loads_with_a_size(self, tmp_path):
        path = geotiff(tmp_path / "a.tif", METRES, {33550: (9000.0, 9000.0, 0.0)})
        with pytest.raises(ScatterError, match="give a size"):
            Terrain.load(path)
        assert Terrain.load(path, size=(100, 100)).size == (100, 100)


class TestAsciiGrid:
    @pytest.mark.parametrize(
        "text",
        [
            ASC,
            "\ufeff" + ASC.upper().replace("\n", "\r\n"),
            ASC.replace("corner", "center").replace("cellsize 10", "dx 10\ndy 10"),
            ASC.replace("NODATA_value -9999\n", ""),
            ASC.replace("-9999", "nan"),
            ASC.replace("1.5", "1,5").replace(" ", "\t"),
            ASC.replace("3\n4 ", "\n3 4\n").rstrip(),
            "\n" + ASC.replace("\n", " \n\n"),
        ],
    )
    def test_as_programs_write_it(self, tmp_path, text):
        terrain = Terrain.load(written(tmp_path / "a.ASC", text))
        np.testing.assert_array_equal(terrain.heights, [[1.5, 2, 3], [4, np.nan, 6]])
        assert terrain.size == (20, 10)

    def test_a_cell_size_in_degrees(self, tmp_path):
        text = ASC.replace("500000", "-70").replace("4000000", "-45.001").replace("size 10", "size 0.001")
        assert Terrain.load(written(tmp_path / "a.asc", text)).size == (157.69367, 111.131777)

    @pytest.mark.parametrize(
        ("old", "new", "message"),
        [
            ("ncols", "ncol", 'line 1: unknown key "ncol". Did you mean "ncols"'),
            ("nrows 2", "nrows two", "line 2: nrows should be followed by one number"),
            ("nrows 2\n", "", "nrows 100"),
            ("size 10", "size -1", "above 0"),
            (" 6", " six", "line 8: 'six' is not a number"),
            (" 6", "", "has 5 heights"),
            (" 6", " 6 7", "has 7 heights"),
            ("1.5 2 3", "1,2,3", "line 7: '1,2,3' is not a number"),
        ],
    )
    def test_mistakes_are_named(self, tmp_path, old, new, message):
        with pytest.raises(ScatterError, match=message):
            Terrain.load(written(tmp_path / "a.asc", ASC.replace(old, new)))


def test_a_loaded_terrain_says_how_to_open_it_again(tmp_path):
    path = pillow(tmp_path / "a.png", LAND)
    terrain = TerrainSource(file="maps\\..\\a.png", flip_z=True, water_level=3, **AS_IS).open(tmp_path)
    assert terrain.source.file == path.resolve().as_posix()
    assert terrain.file_hash == hashlib.sha256(path.read_bytes()).hexdigest()
    again = TerrainSource(**terrain.source.to_json()).open(tmp_path / "elsewhere")
    assert (again.source, again.water_level) == (terrain.source, 3)
    assert np.array_equal(again.heights, terrain.heights)


@pytest.mark.parametrize("suffix", [".png", ".raw", ".asc", ".npy", ".exr", ".xyz"])
def test_a_missing_or_empty_file_is_named(tmp_path, suffix):
    with pytest.raises(ScatterError, match=rf"a\{suffix}: there is no such"):
        Terrain.load(tmp_path / f"a{suffix}")
    with pytest.raises(ScatterError, match=rf"a\{suffix}: is empty"):
        Terrain.load(written(tmp_path / f"a{suffix}", b""))


def test_limits_are_refused_before_allocating(tmp_path):
    png = bytearray(pillow(tmp_path / "a.png", LAND).read_bytes())
    png[16:24] = struct.pack(">II", 20_000, 20_000)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with (tmp_path / "a.r16").open("wb") as sparse:
        sparse.truncate(2 * 16_386**2)
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, (2, 16_386))
    paths = [written(tmp_path / "a.png", png), tmp_path / "a.r16", tmp_path / "a.npy"]
    for side in (99_999, 16_000):
        paths.append(written(tmp_path / f"{side}.asc", f"ncols {side}\nnrows {side}\n1 2 3"))
    tracemalloc.start()
    try:
        for path in paths:
            with pytest.raises(ScatterError, match=r"16,385|too short"):
                Terrain.load(path, **AS_IS)
        assert tracemalloc.get_traced_memory()[1] < 5e6
    finally:
        tracemalloc.stop()


def test_the_longest_side_loads(tmp_path):
    path = pillow(tmp_path / "a.png", np.tile(np.arange(16_385, dtype=np.uint16), (2, 1)))
    assert Terrain.load(path, **AS_IS).height(8192, 0) == 16_384


SURVEY = {33550: (0.001, 0.001, 0.0), 34735: geo_keys((1024, 2)), 42113: "-9999"}
SAMPLES = {
    "16.png": lambda path: pillow(path, LAND),
    "rgb.png": lambda path: pillow(path, np.dstack([GREY] * 3)),
    "survey.tif": lambda path: geotiff(path, METRES[:3, :4], SURVEY),
    "tiled.tif": lambda path: openimageio(path, METRES, "float", tile=16),
    "a.exr": lambda path: openimageio(path, METRES, "half"),
    "a.r16": lambda path: written(path, LAND[:8, :8].tobytes()),
    "a.r32": lambda path: written(path, METRES[:8, :8].tobytes()),
    "a.npy": lambda path: np.save(path, METRES[:3, :4]),
    "a.asc": lambda path: written(path, ASC),
}


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_gives_a_sound_terrain_or_a_scatter_error(tmp_path, name):
    path = tmp_path / name
    SAMPLES[name](path)
    whole = path.read_bytes()
    places = st.integers(0, len(whole) - 1)

    @given(st.dictionaries(places, st.integers(0, 255), max_size=4), st.none() | places)
    def check(changes, end):
        written(path, bytes(changes.get(n, byte) for n, byte in enumerate(whole))[:end])
        try:
            terrain = Terrain.load(path, height_range=(0, 1))
        except ScatterError as error:
            assert name in str(error)
        else:
            assert np.isfinite([*terrain.size, *terrain.height_range]).all()

    check()


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_short_never_loads(tmp_path, name):
    path = tmp_path / name
    SAMPLES[name](path)
    with pytest.raises(ScatterError, match=name):
        Terrain.load(written(path, path.read_bytes()[: path.stat().st_size * 9 // 10]), height_range=(0, 1))
