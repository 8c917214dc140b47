"""Ways to reach a model: a server, or a checkpoint in this process."""
