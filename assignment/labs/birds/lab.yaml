format: 1
name: birds
title: "Lab 2: tell birds from airplanes"
data: {source: cifar10, classes: [airplane, bird], normalise: true}
questions:
  sizes: >-
    How do the parameter counts of the two bird networks compare? Where does each keep most of its
    parameters?
  curves: >-
    What do the training and test curves of each network show? When would you stop training?
  shifts: >-
    What happens to each network as the test images are shifted, and why? See `shift.png` in each
    run's folder.
tasks:
  channel_statistics:
    kind: function
    title: Statistics of each channel
    # With 1,000 pixels a channel or more, either kind of deviation is within the tolerance.
    examples:
      - inputs:
          images: {make: normal, shape: [8, 3, 12, 14], mean: 0.5, deviation: 0.2, vary: [0, 1]}
        hint: each number must cover one channel of all the images together. Which axis is the channel?
      - about: one image with two channels
        inputs:
          images: {make: normal, shape: [1, 2, 32, 40], vary: [1, 2]}
  normalise:
    kind: function
    title: Normalisation
    examples:
      - inputs:
          images: {make: uniform, shape: [2, 3, 3, 3]}
          mean: {make: uniform, shape: [3], low: 0.2, high: 0.8}
          deviation: {make: uniform, shape: [3], low: 0.1, high: 0.5}
        hint: which axis of the images is a shape (C,) compared with? Check also the order of your operations
      - about: one image with two channels
        inputs:
          images: {make: uniform, shape: [1, 2, 3, 4]}
          mean: {make: uniform, shape: [2], low: 0.2, high: 0.8}
          deviation: {make: uniform, shape: [2], low: 0.1, high: 0.5}
  BirdsAndAirplanes:
    kind: dataset
    title: A data set of two classes
    types: true
    examples:
      - inputs:
          source:
            make: dataset
            size: 30
            shape: [3, 2, 2]
            classes: 10
            names: &names [airplane, automobile, bird, cat, deer, dog, frog, horse, ship, truck]
        hint: which labels does the source use for the two classes, and which should yours give?
      - about: a second source, of another size
        inputs:
          source: {make: dataset, size: 43, shape: [3, 2, 2], classes: 10, names: *names}
  stable_softmax:
    kind: function
    title: A stable softmax
    forbid: &shortcuts ["*softmax", softmin, "nll_loss*", "cross_entropy*", "*attention*"]
    examples:
      - inputs:
          logits: {make: normal, shape: [4, 3], deviation: 2}
        hint: each row must sum to 1 by itself
      - about: a single row
        inputs:
          logits: {make: normal, shape: [1, 5]}
      - about: rows far above and far below zero
        extreme: true
        inputs:
          logits: &far
            make: tensor
            values: [[1000.0, 1002.0, 999.0], [-1500.0, -1501.0, -1498.0], [0.5, 0.0, -1.0]]
        hint: what can you do to a row's scores without changing its probabilities?
      - about: scores far apart within a row
        extreme: true
        inputs:
          logits: {make: normal, shape: [6, 4], deviation: 1000}
  negative_log_likelihood:
    kind: function
    title: Negative log likelihood
    forbid: *shortcuts
    examples:
      - inputs:
          logits: {make: normal, shape: [5, 3], deviation: 2}
          labels: {make: labels, shape: [5], classes: 3}
        hint: the input is scores, not probabilities. Take one value from each row, at that row's label
      - about: a single sample
        inputs:
          logits: {make: normal, shape: [1, 4]}
          labels: {make: labels, shape: [1], classes: 4}
      - about: rows far above and far below zero
        extreme: true
        inputs:
          logits: *far
          labels: {make: labels, shape: [3], classes: 3}
        hint: what can you do to a row's scores without changing its probabilities?
      - about: a true class that is very unlikely
        extreme: true
        inputs:
          logits: {make: tensor, values: [[900.0, -900.0], [2.0, 1.0]]}
          labels: {make: tensor, values: [1, 0]}
        hint: a probability can round to 0 while its logarithm is an ordinary number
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
  train_epoch:
    kind: training_loop
    title: The training loop
    input_shape: [3, 32, 32]
    outputs: 2
  measure_accuracy:
    kind: evaluation_loop
    title: The accuracy loop
    input_shape: [3, 32, 32]
    outputs: 2
  blur:
    kind: function
    title: A blurring kernel
    forbid: ["*avg_pool*"]
    examples:
      - inputs:
          images: {make: uniform, shape: [2, 1, 5, 6]}
      - &single
        about: a single image
        inputs:
          images: {make: uniform, shape: [1, 1, 4, 4]}
  vertical_edges:
    kind: function
    title: An edge-detecting kernel
    up_to: scale
    examples:
      - inputs:
          images: {make: uniform, shape: [2, 1, 5, 6]}
        hint: does your kernel compare columns, not rows? Do its rows count equally? Is the result changed afterwards?
      - *single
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
    training: {data: {source: synthetic}}
