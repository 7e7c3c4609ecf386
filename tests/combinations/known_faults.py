"""Faults that are being fixed, as ``{pattern: description}``. Keep it empty but for the days that a fix takes.

A failure whose commands and traceback match a pattern is an expected one.
"""

KNOWN_FAULTS = {}
