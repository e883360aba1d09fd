# yaml-language-server: $schema=schemas/rubric.schema.json
# The hidden side of the lab. Keep this file and solution/ from students.
format: 1
points:
  SmallNetwork:
    {shape: 10, layers: 15, logits: 5, parameters: 15, derivation: 10, overfit: 10, device: 5}
  mean_squared_error: {values: 25, arguments: 5}
hidden:
  seed: $seed
  batch_sizes: [7]
  arguments: {hidden_dim: [45]}
