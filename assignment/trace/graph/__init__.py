"""One forward pass as a graph of ATen operations, and what each part of it computes."""
