"""What the package and an installation hold, and how they get into place."""
