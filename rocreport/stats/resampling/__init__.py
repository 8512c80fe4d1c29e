"""The bootstrap, and the limits and corrections that come from it."""
