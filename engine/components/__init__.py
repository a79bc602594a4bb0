"""What users attach to entities: plain data."""
