"""Shadow rays on the CPU, for traced shadows and light queries."""
