"""Generates the bindings from C headers. Never imported at run time."""
