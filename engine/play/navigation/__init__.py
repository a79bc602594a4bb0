"""Paths round a level's colliders, and the agents that walk them."""
