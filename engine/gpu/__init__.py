"""Thin wrappers on pyglet's OpenGL that know nothing of scenes. Importing them does not import pyglet."""
