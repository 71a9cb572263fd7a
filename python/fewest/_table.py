"""Every state, with its least costs."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

from fewest import _notebook
from fewest._error import Error
from fewest._options import State
from fewest._report import Drawable, count_of


class Row(NamedTuple):
    """A state, with its least cost from a start and to a goal. At a dead end `to_goal` is None.

    Under `only="starts"`, `paths` is its number of cheapest solutions: an int, or `math.inf`.
    """

    state: State
    cost: int
    to_goal: int | None
    shown: list[str] | None = None
    paths: int | float | None = None


class Table(Drawable, Sequence[dict[str, Any]]):
    """States by rising cost. The status is "tabled" or "stopped".

    It is also a sequence of flat dicts, each with a state's variables, `cost` and `to_goal`, so
    `pandas.DataFrame(table)` has a column for each. A variable that is itself called `to_goal` becomes
    `state.to_goal`, and so it is with `paths` where rows have those. A table that was stopped raises `Error` there,
    rather than pass for the whole.

    Attributes:
        rows: The states that were kept; after a stop, None or the first of them.
        states, dead, hardest: Of the whole space: how many states and dead ends it has, and the greatest `to_goal`.
        bounded_by, read: As for `Answer`.
    """

    rows: list[Row] | None
    states: int | None
    dead: int | None
    hardest: int | None
    bounded_by: list[str]
    read: list[str] | None

    _HEADLINE = ("states", "dead", "hardest")

    def _read(self, fields: dict[str, Any]) -> None:
        super()._read(fields)
        if "rows" in fields:
            self.rows = [_row(**row) for row in fields["rows"]]

    def _whole(self) -> list[Row]:
        if self.rows is None or self.status != "tabled":
            raise Error(f"the table is not whole, since a limit acted: {self.reason}")
        return self.rows

    def __bool__(self) -> bool:
        return self.status == "tabled" and bool(self.rows)

    def __len__(self) -> int:
        return len(self._whole())

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return map(_flat, self._whole())

    @overload
    def __getitem__(self, place: int) -> dict[str, Any]: ...
    @overload
    def __getitem__(self, place: slice) -> list[dict[str, Any]]: ...
    def __getitem__(self, place: int | slice) -> dict[str, Any] | list[dict[str, Any]]:
        rows = self._whole()
        return [_flat(row) for row in rows[place]] if isinstance(place, slice) else _flat(rows[place])

    def _html(self) -> str:
        rows = [_flat(row) for row in (self.rows or [])[: _notebook.MOST_ROWS]]
        cells = ([_notebook.lines([str(value)]) for value in row.values()] for row in rows)
        body = _notebook.table(list(rows[0]) if rows else [], cells, len(self.rows or []) - len(rows))
        return _notebook.page(repr(self).strip("<>").removeprefix("Table "), body)


def _row(paths: str | None = None, **others: Any) -> Row:
    return Row(**others)._replace(paths=None if paths is None else count_of(paths))


def _flat(row: Row) -> dict[str, Any]:
    own = {"cost": row.cost, "to_goal": row.to_goal} | ({} if row.paths is None else {"paths": row.paths})
    return {f"state.{name}" if name in own else name: value for name, value in row.state.items()} | own
