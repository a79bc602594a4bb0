"""The processors that a step runs. None touches OpenGL."""
