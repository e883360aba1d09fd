"""A task whose answer is an `nn.Module` that is judged by what it computes."""
