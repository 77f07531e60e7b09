"""A user's own search function, run with the engine's limits and counts, and its answer checked.

attempt    what a run is given, and what it leaves
in_python  a run on the states as people see them
in_kernel  a run compiled by Numba, on `tokens`
verdict    the result: the answer replayed, and its claims tested
"""

from fewest.compiler.patience import Patience, if_ready
from fewest.core.result import Result
from fewest.runtime.jobs import Job
from fewest.search.instance import Instance
from fewest.search.own_search import in_kernel, in_python, verdict
from fewest.search.own_search.attempt import Attempt, Task
from fewest.search.planning import Request


def solve(instance: Instance, request: Request, job: Job, at_once: int = 1) -> Result:
    task = Task(instance, request, job, at_once)
    return verdict.result_of(task, _attempt(task))


def _attempt(task: Task) -> Attempt:
    if not in_kernel.may_compile(task):
        return in_python.run(task)
    kernel = in_kernel.prepared(task) if task.request.compiled else if_ready(lambda: in_kernel.prepared(task))
    if isinstance(kernel, Patience):
        with kernel.spending():
            attempt = in_python.run(task, most_seconds=kernel.left())
        if attempt.stopped_by in (None, "node-limit"):
            return attempt
        kernel = in_kernel.prepared(task)
    return (kernel and kernel.run()) or in_python.run(task)
