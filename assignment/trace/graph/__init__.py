"""One forward pass as a graph of ATen operations, and what each part of it computes.

`recorder` builds the graph, and `escapes` mends it where values left torch. `running` runs its
operators again. `analysis` gives the nodes their kinds of layer, in five passes:

1. `known_layers`: operators whose name says what they are, such as a convolution.
2. `dropout`: steps that drop values at random.
3. `geometry`: maps, pooling and downsampling that are written with indexing and sums.
4. `nonlinear`: the arithmetic that is left, which `probes` runs on test inputs.
5. `attention`: softmaxes that only weigh other values.

The comments use these words. A *map* is an affine map, a convolution or an embedding. A value is
*data* if it depends on the model's input. The *path* is the data that the output depends on.
"""
