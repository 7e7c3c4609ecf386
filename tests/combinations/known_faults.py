"""Faults that are being fixed. A failure whose commands and traceback match a pattern is an expected one."""

KNOWN_FAULTS = {
    "field type is not supported timedelta": "a duration cannot be written to a layer",
    r"'nested'.*--stream.*pyarrow.lib.Arrow": "nested columns cannot be streamed to text",
    r"--preprocess msc.*--row-weights.*Not equal": "rows of weight zero shape the reference of MSC",
}
