"""The settings of nbgrader. It finds the assignments in `source`, beside this file."""

from pathlib import Path

from fewest.course.marking import repairing

c = get_config()  # noqa: F821 - nbgrader provides it.
c.CourseDirectory.course_id = "search"
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.ClearSolutions.code_stub = {"python": "# Your code goes here.\nraise NotImplementedError"}
c.ClearSolutions.text_stub = "Your answer goes here."

# A cell that runs for more seconds, or takes more memory, is stopped. The other cells are still marked.
c.ExecutePreprocessor.timeout = 120
c.Execute.gigabytes = 2
c.LimitOutput.max_traceback = 12

# These are nbgrader's usual steps, with fewest's ways of repairing a submission and of running it.
c.Autograde.pre_convert_hook = repairing.restore_name
c.Autograde.sanitize_preprocessors = [
    "nbgrader.preprocessors.ClearOutput",
    "nbgrader.preprocessors.DeduplicateIds",
    "fewest.course.marking.repairing.RestoreCells",
    "nbgrader.preprocessors.OverwriteKernelspec",
    "nbgrader.preprocessors.OverwriteCells",
    "nbgrader.preprocessors.CheckCellMetadata",
]
c.Autograde.autograde_preprocessors = [
    "fewest.course.marking.executing.Execute",
    "nbconvert.preprocessors.ClearMetadataPreprocessor",
    "nbgrader.preprocessors.LimitOutput",
    "nbgrader.preprocessors.SaveAutoGrades",
    "nbgrader.preprocessors.AssignLatePenalties",
    "nbgrader.preprocessors.CheckCellMetadata",
]
