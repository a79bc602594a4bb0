"""Files in, files out, and animation."""
