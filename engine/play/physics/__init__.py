"""Bodies, colliders and characters."""
