"""Run nbgrader in this folder, and it finds the assignments in `source`."""

c = get_config()  # noqa: F821 - nbgrader provides it.
c.CourseDirectory.course_id = "search"
c.ClearSolutions.code_stub = {"python": "# Your code goes here.\nraise NotImplementedError"}
c.ClearSolutions.text_stub = "Your answer goes here."

# A cell that runs for longer is interrupted, and fails. The cells after it are still marked.
c.ExecutePreprocessor.timeout = 120
