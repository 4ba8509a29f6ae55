"""Columns of dates: how they are read, how they order the rows, and the features that they give.

Whether 03/04/2024 is in March or in April is never guessed. `pandas.to_datetime` does guess, so
text is parsed here.
"""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin

from sence_bench._utils.errors import InputError
from sence_bench.data.cells import distinct, is_numeric, look_up
from sence_bench.data.readers.source import Source
from sence_bench.data.words import MISSING_NUMBER, number_or_nan, quoted

_GAPS = MISSING_NUMBER | {"nat"}
_SECONDS_PER_DAY = 86_400
_EPOCH = datetime(1970, 1, 1)
_DAY_AND_CLOCK = re.compile(
    r"""(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\ )?
    (?P<day>\w+(?:[-/.,\ ]+[a-z]*\d*){0,2}?)
    (?:[T\ ,:]+(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)
        (?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d{1,9}))?)?
        \s?(?P<half>[ap]m)?
        \s?(?P<zone>Z|UTC|GMT|(?P<sign>[-+])(?P<hours>[01]\d):?(?P<minutes>[0-5]\d)?)?
    )?""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_LONGEST_DATE = 64  # characters
# The formats are for days whose separators have been replaced by spaces.
_CLEAR_FORMATS = (
    *("%Y %m %d", "%Y %m", "%Y %b %d", "%b %Y", "%B %Y"),
    *("%d %b %Y", "%d %B %Y", "%b %d %Y", "%B %d %Y", "%d %b %y"),
)
# UNSETTLED reads only the formats that can mean nothing else.
UNSETTLED = "year"
_FORMATS_BY_ORDER = {
    UNSETTLED: _CLEAR_FORMATS,
    "day, month, year": ("%d %m %Y", "%d %m %y", *_CLEAR_FORMATS),
    "month, day, year": ("%m %d %Y", "%m %d %y", *_CLEAR_FORMATS),
    "year, month, day": ("%y %m %d", *_CLEAR_FORMATS),
}
_ARFF_ORDERS = {
    "dMy": "day, month, year",
    "Mdy": "month, day, year",
    "yMd": "year, month, day",
    "yM": UNSETTLED,
}
_LONGEST_SPAN = 50 * 365  # in days, of dates whose years have two digits


@dataclass(frozen=True)
class DateColumn:
    """What the training data showed about a column of dates. New rows are read accordingly."""

    name: str
    order: str  # of the day, the month and the year: a key of _FORMATS_BY_ORDER
    has_hour: bool


class Dates(NamedTuple):
    """A column of dates, with a value for each row in each array."""

    local: np.ndarray  # datetime64[s], as the clock showed it in the date's own zone; or NaT
    offsets: np.ndarray  # of that zone from UTC, in seconds
    nanoseconds: np.ndarray  # within the second
    order: str = UNSETTLED

    def described(self, name: str) -> DateColumn:
        known = self.local[~np.isnat(self.local)]
        has_hour = (known != known.astype("datetime64[D]")).any()
        return DateColumn(name, self.order, bool(has_hour))


class DateEncoder(TransformerMixin, BaseEstimator):
    """Gives each date its days since 1970, its month, its weekday (Monday is 0) and its hour."""

    def __init__(self, columns: tuple[DateColumn, ...]) -> None:
        self.columns = columns

    def fit(self, table: pd.DataFrame, y: Any = None) -> "DateEncoder":
        self.names_ = {}
        for column in self.columns:
            parts = ["time", "month", "weekday", *(["hour"] if column.has_hour else [])]
            self.names_[column.name] = [f"{column.name}: {part}" for part in parts]
        return self

    def transform(self, table: pd.DataFrame) -> np.ndarray:
        features = []
        for column in self.columns:
            local = table[column.name].to_numpy("datetime64[s]")
            calendar = pd.DatetimeIndex(local)
            days = (local - np.datetime64(0, "s")) / np.timedelta64(1, "D")
            features += [days, calendar.month, calendar.day_of_week]
            if column.has_hour:
                features.append(calendar.hour)
        return np.column_stack(features).astype(float)


def has_date_type(column: pd.Series) -> bool:
    return column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype)


def is_date(text: str) -> bool:
    """Whether the text is a date, in any order of day, month and year."""
    match = _split(text)
    if match is None or text.replace(".", "", 1).isdigit():
        return False
    return any(_day_number(match["day"], order) is not None for order in _FORMATS_BY_ORDER)


def read_dates(source: Source, name: str, order: str | None = None) -> Dates:
    """The dates of a column, which may have gaps. Without ``order``, the column must settle it."""
    column = source.column(name)
    if name in source.date_patterns:
        order = _declared_order(source, name)
    if isinstance(column.dtype, pd.PeriodDtype):
        column = column.dt.to_timestamp()
    if column.dtype.kind == "M" and not isinstance(column.dtype, pd.ArrowDtype):
        return _from_datetimes(pd.DatetimeIndex(column))
    return _from_texts(source, name, order)


def read_times(source: Source, name: str, order: str | None = None) -> tuple[np.ndarray, str]:
    """Each row's rank in time, by its date or number, and the order in which dates were written."""
    column = source.column(name)
    if is_numeric(column.dtype) or column.dtype.kind == "m":
        _refuse_gaps(source, name, (column.isna() | column.isin([np.inf, -np.inf])).to_numpy())
        return pd.factorize(column, sort=True)[0], UNSETTLED
    if not has_date_type(column) and name not in source.date_patterns:
        codes, texts = distinct(column)
        _refuse_gaps(source, name, look_up([text.lower() in _GAPS for text in texts], codes, True))
        numbers = [number_or_nan(text, source.dialect.decimal_comma) for text in texts]
        if 2 * np.isfinite(numbers).sum() > len(texts):
            return _ranks_of_numbers(source, name, codes, texts, numbers), UNSETTLED
    dates = read_dates(source, name, order)
    _refuse_gaps(source, name, np.isnat(dates.local))
    seconds = dates.local.astype(np.int64) - dates.offsets
    whole_seconds = pd.factorize(seconds, sort=True)[0]
    return pd.factorize(whole_seconds * 10**9 + dates.nanoseconds, sort=True)[0], dates.order


def time_ranks(times: Any, where: str) -> np.ndarray:
    """A user's array of numbers or datetimes as 0, 1, 2 and so on. Equal times get equal ranks."""
    if np.ndim(times) == 1:
        column = pd.Series(times).infer_objects()
        is_ordered = is_numeric(column.dtype) or has_date_type(column) or column.dtype.kind == "m"
        if is_ordered and not column.isna().any():
            return pd.factorize(column, sort=True)[0]
    raise InputError(f"{where}: times must have a number or a datetime for each row of X")


def _declared_order(source: Source, name: str) -> str:
    """The order in an ARFF header's pattern, such as dd/MM/yyyy."""
    pattern = source.date_patterns[name]
    letters = "".join(dict.fromkeys(re.findall("[yMd]", pattern)))
    is_packed = re.search("dM|Md|dy|My", pattern) and "yyyyMMdd" not in pattern
    if letters not in _ARFF_ORDERS or is_packed:
        raise InputError(
            f"{source.path}: the dates of {name!r} cannot be read in the pattern {pattern!r}; "
            "write them as yyyy-MM-dd"
        )
    return _ARFF_ORDERS[letters]


def _refuse_gaps(source: Source, name: str, is_gap: np.ndarray) -> None:
    if is_gap.any():
        raise InputError(
            f"{source.where(int(is_gap.argmax()))}: the time {name!r} is missing, in "
            f"{is_gap.sum():,} of {len(is_gap):,} rows; dataset.time needs one in every row"
        )


def _ranks_of_numbers(
    source: Source, name: str, codes: np.ndarray, texts: list[str], numbers: list[float]
) -> np.ndarray:
    """Numbers written as text are compared as decimals, since a float has too few digits."""
    is_word = ~np.isfinite(np.take(numbers, codes))
    if is_word.any():
        row = int(is_word.argmax())
        raise InputError(
            f"{source.where(row)}: the time {name!r} must be a plain number, as in the other "
            f"rows, not {quoted([texts[codes[row]]])}"
        )
    plain = [text.replace(",", ".").replace("−", "-") for text in texts]
    exact = [
        Decimal(text if np.isfinite(number) else 0)  # the latter is a category that no row has
        for text, number in zip(plain, numbers, strict=True)
    ]
    return pd.factorize(np.array(exact, dtype=object)[codes], sort=True)[0]


def _from_datetimes(moments: pd.DatetimeIndex) -> Dates:
    local = moments.tz_localize(None).to_numpy()
    in_utc = local if moments.tz is None else moments.tz_convert(None).to_numpy()
    seconds = local.astype("datetime64[s]")
    offsets = (local - in_utc).astype("timedelta64[s]")
    nanoseconds = (local - seconds).astype("timedelta64[ns]")
    return Dates(seconds, offsets.astype(np.int64), nanoseconds.astype(np.int64))


def _from_texts(source: Source, name: str, order: str | None) -> Dates:
    cells = pd.Series(source.column(name), dtype=object)  # without categories that no row has
    codes, texts = distinct(cells)
    is_filled = np.array([text.lower() not in _GAPS for text in texts], dtype=bool)
    codes = look_up(np.where(is_filled, is_filled.cumsum() - 1, -1), codes, missing=-1)
    texts = [text for text, filled in zip(texts, is_filled, strict=True) if filled]

    def refusal(index: int, problem: str) -> InputError:
        where = source.where(int((codes == index).argmax()))
        return InputError(f"{where}: {quoted([texts[index]])} in {name!r} {problem}")

    matches: list[re.Match[str]] = []
    for index, text in enumerate(texts):
        match = _split(text)
        if match is None:
            raise refusal(index, "is not a date such as 2024-01-31 or 2024-01-31 14:30+01:00")
        if matches and bool(match["zone"]) != bool(matches[0]["zone"]):
            problem = "has a time zone" if match["zone"] else "has no time zone"
            raise refusal(index, f"{problem}, unlike {quoted(texts[:1])}; give all one, or none")
        matches.append(match)

    day_codes, days = pd.factorize(np.array([match["day"] for match in matches], dtype=object))
    try:
        order, day_numbers = _settled(days.tolist(), order)
    except _UnclearDay as error:
        index = int((day_codes == error.index).argmax())
        raise refusal(index, f"{error.problem}; write the dates like 2024-01-31") from None
    clocks = np.array([_clock(match) for match in matches], dtype=np.int64).reshape(-1, 3)
    seconds = day_numbers[day_codes] * _SECONDS_PER_DAY + clocks[:, 0]
    local = np.append(seconds.astype("datetime64[s]"), np.datetime64("NaT", "s"))[codes]
    offsets = look_up(clocks[:, 1], codes, missing=0)
    nanoseconds = look_up(clocks[:, 2], codes, missing=0)
    return Dates(local, offsets, nanoseconds, order)


class _UnclearDay(Exception):
    def __init__(self, index: int, problem: str) -> None:
        self.index = index
        self.problem = problem


def _settled(days: list[str], given: str | None) -> tuple[str, np.ndarray]:
    """The one order in which all these days can be read, and their numbers of days since 1970."""
    readings = {}
    for order in [given] if given else _FORMATS_BY_ORDER:
        readings[order] = np.array([_day_number(day, order) for day in days], dtype=float)
        if order == UNSETTLED and not np.isnan(readings[order]).any():
            break
    n_unread = {order: np.isnan(numbers).sum() for order, numbers in readings.items()}
    best = min(n_unread, key=n_unread.__getitem__)
    numbers = readings[best]
    if n_unread[best]:
        problem = "is not a date" if best == UNSETTLED else f"is not a date in the order {best}"
        if given == UNSETTLED:
            problem = "is not a date like those of the training data"
        raise _UnclearDay(int(np.isnan(numbers).argmax()), problem)
    rivals = [order for order in readings if order != best and not n_unread[order]]
    for rival in rivals:
        differs = readings[rival] != numbers
        if differs.any():
            problem = f"may be {best} or {rival}, and no row settles which"
            raise _UnclearDay(int(differs.argmax()), problem)
    has_short_year = [re.search(r"\d{4}", day) is None for day in days]
    if given is None and any(has_short_year) and np.ptp(numbers) > _LONGEST_SPAN:
        raise _UnclearDay(has_short_year.index(True), "does not tell its century")
    return UNSETTLED if rivals else best, numbers.astype(np.int64)


def _split(text: str) -> re.Match[str] | None:
    return _DAY_AND_CLOCK.fullmatch(text) if len(text) <= _LONGEST_DATE else None


def _day_number(day: str, order: str) -> int | None:
    spaced = re.sub(r"^(\d{4})(\d\d)(\d\d)$", r"\1 \2 \3", day)
    spaced = re.sub(r"[-/., ]+", " ", spaced)
    for pattern in _FORMATS_BY_ORDER[order]:
        with suppress(ValueError):
            return (datetime.strptime(spaced, pattern) - _EPOCH).days
    return None


def _clock(match: re.Match[str]) -> tuple[int, int, int]:
    """The seconds since midnight, the zone's offset in seconds, and the nanoseconds."""
    hour = int(match["hour"] or 0)
    if match["half"]:
        hour = hour % 12 + (12 if match["half"].lower() == "pm" else 0)
    seconds = 3600 * hour + 60 * int(match["minute"] or 0) + int(match["second"] or 0)
    offset = 3600 * int(match["hours"] or 0) + 60 * int(match["minutes"] or 0)
    nanoseconds = int((match["fraction"] or "").ljust(9, "0"))
    return seconds, -offset if match["sign"] == "-" else offset, nanoseconds
