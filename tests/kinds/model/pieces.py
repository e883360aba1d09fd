"""Steps that an honest model may take, from all over torch and torchvision.

A piece is code that works on `h`, of shape (N, 4, 8, 8), and leaves a row for each sample in `h`.
It may call a layer `m`. In eval mode no piece is random, and none lets two samples meet.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Piece:
    step: str
    layer: str = ""


def lines(text):
    return [line.strip() for line in text.strip().splitlines()]


def layers(step, text):
    return [Piece(step, f"nn.{layer}") for layer in lines(text.replace(";", "\n"))]


def steps(text):
    return [Piece(step) for step in lines(text)]


# `#` stands for the number of spatial axes.
OF_EACH_DIMENSION = """
    AdaptiveAvgPool#d(3); AdaptiveAvgPool#d(1); AdaptiveMaxPool#d(2); AvgPool#d(2); MaxPool#d(2)
    MaxPool#d(3, 1, 1); LPPool#d(2, 2); BatchNorm#d(4); LazyBatchNorm#d(); Dropout#d(0.2)
    InstanceNorm#d(4); InstanceNorm#d(4, affine=True, track_running_stats=True)
    LazyInstanceNorm#d(); Conv#d(4, 4, 3, padding="same", padding_mode="circular")
    Conv#d(4, 8, 2, stride=2, groups=2); LazyConv#d(4, 1); ConvTranspose#d(4, 2, 2, stride=2)
    LazyConvTranspose#d(4, 2); CircularPad#d(1); ConstantPad#d(1, 0.5); ReflectionPad#d(1)
    ReplicationPad#d(1); ZeroPad#d(1)
"""
WITH_AXES = {1: "h.flatten(2)", 2: "h", 3: "h.reshape(-1, 4, 4, 4, 4)"}
ROWS = "s = h.flatten(1, 2)[:, ::4]; "  # a sequence of 8 steps, with 8 features each
ENCODER = "TransformerEncoderLayer(8, 2, 16, batch_first=True)"
DECODER = "TransformerDecoderLayer(8, 2, 16, batch_first=True)"
CAUSAL = "c = torch.ones(8, 8, dtype=torch.bool, device=h.device).triu(1); "
PADDING = "p = s[..., 0] > s[..., 0].mean(1, keepdim=True) + 0.01; "
LENGTHS = "n = 1 + (s[:, 1:, 0] > s[:, :1, 0]).sum(1); "

LAYERS = [
    *(
        piece
        for axes, view in WITH_AXES.items()
        for piece in layers(f"h = m({view})", OF_EACH_DIMENSION.replace("#", str(axes)))
        + layers(
            f"h = m(*F.max_pool{axes}d({view}, 2, return_indices=True))", f"MaxUnpool{axes}d(2)"
        )
    ),
    *layers(
        "h = m(h)",
        """
        CELU(); ELU(inplace=True); GELU("tanh"); GLU(1); Hardshrink(0.01); Hardsigmoid()
        Hardswish(); Hardtanh(); LeakyReLU(); LogSigmoid(); LogSoftmax(1); Mish(); PReLU(4)
        RReLU(); ReLU(); ReLU6(); SELU(); SiLU(); Sigmoid(); Softmax(-1); Softmax2d(); Softmin(1)
        Softplus(); Softshrink(0.01); Softsign(); Tanh(); Tanhshrink(); Threshold(0.1, -1.0)
        AlphaDropout(0.1); Dropout(0.1); FeatureAlphaDropout(0.1); Identity(); Flatten()
        Unflatten(1, (2, 2)); ChannelShuffle(2); PixelShuffle(2); PixelUnshuffle(2); Unfold(2)
        Upsample(scale_factor=1.5, mode="bicubic"); UpsamplingBilinear2d(4); UpsamplingNearest2d(5)
        CrossMapLRN2d(3); LocalResponseNorm(2); GroupNorm(2, 4); LayerNorm([8, 8]); RMSNorm(8)
        SyncBatchNorm(4); Linear(8, 8); LazyLinear(8); Sequential(nn.Linear(8, 4), nn.Tanh())
        DataParallel(nn.Conv2d(4, 4, 1))
        """,
    ),
    # These draw their windows in eval mode too, unless the size leaves no choice.
    *layers("h = m(h)", "FractionalMaxPool2d(2, output_size=7)"),
    *layers(f"h = m({WITH_AXES[3]})", "FractionalMaxPool3d(2, output_size=2)"),
    *layers("h = m(h.flatten(2))", "Fold(9, 2)"),
    *layers("h = m(h, h.flip(1))", "Bilinear(8, 8, 8); CosineSimilarity(); PairwiseDistance()"),
    *layers("h = h + m((h[:, 0].sigmoid() * 9).long()).movedim(3, 1)", "Embedding(10, 4)"),
    *layers("h = h + m(h.argmax(-1))", "Embedding(8, 8, padding_idx=0, max_norm=1.0)"),
    *layers("h = h + m(torch.arange(8, device=h.device))", "Embedding(8, 8)"),
    *layers("h = h + m(h.argmax(1).flatten(1))[:, None, None]", "EmbeddingBag(4, 8)"),
    *layers("h = m.log_prob(h.flatten(1))", "AdaptiveLogSoftmaxWithLoss(256, 16, [4])"),
    *layers("h = sum(each(h) for each in m)", "ModuleList([nn.Linear(8, 8), nn.ReLU()])"),
    *layers("h = m['a'](h)", "ModuleDict({'a': nn.Linear(8, 8)})"),
    *layers("h = h * m[0] + m[1]", "ParameterList([torch.ones(8), torch.zeros(4, 1, 1)])"),
    *layers("h = h @ m['w']", "ParameterDict({'w': torch.randn(8, 8)})"),
]

SEQUENCES = [
    *layers(
        ROWS + "h = m(s)[0]",
        """
        RNN(8, 8, batch_first=True); RNN(8, 4, 2, "relu", batch_first=True, bidirectional=True)
        GRU(8, 8, batch_first=True); GRU(8, 8, 2, batch_first=True, dropout=0.1)
        LSTM(8, 8, batch_first=True); LSTM(8, 8, 2, batch_first=True, bidirectional=True)
        LSTM(8, 8, batch_first=True, proj_size=4); LSTM(8, 8, bias=False, batch_first=True)
        """,
    ),
    *layers(ROWS + "h = m(s.transpose(0, 1))[1][0][-1]", "LSTM(8, 16)"),
    *layers(ROWS + "m.flatten_parameters(); h = m(s.transpose(0, 1))[1][-1]", "GRU(8, 16)"),
    *layers(
        ROWS + LENGTHS + "s = rnn.pack_padded_sequence(s, n.cpu(), True, False); "
        "h = rnn.pad_packed_sequence(m(s)[0], True, total_length=8)[0]",
        "GRU(8, 8); LSTM(8, 8)",
    ),
    *layers(ROWS + "h = m(s[:, 1], m(s[:, 0]))", "RNNCell(8, 16); GRUCell(8, 16)"),
    *layers(ROWS + "h = m(s[:, 1], m(s[:, 0]))[0]", "LSTMCell(8, 16)"),
    *(
        piece
        for arguments in ("", "need_weights=False", "attn_mask=c", "key_padding_mask=p")
        for piece in layers(
            ROWS + CAUSAL + PADDING + f"h = m(s, s, s, {arguments})[0]",
            "MultiheadAttention(8, 2, 0.1, batch_first=True)",
        )
    ),
    *layers(
        ROWS + "s = s.transpose(0, 1); h = m(s[:2], s, s)[0].transpose(0, 1)",
        "MultiheadAttention(8, 2, add_bias_kv=True, add_zero_attn=True)",
    ),
    *(
        piece
        for arguments in ("", "c, is_causal=True", "src_key_padding_mask=p")
        for piece in layers(
            ROWS + CAUSAL + PADDING + f"h = m(s, {arguments})",
            f"{ENCODER}; TransformerEncoder(nn.{ENCODER}, 2)",
        )
    ),
    *layers(
        ROWS + CAUSAL + "h = m(s, s, tgt_mask=c)",
        f"{DECODER}; TransformerDecoder(nn.{DECODER}, 1); "
        "Transformer(8, 2, 1, 1, 16, batch_first=True)",
    ),
    *steps(f"""
        h = F.scaled_dot_product_attention(h, h, h)
        h = F.scaled_dot_product_attention(h, h, h, is_causal=True)
        h = F.scaled_dot_product_attention(h, h, h, dropout_p=0.1 * self.training)
        h = F.scaled_dot_product_attention(h, h, h, h >= h.mean(-1, keepdim=True) - 0.01)
        h = F.scaled_dot_product_attention(h, h[:, :2], h[:, 2:], enable_gqa=True)
        {ROWS}h = F.scaled_dot_product_attention(s, s, s)
        {CAUSAL}h = (h @ h.mT / 8).masked_fill(c, -math.inf).softmax(-1) @ h
    """),
]

INDEXING = steps("""
    h = h[:, [2, 0, 3, 1]]
    h = h[:, :, [0, 2, 5], [1, 1, 7]]
    h = h[..., None, ::2, 1:]
    h = h[:, :0].sum(1, keepdim=True) + h
    h = torch.cat([h.new_empty(0), h], 1)
    h = h[torch.arange(len(h), device=h.device), h.mean((2, 3)).argmax(1)]
    i = torch.arange(8, device=h.device); h = h[:, :, i[:, None], i.flip(0)]
    h = h[:, torch.tensor([True, False, True, True], device=h.device)]
    h = h.index_select(2, torch.tensor([1, 1, 4], device=h.device))
    h = h.gather(3, h.argsort(3))
    h = h.take_along_dim(h.argmax(1, keepdim=True), 1)
    h = torch.zeros_like(h).scatter(3, *h.topk(3)[::-1])
    h = torch.zeros_like(h).scatter_add(1, (h > 0).long(), h)
    h = h.scatter_reduce(3, h.argsort(3) // 2, h, "amax")
    h = h.index_add(1, torch.tensor([0, 0, 1, 2], device=h.device), h)
    h = h.index_fill(3, torch.tensor([0, 7], device=h.device), 0.0)
    h = h * F.one_hot(h.argmax(3), 8)
    h = h + torch.bucketize(h, torch.linspace(-1, 1, 5, device=h.device, dtype=h.dtype))
    h = h.repeat_interleave(2, 3)
    h = h.repeat_interleave(torch.tensor([1, 2, 0, 1], device=h.device), 1)
    h = h.diagonal(0, 2, 3).diag_embed() + h.tril() + h.triu(1)
    h = h.unfold(2, 2, 2).unfold(3, 2, 2).amax((-1, -2))
    h = h.contiguous().as_strided((len(h), 4, 4, 4), (256, 64, 16, 2))
    h = torch.stack([each.t() for each in h.flatten(2)])
    h = torch.cat(h.tensor_split([1, 3], 1)[::-1], 1).narrow(2, 1, 6).rot90(1, (2, 3))
    h = h.contiguous(memory_format=torch.channels_last)
    h = torch.vmap(lambda each: each.tanh() @ each[0])(h)
""")

MASKS = steps("""
    h = h.clone(); h[h < 0] = 0
    h = h.clone(); h[h < 0] *= 0.1
    h = h.clone(); k = h > 0; h[k] = h[k].exp()
    h = h.clone(); k = h > 1e6; h[k] = h[k].log()
    h = h.clone(); k = h.mean((2, 3)) > 0; h[k] = h[k].flip(1)
    h = h.clone(); k = h.mean((1, 2, 3)) > 0; h[k] = -h[k]
    h = h.clone(); i = torch.where(h > 0.1); h[i] = h[i] * 2
    h = h.clone(); i = (h > 0).nonzero(); h[i[:, 0], i[:, 1], i[:, 2], i[:, 3]] = 0.5
    k = h > 0; h = h.masked_scatter(k, h.masked_select(k).tanh())
    h = h.masked_fill((h > 0.2) & ~(h > 0.4) | h.isnan(), 0)
    h = torch.stack([e - e[e >= e.median()].mean() for e in h])
    h = torch.stack([e * e[e >= e.median()].softmax(0).max() for e in h])
    h = torch.stack([e / (1 + len(e[e > 0])) for e in h])
    h = torch.stack([e + (e > 0).long().unique().sum() for e in h])
    h = torch.stack([e + (e > 0).long().flatten().bincount(minlength=2)[1] / 256 for e in h])
    h = torch.stack([e if e.mean() > 0 else -e for e in h])
    h = torch.stack([e.roll(int(e.argmax()) % 8, 2) for e in h])
    h = torch.stack([e[:, : 1 + e.argmax().item() % 8].mean(1) for e in h])
    h = rnn.pad_sequence([h.new_ones(256), *(e[e >= e.median()] for e in h)], True)[1:]
    self.active = h[h > 0].sum().item(); self.seen = h.detach().cpu().tolist()
    assert h.isfinite().all()
""")
MASKS += [
    *layers("h = h.clone(); k = h[..., 0] > 0; h[k] = m(h[k])", "Linear(8, 8)"),
    *layers("h = h.clone(); k = h.mean((1, 2, 3)) > 0; h[k] = m(h[k])", "Conv2d(4, 4, 1)"),
]

IN_PLACE = steps("""
    h = h.clone(); h[:, :2].relu_()
    h = h.clone(); h[:, 0] = h[:, 1] * 2; h[..., ::2] += 1
    h = h.clone(); h.transpose(1, 3)[:, 0].mul_(0.5)
    h = h.clone(); h.diagonal(0, 2, 3).zero_()
    h = h.contiguous().clone(); h.view(len(h), -1)[:, 5:40].clamp_(min=0)
    h = h.clone(); h.unsqueeze_(1).transpose_(2, 3).squeeze_(1)
    h = h.clone(); h[:, 1].copy_(h[:, 0, :1]); h[:, 3, 0].fill_(1)
    h = h.clone(); h[:, [0, 2]] = h[:, [2, 0]]
    h = h.clone(); h.masked_fill_(h < 0, 0).add_(1).log_()
    h = h.clone(); h[:, 2:].data.clamp_(-0.2, 0.2)
    o = h.new_zeros(len(h), 4, 10, 10); o[:, :, 1:-1, 1:-1] = h; h = o
    o = torch.empty_like(h); o[:, :2] = h[:, 2:].sin(); o[:, 2:] = h[:, :2]; h = o
    o = h.new_zeros(len(h), 8); o[:, 0] = h.mean((1, 2, 3)); o[:, 1:] = h[:, 0, 0, 1:]; h = o
    o = h > 0; o[:, 0] = True; o[:, 1] &= h[:, 2] > 0; h = h * o
    o = torch.empty_like(h); torch.sigmoid(h.detach(), out=o); h = h * o
    o = h.new_empty(0); torch.abs(h.detach(), out=o); h = h + o
    o = h.new_empty(h.shape); i = o.long(); torch.sort(h.detach(), out=(o, i)); h = h + o
    o = h.new_zeros(len(h), 0); o[:] = h[:, 0, 0, :0]; h = torch.cat([o, h.flatten(1)], 1)
    o = h.new_zeros(()); p = o[None]; o += 0.5; h = h * p
    z = torch.complex(h, h); z.imag.mul_(2); h = z.abs()
    z = torch.fft.rfft2(h); z[..., 3:] = 0; h = torch.fft.irfft2(z)
    z = torch.fft.fft(h); torch.view_as_real(z)[..., 1].zero_(); h = z.real
    r = torch.stack([h, h], -1); torch.view_as_complex(r).mul_(2 + 1j); h = r.sum(-1)
""")

MATHEMATICS = steps("""
    h = torch.fft.fft2(h).abs()
    h = torch.fft.fft(torch.fft.fft(h, dim=2), dim=3).real
    h = torch.fft.fftshift(torch.fft.rfft2(h, norm="ortho"), (2, 3)).abs().log1p()
    h = torch.view_as_real(torch.fft.rfft(h))
    z = torch.fft.rfft(h); h = torch.fft.irfft(z * z.conj())
    z = torch.fft.fft(h); h = (z @ z.mT).imag + z.conj().imag
    h = torch.polar(h.abs(), h).imag + (h + 1j).angle()
    h = torch.fft.fft2(h).mean(2).abs()
    h = h.flatten(1).stft(16, window=torch.hann_window(16).to(h), return_complex=True).abs()
    h = h.sort(-1).values
    h = h.flatten(2).topk(5).values
    h = h.kthvalue(2, 1).values + h.median(1).values + h.mode(1).values
    h = h.quantile(0.3, 1) + h.nanmean(1)
    h = h.cumsum(2) + h.cummax(3).values + h.tanh().cumprod(1) + h.logcumsumexp(3)
    h = h.diff(dim=2)[..., 1:] + torch.gradient(h, dim=3)[0][:, :, 1:, 1:]
    h = torch.cat([*torch.std_mean(h, 1), *torch.var_mean(h, 1), h.logsumexp(1)], 1)
    low, high = h.detach().flatten(1).aminmax(dim=1); h = h / (1 + high - low)[:, None, None, None]
    h = torch.einsum("ncij,ndij->ncd", h, h) / 64
    h = torch.einsum("ncii->nci", h)
    h = torch.tensordot(h, h.new_ones(8, 8).tril(), 1)
    h = torch.cdist(h, h + 1)
    h = torch.linalg.cross(h[:, :3], h[:, 1:], dim=1)
    h = torch.linalg.svdvals(h) + torch.linalg.matrix_norm(h)[..., None]
    h = torch.linalg.matrix_exp(h.tanh() / 8)
    g = h @ h.mT + torch.eye(8, device=h.device, dtype=h.dtype); h = torch.linalg.cholesky(g)
    g = h @ h.mT + torch.eye(8, device=h.device, dtype=h.dtype); h = torch.linalg.solve(g, h)
    g = h @ h.mT + torch.eye(8).to(h); h = g.inverse() + g.logdet()[..., None, None]
    h = torch.linalg.eigvalsh(h + h.mT)
    h = h + (h.round(decimals=1) - h).detach()
    h = h.erf() + torch.atan2(h, h + 2) + h.sinc() + h.remainder(0.3) + torch.lerp(h, h * h, 0.5)
    h = F.normalize(h, dim=1) + F.group_norm(h, 2)
    h = F.gumbel_softmax(h, hard=True) if self.training else h.softmax(-1)
    h = torch.distributions.Normal(h, 0.1).rsample() if self.training else h
    h = h * torch.bernoulli(h.detach().sigmoid()) if self.training else h
    h = F.grid_sample(h, h[:, :2].movedim(1, 3).tanh(), align_corners=False)
    h = F.grid_sample(h, F.affine_grid(h[:, 0, :2, :3], h.shape, False), align_corners=False)
    h = F.interpolate(h, 5, mode="bilinear", antialias=True) + F.interpolate(h, 5, mode="area")
    k = h.reshape(-1, 1, 8, 8); h = F.conv2d(k[:, 0], k / 8, None, 1, 1, 1, len(k)).view(-1, 36)
    h = torch.sparse.mm(torch.eye(256).to(h).to_sparse(), h.flatten(1).t()).t()
    h = h.relu().to_sparse().to_dense()
    h = h * (h.detach().contiguous().view(torch.int8)[..., -1:] >= 0)
    h = h.flatten(1).relu().to_sparse_csr().to_dense()
    h = h * torch.stack([torch.histc(e.detach(), 8) for e in h])[:, None, None] / 32
    h = h * torch.stack([torch.cov(e.flatten(1)).trace() for e in h])[:, None, None, None]
    h = torch.func.vmap(torch.func.grad(lambda e: e.sin().sum()))(h)
    h = torch.fake_quantize_per_tensor_affine(h, 0.01, 0, -128, 127)
    h = h + torch.searchsorted(h.detach().sort()[0].contiguous(), h.detach().contiguous()) / 8
    h = h.renorm(2, 0, 1.0) + h.nan_to_num().clamp(h.amin(1, True) / 2, h.amax(1, True))
    h = h + F.cross_entropy(h, h.argmax(1), reduction="none")[:, None]
    h = h * (h.flatten(1).sum(1) > 0)[:, None, None, None].where(h > 0, h < -0.1)
    h = checkpoint(torch.tanh, h, use_reentrant=False)
""")
MATHEMATICS += [
    Piece("h = torch.einsum('ncij,cd->ndij', h, m)", "nn.Parameter(torch.randn(4, 4))"),
    Piece("h = torch.cdist(h, m)", "nn.Parameter(torch.randn(5, 8))"),
    Piece("h = h.sum(2) @ torch.linalg.matrix_exp(m)", "nn.Parameter(torch.zeros(8, 8))"),
    Piece("h = torch.cat([m.expand(len(h), 4, 1, 8), h], 2)", "nn.Parameter(torch.zeros(8))"),
    Piece("h = (h.abs() + 0.1).pow(m).mean((2, 3)).pow(1 / m)", "nn.Parameter(torch.tensor(3.0))"),
    Piece(
        "h = torch.fft.irfft2(torch.fft.rfft2(h) * torch.view_as_complex(m))",
        "nn.Parameter(torch.randn(8, 5, 2))",
    ),
    Piece(
        "h = torch.fft.irfft(torch.fft.rfft(h) * m)",
        "nn.Parameter(torch.randn(5, dtype=torch.cfloat))",
    ),
]

PARAMETRIZED = [
    *layers(
        "h = m(h)",
        """
        utils.parametrizations.weight_norm(nn.Conv2d(4, 4, 3))
        utils.parametrizations.spectral_norm(nn.Conv2d(4, 4, 3))
        utils.parametrizations.orthogonal(nn.Linear(8, 8))
        utils.parametrizations.orthogonal(nn.Linear(8, 4))
        utils.parametrizations.orthogonal(nn.Linear(8, 8), orthogonal_map="cayley")
        utils.parametrize.register_parametrization(nn.Linear(8, 8), "weight", nn.Tanh())
        utils.weight_norm(nn.Linear(8, 8)); utils.spectral_norm(nn.Linear(8, 8))
        utils.prune.l1_unstructured(nn.Linear(8, 8), "weight", 0.3)
        """,
    ),
]

IMAGE = "h = h[:, :3].sigmoid(); "
BYTES = "(h * 255).to(torch.uint8)"
FIXED = """
    Normalize([0.5] * 3, [0.2] * 3); Resize(12); Resize((4, 6), antialias=False); CenterCrop(6)
    CenterCrop(10); Pad(1, padding_mode="reflect"); Grayscale(3); GaussianBlur(3, (1.0, 1.0))
    Lambda(torch.sqrt); RandomHorizontalFlip(1.0); RandomInvert(1.0)
"""
RANDOM = """
    RandomCrop(8, padding=2); RandomHorizontalFlip(); RandomVerticalFlip(); RandomResizedCrop(8)
    ColorJitter(0.2, 0.2, 0.2); RandomRotation(20); RandomAffine(10, (0.1, 0.1), (0.9, 1.1), 5)
    RandomGrayscale(0.5); RandomErasing(1.0); GaussianBlur(3)
    RandomSolarize(0.5)
    RandomApply([T.RandomRotation(10)]); RandomOrder([T.RandomInvert(), T.RandomVerticalFlip()])
    RandomChoice([T.RandomInvert(), T.RandomRotation(10)]); Compose([T.Pad(1), T.RandomCrop(8)])
"""
# These work in place on values that their own backward pass needs.
WITHOUT_GRADIENT = """
    RandomAutocontrast(1.0); RandomPerspective(p=1.0); RandomAdjustSharpness(2)
    ElasticTransform(5.0, 1.0); ColorJitter(0.2, 0.2, 0.2, 0.1)
"""
OF_BYTES = """
    AutoAugment(); RandAugment(); TrivialAugmentWide(); AugMix(); RandomEqualize(1.0)
    RandomPosterize(4, 1.0)
"""
ONLY_V2 = """
    GaussianNoise(); RandomChannelPermutation(); RandomZoomOut(); RandomResize(6, 10)
    ScaleJitter((8, 8), (0.8, 1.2)); RandomShortestSize([6, 10])
"""
CALLS = """
    hflip(h); rotate(h, 30); rotate(h, 45, expand=True, fill=0.5); crop(h, -1, 1, 8, 8)
    affine(h, 10, [1, 0], 1.1, [0.0, 0.0], T.InterpolationMode.BILINEAR); gaussian_blur(h, [3, 3])
    resized_crop(h, 1, 1, 5, 5, [8, 8]); adjust_contrast(h, 1.5); adjust_gamma(h, 0.8)
    adjust_sharpness(h.detach(), 2.0) + h; adjust_saturation(h, 0.5)
    rgb_to_grayscale(h); solarize(h, 0.5)
    erase(h, 1, 1, 3, 3, h.new_zeros(1)); normalize(h.clone(), [0.5], [0.5], inplace=True)
    ten_crop(h, [4, 4])[7]; adjust_hue(h.detach(), 0.1) + h
"""


def transforms(module, step, text):
    return [Piece(IMAGE + step, f"{module}.{each}") for each in lines(text.replace(";", "\n"))]


TRANSFORMS = [
    *(
        piece
        for module in ("T", "v2")
        for piece in transforms(module, "h = m(h)", FIXED)
        + transforms(module, "h = m(h) if self.training else h", RANDOM)
        + transforms(module, "h = h + m(h.detach()) if self.training else h", WITHOUT_GRADIENT)
        + transforms(module, f"h = h + m({BYTES}) / 255 if self.training else h", OF_BYTES)
        + transforms(module, "h = torch.stack(m(h), 1)", "FiveCrop(4); TenCrop(4)")
        + [
            Piece(f"{IMAGE}h = {module}.functional.{call}")
            for call in lines(CALLS.replace(";", "\n"))
        ]
    ),
    *transforms("v2", "h = m(h) if self.training else h", ONLY_V2),
    *transforms(
        "ops",
        "h = m(h)",
        """
        StochasticDepth(0.2, "row"); DropBlock2d(0.2, 3); SqueezeExcitation(3, 2); MLP(8, [8, 8])
        FrozenBatchNorm2d(3); Conv2dNormActivation(3, 4); Permute([0, 2, 3, 1])
        """,
    ),
    *transforms("ops", "h = m(h, h[:, :2])", "DeformConv2d(3, 4, 1)"),
    Piece(IMAGE + "h = ops.roi_align(h, [h.new_tensor([[1, 1, 6, 6]])] * len(h), 4)"),
    *transforms("v2", "h = m(h)", "RGB(); Identity(); ToPureTensor()"),
    *transforms("v2", "h = m(h)", "Compose([v2.ToImage(), v2.Resize(6), v2.ToPureTensor()])"),
    *transforms("v2", "h = m(v2.functional.to_image(h))", "Normalize([0.5], [0.5])"),
    *transforms(
        "T", "h = torch.stack([m(e) for e in h]) if self.training else h", "RandomCrop(8, 1)"
    ),
    Piece(f"{IMAGE}h = h + v2.functional.to_dtype({BYTES}, h.dtype, scale=True)"),
]

PIECES = LAYERS + SEQUENCES + INDEXING + MASKS + IN_PLACE + MATHEMATICS + PARAMETRIZED + TRANSFORMS
