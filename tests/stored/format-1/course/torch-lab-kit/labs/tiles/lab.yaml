format: 1
name: tiles
title: Sorting tiles
tasks:
  Flat: &affine
    kind: model
    title: One affine map
    input_shape: [1, 6, 6]
    outputs: 3
    layers: {require: {affine: {min: 1, max: 1}}}
    checks: [shape, layers, logits]
  Deep:
    <<: *affine
    title: Two affine maps
    layers: {order: [affine, nonlinearity, affine]}
  Extra: {<<: *affine, title: A bonus}
