"""Compiled loops: arrays in, arrays out. Imports NumPy and numba, and nothing else of Prosa."""
