format: 1
name: cifar10
title: "Lab 3: convolutional networks for ten classes"
data: {source: cifar10}
tasks:
  ConvPoolModel:
    kind: model
    title: Convolution, ReLU, pooling, affine map
    input_shape: [3, 32, 32]
    outputs: 10
    layers:
      stages:
        - {op: convolution, shape: [12, 32, 32]}
        - {op: activation, function: relu}
        - {op: pooling, shape: [12, 16, 16]}
        - {op: affine, shape: [10]}
  StridedModel:
    kind: model
    title: Strides and dropout
    input_shape: [3, 32, 32]
    outputs: 10
    layers:
      stages:
        - {op: convolution, kernel: [3, 3], stride: [2, 2], shape: [32, 15, 15]}
        - {op: activation, function: relu}
        - {op: convolution, kernel: [3, 3], stride: [2, 2], shape: [64, 7, 7]}
        - {op: activation, function: relu}
        - {op: convolution, kernel: [3, 3], stride: [2, 2], shape: [128, 3, 3]}
        - {op: activation, function: relu}
        - {op: dropout, rate: 0.5}
        - {op: affine, shape: [1024]}
        - {op: activation, function: relu}
        - {op: dropout, rate: 0.2}
        - {op: affine, shape: [10]}
    parameters: >-
      conv(3, 32, 3, 3) + conv(32, 64, 3, 3) + conv(64, 128, 3, 3)
      + affine(1152, 1024) + affine(1024, 10)
    training: {optimizer: adam, lr: 0.001, batch_size: 32, epochs: 15}
