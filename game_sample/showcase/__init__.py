"""A courtyard at dusk to walk through, with keys that switch how its shadows are made."""
