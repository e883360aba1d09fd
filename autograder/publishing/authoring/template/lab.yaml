# yaml-language-server: $schema=schemas/lab.schema.json
# The public side of the lab. Students receive this file.
format: 1
name: $name
title: A new lab
data: {source: synthetic}
tasks:
  SmallNetwork:
    kind: model
    title: One hidden layer
    input_shape: [1, 12, 12]
    outputs: 4
    arguments: {hidden_dim: [32, 20]}
    layers:
      order: [affine, nonlinearity, affine]
      forbid: [convolution]
    parameters: affine(144, hidden_dim) + affine(hidden_dim, 4)
  mean_squared_error:
    kind: function
    title: A loss of your own
    forbid: [mse_loss]
    examples:
      - inputs:
          predictions: {make: normal, shape: [4, 3]}
          targets: {make: normal, shape: [4, 3]}
        hint: every element counts equally
