"""Whole files into a world, and whole worlds into a file."""
