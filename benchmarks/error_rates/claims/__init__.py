"""One module for each family of claims. Its docstring is its heading, and ``simulations()`` yields its work."""
