"""The fewest moves from here to there, and which they are.

>>> import fewest
>>> answer = fewest.load("pancake", stack=[3, 1, 4, 2]).solve(count=True)
>>> answer.status, answer.cost, answer.paths
('found', 4, 2)
>>> answer.steps[0].move, answer.steps[0].args, answer.steps[0].state
('flip', [2], {'pile': [1, 3, 4, 2]})

A mistake or a fault raises `Error`. A limit that acts does not: the report then has the status "stopped".
"""

from fewest._answer import Answer, Solution, Step
from fewest._contest import factors, judge, relabel
from fewest._error import Error, Mistake
from fewest._model import Model, load, models
from fewest._native import VERSION as _VERSION
from fewest._options import Progress
from fewest._planning import plan, validate
from fewest._report import Check, Exploration, Picture, Replay, Report
from fewest._table import Row, Table

__version__ = _VERSION

__all__ = [
    "Answer",
    "Check",
    "Error",
    "Exploration",
    "Mistake",
    "Model",
    "Picture",
    "Progress",
    "Replay",
    "Report",
    "Row",
    "Solution",
    "Step",
    "Table",
    "factors",
    "judge",
    "load",
    "models",
    "plan",
    "relabel",
    "validate",
]

# Tracebacks and pickles name them as users do.
for _name in __all__:
    globals()[_name].__module__ = __name__
