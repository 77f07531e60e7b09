"""The course: handing out its notebooks, drawing its figures, and checking its exercises."""

from typing import Any

from fewest.core.errors import one_of
from fewest.course.copying import copy_course
from fewest.course.figures import figure
from fewest.course.road_map import RoadMap
from fewest.course.verdict import Verdict

__all__ = ["RoadMap", "Verdict", "copy_course", "exercise", "figure"]


def exercise(name: str, answer: Any) -> Verdict:
    """Check an answer to one of the course's exercises.

    A function is run on many small inputs, and stopped if it does not end.

    Args:
        name: The exercise's name, as its cell gives it.
        answer: A value or a function. `...` stands for none yet, also inside a function.

    Returns:
        A Verdict, which is true if the answer is right. If not, it shows the smallest input on which the function
        failed, and holds that as `arguments`. A function that is right but wasteful passes, with a remark.
    """
    from fewest.course import checking
    from fewest.course.exercises import EXERCISES

    name = one_of("exercise", name, EXERCISES)
    return checking.verdict_on(answer, EXERCISES[name], name)
