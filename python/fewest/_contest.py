"""The contest problems."""

import warnings
from os import PathLike
from typing import Unpack

from fewest import _native
from fewest._answer import Answer
from fewest._options import Engine, Limits


def relabel(
    source: str | PathLike[str],
    target: str | PathLike[str],
    /,
    alphabet: str | None = None,
    *,
    no_steps: bool = False,
    engine: Engine = "auto",
    **limits: Unpack[Limits],
) -> Answer:
    """Rainy Day: turns one text into another, by editing single letters and replacing every copy of a letter.

    `alphabet` lists the letters that may be used, as in "a-z0-9". The default is the first of 1-6, 0-9, a-z and A-Z
    that holds every letter, or else the letters that occur. A `Path` is read. The limits are as for `Model`.

    >>> relabel("abababab", "babababa").brief()
    "3 replace('b', 'c') replace('a', 'b') replace('c', 'a')"
    """
    return Answer(_native.relabel(source, target, alphabet, {"no_steps": no_steps, "engine": engine, **limits}))


def factors(
    start: int,
    target: int,
    /,
    *,
    count: bool = False,
    no_steps: bool = False,
    engine: Engine = "auto",
    **limits: Unpack[Limits],
) -> Answer:
    """Number Transformation: turns one number into another, by adding one of its own prime factors at a time.

    The limits are as for `Model`.

    >>> [step.state for step in factors(6, 12).steps]
    [{'n': 9}, {'n': 12}]
    """
    return Answer(_native.factors(start, target, {"count": count, "no_steps": no_steps, "engine": engine, **limits}))


def judge(problem: str, input: str | PathLike[str], /, *, strict: bool = False, **limits: Unpack[Limits]) -> str:
    r"""The output that a contest's judge expects for an input, which is a str or a `Path`.

    The problems are "rainy-day", "number-transformation", "uva-11730" and "prime-path". `strict` refuses input beyond
    the contest's limits. A str has no status, so a limit raises `Error` as bad input does; its `partial` is the output
    so far.

    >>> judge("number-transformation", "2\n6 12\n6 13\n")
    'Case 1: 2\nCase 2: -1\n'
    """
    output, warning, error = _native.judge(problem, input, {"strict": strict, **limits})
    if warning:
        warnings.warn(warning, stacklevel=2)
    if error:
        error.partial = output
        raise error
    return output
