"""What is known about ATen operators by name. Any other is run to see what it does."""

from __future__ import annotations


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Operators that move or copy elements and compute nothing.
LAYOUT = _names("""
    alias as_strided cat channel_shuffle clone constant_pad_nd copy detach diagonal expand flip
    im2col lift_fresh lift_fresh_copy patch permute pixel_shuffle pixel_unshuffle
    reflection_pad1d reflection_pad2d reflection_pad3d repeat replication_pad1d replication_pad2d
    replication_pad3d reshape_alias roll rot90 select slice split split_with_sizes squeeze stack t
    transpose unbind unfold unsafe_split unsafe_view unsqueeze view
""")
# These also only move elements, as long as the index does not come from the input.
INDEXING = _names("gather index index_select take unsafe_index")
SELECTING = INDEXING | _names("as_strided select slice split split_with_sizes unbind")
LOOKUPS = INDEXING | _names("embedding embedding_bag")
RANKING = _names("kthvalue sort topk")
WINDOWING = _names("as_strided im2col unfold")
SUMS = _names("mean sum")
LINEAR = SUMS | _names("add cumsum neg rsub sub")
REDUCTIONS = SUMS | _names("amax amin linalg_vector_norm logsumexp max median min prod std var")
# These read only the shape, dtype and device of their first argument.
SHAPE_ONLY = _names("""
    cauchy copy empty_like exponential fill full_like geometric log_normal new_empty
    new_empty_strided new_full new_ones new_zeros ones_like rand_like randint_like randn_like
    random uniform zero zeros_like
""")
# The two factors of each matrix product, by argument name.
PRODUCTS = {
    "mm": ("self", "mat2"),
    "bmm": ("self", "mat2"),
    "mv": ("self", "vec"),
    "dot": ("self", "tensor"),
    "vdot": ("self", "other"),
    "addmm": ("mat1", "mat2"),
    "sparse_addmm": ("mat1", "mat2"),
    "addmv": ("mat", "vec"),
    "addbmm": ("batch1", "batch2"),
    "baddbmm": ("batch1", "batch2"),
}
# What each operator does when several of its arguments are data.
JOINS = {
    **dict.fromkeys(["add", "sub", "rsub", "lerp"], "add"),
    **dict.fromkeys(["cat", "stack"], "concatenate"),
    **dict.fromkeys(["mul", "addcmul", *PRODUCTS], "multiply"),
}
# What a concatenation amounts to, if one of these then takes its new axis away.
JOINS_BY_REDUCTION = {"sum": "add", "mean": "add", "prod": "multiply"}
# Autograd follows these, but their gradient is zero everywhere.
FLAT = _names("bernoulli ceil floor normal poisson round sgn sign trunc")
# Nonlinear whatever their arguments, so that the usual models need no probe.
ACTIVATIONS = _names("elu gelu hardsigmoid hardswish mish relu sigmoid silu softplus tanh")
SOFTMAXES = _names("log_softmax safe_softmax softmax")
EXPONENTIALS = SOFTMAXES | _names("exp exp2 expm1 logaddexp logcumsumexp logsumexp pow")
SIGMOIDS = _names("log_sigmoid_forward sigmoid softplus")  # these can make a softmax of two values

# Library functions that count as one layer although they run as several operators.
NORMALISING_CALLS = _names("local_response_norm normalize rms_norm")
POOLING_CALLS = _names("lp_pool1d lp_pool2d lp_pool3d")
