import pytest

from scatter_studio import ScatterError
from scatter_studio.render import Settings
from scatter_studio.render.daylight import daylight
from scatter_studio.render.quality import HIGH, LADDER, Governor


def run(governor, cost, frames):
    """The rung of each frame, on a machine where `cost(rung)` is the frame time."""
    rungs = []
    for _ in range(frames):
        rungs.append(LADDER.index(governor.quality))
        governor.record(cost(rungs[-1]))
    return rungs


def test_a_slow_machine_soon_finds_a_level_that_it_can_hold():
    rungs = run(Governor(HIGH), lambda rung: 900 / 1.7**rung, 40)
    assert len(set(rungs[10:])) == 1
    assert 900 / 1.7 ** rungs[-1] < LADDER[rungs[-1]].limit_ms


def test_a_fast_machine_climbs_to_high():
    assert run(Governor(LADDER[-1]), lambda rung: 4, 80)[-1] == 0


def test_one_hitch_changes_nothing():
    governor = Governor(HIGH)
    for frame_ms in 8, 8, 400, 8, 8:
        governor.record(frame_ms)
    assert governor.quality is HIGH


def test_a_level_that_proved_too_dear_is_seldom_tried_again():
    rungs = run(Governor(HIGH), lambda rung: 10 if rung else 30, 2000)
    assert rungs[1000:].count(0) < 20


def test_the_sun_crosses_the_south_from_east_to_west_and_it_is_never_dark():
    assert daylight(7).direction[0] > 0.8
    assert daylight(12.5).direction[2] > 0.4
    assert daylight(18).direction[0] < -0.8
    assert all(min(daylight(hour / 4).ambient) > 0.05 for hour in range(97))


@pytest.mark.parametrize(("fields", "words"), [({"quality": "hihg"}, '"high"'), ({"hour": 25}, "0 to 24")])
def test_bad_settings_are_refused(fields, words):
    with pytest.raises(ScatterError, match=words):
        Settings(**fields)
