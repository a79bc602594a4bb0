"""Sounds, their mixing, and the speakers."""
