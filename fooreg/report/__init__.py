"""Tables, verdicts, statistics and figures, from result files alone."""
