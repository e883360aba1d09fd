format: 2
name: attention
title: "Lab 5: sequences and attention"
data: {source: synthetic}
questions:
  leak: >-
    What happened to the training loss when your model could see later tokens? Why would that model
    be useless for writing new text?
  reach: >-
    How does information get from the first token to the last one in your LSTM, and in your
    attention layer? How does the work of each grow with the length?
tasks:
  pad_batch:
    kind: function
    title: A batch of sequences
    examples:
      - inputs:
          sequences: [[5, 3], [7, 2, 9, 4], [8]]
          pad: 0
        hint: the padding comes after the real tokens, and the rows keep their order
      - about: real tokens that are equal to `pad`, and to 0
        inputs:
          sequences: [[1, 6, 1], [0, 1], [1], [4, 0, 2]]
          pad: 1
        hint: can the value of a token tell you whether it is real? What else do you know about each list?
      - about: a single sequence, with a large id
        inputs:
          sequences: [[16777217, 2, 50000]]
          pad: -1
        hint: float32 cannot hold every large whole number. Use integers from the start
      - about: sequences of one token
        inputs:
          sequences: [[3], [2]]
          pad: 9
  LSTM:
    kind: module
    title: A recurrent layer
    forbid: ["*lstm*", "*rnn*", "gru*"]
    examples:
      - arguments: {input_size: 3, hidden_size: 2}
        modes: [train, eval]
        inputs:
          x: {make: normal, shape: [4, 5, 3]}
        hint: compare each gate with the handout. Which h and c does the next step get, and which does the next call get?
      - about: one sequence of one step
        arguments: {input_size: 2, hidden_size: 3}
        modes: [eval]
        inputs:
          x: {make: normal, shape: [1, 1, 2]}
      - about: a long sequence
        arguments: {input_size: 1, hidden_size: 1}
        modes: [train]
        inputs:
          x: {make: normal, shape: [1, 12, 1], deviation: 2}
  CausalSelfAttention:
    kind: module
    title: Causal self-attention
    tolerance: 2.0e-5
    forbid: ["*attention*", "*transformer*"]
    examples:
      - arguments: {width: 6, heads: 2}
        modes: [train, eval]
        inputs:
          x: {make: normal, shape: [2, 5, 6]}
        hint: check how you split the heads and join them again, the scale, the mask, and the axis of the softmax
      - about: one sequence of one position
        arguments: {width: 4, heads: 1}
        modes: [eval]
        inputs:
          x: {make: normal, shape: [1, 1, 4]}
      - about: the longest sequence, with large values
        arguments: {width: 4, heads: 2}
        modes: [train]
        inputs:
          x: {make: normal, shape: [1, 64, 4], deviation: 3}
        hint: a later position must get a weight of exactly 0, however large its score is
  TransformerBlock:
    kind: module
    title: A transformer block
    tolerance: 2.0e-5
    examples:
      - arguments:
          width: 4
          # This stands in for attention. Like that, it mixes the positions and ends in a map.
          attention:
            make: object
            from: torch.nn.Sequential
            arguments:
              - {make: object, from: torch.nn.Linear, arguments: [4, 4]}
              - {make: object, from: torch.nn.Softmax, arguments: [1]}
              - {make: object, from: torch.nn.Linear, arguments: [4, 4]}
        modes: [train, eval]
        inputs:
          x: {make: normal, shape: [2, 3, 4]}
        hint: compare your code with the two lines of the docstring. What does each skip connection add?
      - about: one position, with very small values
        arguments:
          width: 3
          attention: {make: object, from: torch.nn.Linear, arguments: [3, 3]}
        modes: [eval]
        inputs:
          x: {make: normal, shape: [1, 1, 3], deviation: 0.01}
  sequence_loss:
    kind: function
    title: The next-token loss
    gradients: true
    tolerance: 2.0e-5
    examples:
      - inputs:
          logits: {make: normal, shape: [3, 5, 4]}
          tokens: {make: tensor, values: [[2, 0, 3, 1, 2], [1, 1, 0, 0, 0], [3, 2, 0, 0, 0]]}
          mask: {make: mask, shape: [3, 5], lengths: [5, 2, 3]}
        hint: which scores belong to which token? Which targets are real? Each of those counts equally
      - about: one sequence with no padding
        inputs:
          logits: {make: normal, shape: [1, 2, 3]}
          tokens: {make: tensor, values: [[0, 2]]}
          mask: {make: mask, shape: [1, 2], lengths: [2]}
      - about: a sequence of one token, which has no target
        inputs:
          logits: {make: normal, shape: [3, 4, 4]}
          tokens: {make: tensor, values: [[1, 3, 3, 3], [0, 3, 1, 3], [2, 0, 3, 3]]}
          mask: {make: mask, shape: [3, 4], lengths: [1, 4, 3]}
        hint: only the mask says which tokens are real. Take one mean over the whole batch
  LanguageModel:
    kind: model
    title: A language model of your own
    arguments: {vocabulary: [64, 11, 100]}  # the budget holds at the first
    lengths: {T: {max: 32}}
    inputs:
      tokens: {shape: [T], tokens: vocabulary}
    outputs: [T, vocabulary]
    objective: next_token
    causal: T
    max_parameters: 500000
