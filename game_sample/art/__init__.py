"""Meshes, textures, characters and sounds, all made by code."""
