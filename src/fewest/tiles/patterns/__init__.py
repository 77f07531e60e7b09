"""Pattern databases: how entries are numbered, built, looked up and verified."""
