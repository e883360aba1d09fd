"""A training or evaluation loop, which runs on a model that the kit supplies."""
