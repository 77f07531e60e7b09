"""Marking the assignments.

searches, bridge, contest, torus   The tests that the assignments' cells call
testing                            What those tests share
rule                               What an answer may not call
seeding                            Instances and hidden tests from a lecturer's seed
repairing                          A renamed file, and deleted cells
executing                          nbgrader's side of marking: limits, and a new kernel after a bad cell
kernel, withholding                The kernel's side: a statement at a time, and no solvers
"""
