format: 1
name: birds
title: "Lab 2: tell birds from airplanes"
data: {source: cifar10, classes: [airplane, bird], normalise: true}
tasks:
  DenseBirdModel:
    kind: model
    title: A dense classifier
    input_shape: [3, 32, 32]
    outputs: 2
    returns: log_probabilities
    layers:
      stages:
        - {op: affine, shape: [512]}
        - {op: activation, function: tanh}
        - {op: affine, shape: [2]}
    parameters: affine(3072, 512) + affine(512, 2)
    training: &recipe {optimizer: sgd, lr: 0.01, batch_size: 64, epochs: 50}
  ConvBirdModel:
    kind: model
    title: A convolutional classifier
    input_shape: [3, 32, 32]
    outputs: 2
    layers:
      stages:
        - {op: convolution, kernel: [3, 3], stride: [1, 1], shape: [16, 32, 32]}
        - {op: activation, function: tanh}
        - {op: pooling, function: max, kernel: [2, 2], shape: [16, 16, 16]}
        - {op: convolution, kernel: [3, 3], stride: [1, 1], shape: [8, 16, 16]}
        - {op: activation, function: tanh}
        - {op: pooling, function: max, kernel: [2, 2], shape: [8, 8, 8]}
        - {op: affine, shape: [32]}
        - {op: activation, function: tanh}
        - {op: affine, shape: [2]}
    parameters: conv(3, 16, 3, 3) + conv(16, 8, 3, 3) + affine(512, 32) + affine(32, 2)
    training: *recipe
  VolumeModel:
    kind: model
    title: "Bonus: blocks in three dimensions"
    input_shape: [1, 16, 16, 16]
    outputs: 2
    layers:
      dimensions: 3
      require: {convolution: {min: 2}, activation: {min: 2}, downsampling: {min: 2}}
      order: [convolution, activation, convolution, activation]
    max_parameters: 100000
