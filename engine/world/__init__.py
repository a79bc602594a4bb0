"""An esper world, mirrored into arrays: no GL."""
