"""The config, its splits and trials, and the runner."""
