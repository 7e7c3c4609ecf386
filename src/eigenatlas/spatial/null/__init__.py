"""The spatial null: random tables whose variables are as smooth on the map as the real ones."""
