"""An esper world, and its mirror in arrays."""
