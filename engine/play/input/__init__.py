"""Real keys, mice and gamepads."""
