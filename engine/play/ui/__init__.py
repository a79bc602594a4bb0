"""Lays out the interface, and draws it."""
