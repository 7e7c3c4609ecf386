"""Files in and out. `formats` lists the formats, and each has a folder of its own."""
