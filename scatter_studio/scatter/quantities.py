"""The values in a preset that may carry a unit: slopes, altitudes and lists of names."""

import math
import re
from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, Field, PlainValidator, WithJsonSchema

from scatter_studio.files import fold
from scatter_studio.scatter.trig import tangent

_NUMBER = r"[0-9]*\.?[0-9]+"
_ANGLE = rf"^\s*({_NUMBER})\s*(deg|degrees|°|º)\s*$"
_PERCENT = rf"^\s*(-?{_NUMBER})\s*%\s*$"
STEEPEST_NUMBER = 3


def _number(value: object, or_else: str) -> float:
    try:
        if not isinstance(value, bool) and math.isfinite(number := float(value)):  # type: ignore[arg-type]
            return number
    except TypeError, ValueError, OverflowError:
        pass
    raise ValueError(f"{value!r:.60} should be {or_else}")


def _slope(value: object) -> float | str:
    if isinstance(value, str) and (angle := re.match(_ANGLE, value, re.IGNORECASE)):
        if float(angle[1]) > 90:
            raise ValueError(f'"{value}" is past the vertical. Use 0 to 90 degrees')
        return f"{angle[1]}deg"
    rise = _number(value, 'rise over run, such as 0.7, or an angle, such as "35deg"')
    if rise > STEEPEST_NUMBER:
        raise ValueError(
            f'a bare number is rise over run, and {rise:g} is a wall. For degrees write "{rise:g}deg"'
        )
    if rise < 0:
        raise ValueError(f"a slope cannot be negative, as {rise:g} is. Flat ground is 0")
    return rise


def _degrees(value: object) -> object:
    angle = isinstance(value, str) and re.match(_ANGLE, value, re.IGNORECASE)
    return float(angle[1]) if angle else value


def _altitude(value: object) -> float | str:
    if isinstance(value, str) and (percent := re.match(_PERCENT, value)):
        return f"{percent[1]}%"
    return _number(value, 'metres, such as 120, or a share of the way to the summit, such as "60%"')


def rise_over_run(slope: float | str) -> float:
    """A validated slope as a number."""
    return tangent(float(slope.removesuffix("deg"))) if isinstance(slope, str) else slope


def metres(altitude: float | str, low: float, high: float) -> float:
    """A validated altitude as world Y, given what 0% and 100% stand for."""
    if not isinstance(altitude, str):
        return altitude
    share = float(altitude.removesuffix("%")) / 100
    return high if share == 1 else low + (high - low) * share


def _name(name: str) -> str:
    if not name.strip():
        raise ValueError("cannot be blank")
    return fold(name)


def one_or_many(value: object) -> object:
    return [value] if isinstance(value, str) else value


Slope = Annotated[
    float | str,
    PlainValidator(_slope),
    WithJsonSchema(
        {
            "anyOf": [
                {"type": "number", "minimum": 0, "maximum": STEEPEST_NUMBER},
                {"type": "string", "pattern": _ANGLE},
            ]
        }
    ),
]
Lean = Annotated[float, Field(ge=0, le=180), BeforeValidator(_degrees)]
Altitude = Annotated[
    float | str,
    PlainValidator(_altitude),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "string", "pattern": _PERCENT}]}),
]
Name = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_name)]
Names = Annotated[
    tuple[Name, ...], BeforeValidator(one_or_many, json_schema_input_type=tuple[str, ...] | str)
]
Share = Annotated[float, Field(ge=0, le=1)]
