"""What a game needs besides a picture: a loop, a window, physics, sound and an interface."""
