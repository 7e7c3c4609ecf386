"""From cells of text to typed columns, for every format and for a whole table or a stream alike."""
