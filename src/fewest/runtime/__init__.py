"""Running long work on a real machine: jobs, progress, clusters, memory, files and the table store."""
