"""The render systems that stand round the four shadow systems."""
