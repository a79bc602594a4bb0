"""glTF 2.0, read and written with json and numpy."""
