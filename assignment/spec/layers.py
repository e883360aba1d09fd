"""The kinds of layer that contracts name and that a trace finds."""

from enum import Enum


class LayerKind(str, Enum):
    """What an operation does, however it is spelled. One operation can be of several kinds."""

    AFFINE = "affine"
    CONVOLUTION = "convolution"
    EMBEDDING = "embedding"  # a table of weights, in which token ids are looked up
    NONLINEARITY = "nonlinearity"  # anything not affine: activations, max pooling, layer norm
    ACTIVATION = "activation"
    NORMALISATION = "normalisation"
    POOLING = "pooling"
    DOWNSAMPLING = "downsampling"
    DROPOUT = "dropout"
    SOFTMAX = "softmax"  # and log-softmax
    SKIP = "skip"  # a sum or concatenation of a value and of what later layers made from it


WITH_WEIGHTS = frozenset({LayerKind.AFFINE, LayerKind.CONVOLUTION, LayerKind.EMBEDDING})
LEAST_MASK = 5000  # a score of this size may be a mask's value: BERT masks with -10,000
