"""What the drawing systems share: the frame, its records and the resources on the GPU."""
