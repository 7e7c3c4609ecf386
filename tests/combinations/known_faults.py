"""Faults that are being fixed. A failure whose commands and traceback match a pattern is an expected one."""

KNOWN_FAULTS = {}
