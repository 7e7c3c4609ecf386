"""Faults that are being fixed. A failure whose commands and traceback match a pattern is an expected one."""

KNOWN_FAULTS = {
    "field type is not supported timedelta": "a duration cannot be written to a layer",
    r"'nested'.*--stream.*ArrowInvalid|'nested'.*--stream.*ArrowNotImplemented": "nested columns cannot be streamed to text",
}
