"""The game: its levels, its rules and its screens."""
