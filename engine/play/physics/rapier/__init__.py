"""The only part of the engine that knows rapier, whose binding is young and missing on some platforms."""
