"""All that knows Numba: compiling kernels and users' code, and keeping machine code on disk."""
