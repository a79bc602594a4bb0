"""The renderer, its list of systems, and what they share: the frame, its records and the resources on the GPU."""
