"""What a table is, whatever its format: `Dataset`, `Source`, `Codebook`, and the rules that draft a codebook."""
