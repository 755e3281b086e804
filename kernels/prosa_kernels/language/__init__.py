"""Kernels that look words up in a language pack."""
