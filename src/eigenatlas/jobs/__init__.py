"""From file names to output files. The commands, `analyze_file` and `apply_file` all run this."""
