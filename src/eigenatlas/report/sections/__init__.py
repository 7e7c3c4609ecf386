"""The sections of the reports. `outline` puts them in order."""
