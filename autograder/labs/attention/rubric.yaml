format: 2
points:
  pad_batch: {values: 9, arguments: 1}
  LSTM: {values: 10, gradients: 4, arguments: 1, device: 3, sizes: 2}
  CausalSelfAttention: {values: 13, gradients: 4, arguments: 1, device: 2, lengths: 2}
  TransformerBlock: {values: 9, gradients: 3, arguments: 1, device: 1}
  sequence_loss: {values: 8, gradients: 3, arguments: 1}
  LanguageModel:
    {shape: 4, logits: 2, causality: 7, parameters: 2, gradients: 1, arguments: 1, overfit: 3, device: 2}
hidden:
  seed: 90217
  batch_sizes: [5]
  arguments: {vocabulary: [37]}
  examples:
    pad_batch:
      - inputs:
          sequences: [[12, 7, 30], [4, 4, 4, 4, 7, 7], [7], [9, 0, 21, 3, 18], [2, 6]]
          pad: 7
    LSTM:
      - arguments: {input_size: 3, hidden_size: 3}
        modes: [train]
        inputs:
          x: {make: normal, shape: [3, 3, 3]}
    CausalSelfAttention:
      - arguments: {width: 12, heads: 3}
        modes: [eval]
        inputs:
          x: {make: normal, shape: [3, 4, 12]}
    sequence_loss:
      - inputs:
          logits: {make: normal, shape: [4, 7, 5]}
          tokens: {make: integers, shape: [4, 7], high: 4}
          mask: {make: mask, shape: [4, 7], lengths: [3, 7, 2, 6]}
