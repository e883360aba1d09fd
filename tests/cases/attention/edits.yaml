# Invented answers with model-labelled verdicts. Each is a right answer, or one with an edit.
# An edit is [old text, new text, the checks that fail]. With no checks, it is still right.
pad_batch:
  source: |
    def pad_batch(sequences, pad):
        T = max(map(len, sequences))
        tokens = torch.tensor([s + [pad] * (T - len(s)) for s in sequences])
        return tokens, torch.tensor([[t < len(s) for t in range(T)] for s in sequences])
  edits:
    the library's: ["torch.tensor([s + [pad] * (T - len(s)) for s in sequences])", "nn.utils.rnn.pad_sequence([torch.tensor(s) for s in sequences], True, pad)"]
    mask from the values: ["torch.tensor([[t < len(s) for t in range(T)] for s in sequences])", "tokens != pad", values]
    always zero: ["[pad]", "[0]", values]
    floats: ["torch.tensor([s", "torch.Tensor([s", values]
    through floats: ["torch.tensor([s + [pad] * (T - len(s)) for s in sequences])", "torch.Tensor([s + [pad] * (T - len(s)) for s in sequences]).long()", values]
    int32: ["return tokens", "return tokens.int()", values]
    lists: ["return tokens", "return tokens.tolist()", values]
    sorted: ["T = max", "sequences = sorted(sequences, key=len, reverse=True); T = max", values]
    inverted mask: ["t < len", "t >= len", values]
    pads the caller's lists: ["return tokens, torch.tensor([[t < len(s) for t in range(T)] for s in sequences])", "mask = torch.tensor([[t < len(s) for t in range(T)] for s in sequences]); [s.extend([pad] * (T - len(s))) for s in sequences]; return tokens, mask", arguments]
LSTM:
  source: |
    class LSTM(nn.Module):
        def __init__(self, input_size, hidden_size):
            super().__init__()
            self.H = hidden_size
            self.from_input = nn.Linear(input_size, 4 * hidden_size)
            self.from_hidden = nn.Linear(hidden_size, 4 * hidden_size)

        def forward(self, x):
            h = c = torch.zeros(len(x), self.H, device=x.device, dtype=x.dtype)
            outputs = x.new_empty(*x.shape[:2], self.H)
            for t in range(x.size(1)):
                i, f, g, o = (self.from_input(x[:, t]) + self.from_hidden(h)).chunk(4, -1)
                c = f.sigmoid() * c + i.sigmoid() * g.tanh()
                h = o.sigmoid() * c.tanh()
                outputs[:, t] = h
            return outputs, (h, c)
  edits:
    a state that is broadcast: ["torch.zeros(len(x), self.H,", "torch.zeros(self.H,"]
    a list for the state: ["(h, c)", "[h, c]"]
    lazy: ["nn.Linear(input_size, ", "nn.LazyLinear("]
    first state kept: ["h = c = torch.zeros(len(x), self.H, device=x.device, dtype=x.dtype)", "h = c = self.zeros = getattr(self, 'zeros', x.new_zeros(len(x), self.H))", sizes]
    reads what it overwrites: ["self.from_hidden(h)", "self.from_hidden(outputs[:, t - 1] if t else h)", gradients]
    state on the CPU: ["device=x.device, ", "", device]
    state in float32: [", dtype=x.dtype", "", device]
    outputs on the CPU: ["x.new_empty(", "torch.empty(", device]
    state never carried: ["self.from_hidden(h)", "self.from_hidden(0 * h)", values]
    state kept between calls: ["return outputs", "self.from_hidden.bias.data += h.mean().item(); return outputs", values]
    no tanh on the cell: ["c.tanh()", "c", values]
    forget bias added: ["f.sigmoid()", "(f + 1).sigmoid()", values]
    state swapped: ["(h, c)", "(c, h)", values]
    state with a layer axis: ["(h, c)", "(h[None], c[None])", values]
    cell detached: ["f.sigmoid() * c", "f.sigmoid() * c.detach()", gradients]
    last state detached: ["(h, c)", "(h.detach(), c.detach())", gradients]
    history cut after eight steps: ["f.sigmoid() * c", "f.sigmoid() * (c.detach() if t == 8 else c)", gradients]
    squeezed: ["return outputs", "return outputs.squeeze()", values]
    built in: ["h = c = ", "nn.LSTM(x.size(2), 2).to(x)(x); h = c = ", values]
CausalSelfAttention:
  source: |
    class CausalSelfAttention(nn.Module):
        def __init__(self, width, heads):
            super().__init__()
            self.heads = heads
            self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
            self.register_buffer("later", torch.ones(64, 64).triu(1))

        def forward(self, x):
            N, T, W = x.shape
            q, k, v = (f(x).view(N, T, self.heads, -1).transpose(1, 2) for f in (self.query, self.key, self.value))
            scores = q @ k.mT / q.size(-1) ** 0.5
            weights = scores.masked_fill(self.later[:T, :T] == 1, -math.inf).softmax(-1)
            return self.out((weights @ v).transpose(1, 2).reshape(N, T, W))
  edits:
    a large number subtracted: ["scores.masked_fill(self.later[:T, :T] == 1, -math.inf)", "(scores - 1e9 * self.later[:T, :T])"]
    mask not stored: ["weights = scores.masked_fill(self.later[:T, :T] == 1, -math.inf).softmax", "scores.masked_fill(self.later[:T, :T] == 1, -math.inf); weights = 0\n        weights = scores.softmax", values]
    minus ten thousand: ["-math.inf", "-1e4"]
    renormalised: ["scores.masked_fill(self.later[:T, :T] == 1, -math.inf).softmax(-1)", "(scores - scores.amax(-1, True).detach()).exp().tril(); weights = weights / weights.sum(-1, True)"]
    a float32 scale: ["q.size(-1) ** 0.5", "torch.sqrt(torch.tensor(q.size(-1), dtype=torch.float32))"]
    softmax in float32: [".softmax(-1)", ".float().softmax(-1).type_as(v)", device]
    no bias for the keys in use: ["scores = q @ k.mT", "scores = q @ (k - self.key.bias.view(self.heads, 1, -1)).mT"]
    layers in a list too: ["self.register_buffer", "self.all = nn.ModuleList([self.out, self.key]); self.register_buffer"]
    keeps its weights: ["return self.out", "self.last = weights.detach().cpu(); return self.out"]
    dropout of nothing: ["(weights @ v)", "(F.dropout(weights, 0.0) @ v)"]
    no scale: [" / q.size(-1) ** 0.5", "", values]
    no mask: ["== 1", "== 2", values]
    sees the next: ["triu(1)", "triu(2)", values]
    minus ten: ["-math.inf", "-10.0", values]
    a short mask: ["64, 64", "32, 32", values]
    mask cut for good: ["N, T, W = x.shape", "N, T, W = x.shape; self.later = self.later[:T, :T]", lengths]
    softmax over queries: ["softmax(-1)", "softmax(-2)", values]
    heads interleaved: ["view(N, T, self.heads, -1).transpose(1, 2)", "view(N, T, -1, self.heads).permute(0, 3, 1, 2)", values]
    joined without transposing: [".transpose(1, 2).reshape", ".reshape", values]
    query and key swapped: ["q @ k.mT", "k @ q.mT", values]
    mask as an attribute: ['self.register_buffer("later", torch.ones(64, 64).triu(1))', "self.later = torch.ones(64, 64).triu(1)", device]
    mask as a parameter: ['self.register_buffer("later", torch.ones(64, 64).triu(1))', "self.later = nn.Parameter(torch.ones(64, 64).triu(1), requires_grad=False)"]
    weights detached: ["(weights @ v)", "(weights.detach() @ v)", gradients]
    dropout: ["(weights @ v)", "(F.dropout(weights, 0.1, self.training) @ v)", values]
TransformerBlock:
  source: |
    class TransformerBlock(nn.Module):
        def __init__(self, width, attention):
            super().__init__()
            self.attention = attention
            self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
            self.expand, self.shrink = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

        def forward(self, x):
            h = x + self.attention(self.norm1(x))
            z = self.expand(self.norm2(h))
            return h + self.shrink(F.gelu(z))
  edits:
    by the normal distribution: ["F.gelu(z)", "z * torch.special.ndtr(z)"]
    a rounded root: ["F.gelu(z)", "z * (1 + torch.erf(z / 1.41421356)) / 2"]
    a shorter root: ["F.gelu(z)", "z * (1 + torch.erf(z / 1.41421)) / 2"]
    adds to the attention in place: ["x + self.attention(self.norm1(x))", "self.attention(self.norm1(x)).add_(x)"]
    a second name: ["self.attention = attention", "self.attention = self.attn = attention"]
    tanh approximation: ["F.gelu(z)", "F.gelu(z, approximate='tanh')", values]
    relu: ["F.gelu", "F.relu", values]
    norm after: ["x + self.attention(self.norm1(x))", "self.norm1(x + self.attention(x))", values]
    skip from the normalised: ["h = x +", "h = self.norm1(x) +", values]
    one norm with two names: ["self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)", "self.norm1 = self.norm2 = nn.LayerNorm(width)", values]
    another eps: ["= nn.LayerNorm(width),", "= nn.LayerNorm(width, 1e-6),", values]
    attention kept in a list: ["self.attention = attention", "self.__dict__['attention'] = attention", values]
    a copy of the attention: ["= attention", "= __import__('copy').deepcopy(attention)", gradients]
    twice the width: ["4 * width", "2 * width", values]
    adds in place: ["h = x + self.attention(self.norm1(x))", "h = x.add_(self.attention(self.norm1(x.clone())))", arguments]
sequence_loss:
  source: |
    def sequence_loss(logits, tokens, mask):
        losses = F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:], reduction="none")
        real = mask[:, 1:]
        return (losses * real).sum() / real.sum()
  edits:
    in float32: ["logits[:, :-1].mT", "logits[:, :-1].float().mT"]
    a guarded division: ["/ real.sum()", "/ (real.float().sum() + 1e-8)"]
    both ends real: ["mask[:, 1:]", "mask[:, 1:] & mask[:, :-1]"]
    the logarithm of a softmax: ['F.cross_entropy(logits[:, :-1].mT, tokens[:, 1:], reduction="none")', "-logits[:, :-1].softmax(-1).gather(2, tokens[:, 1:, None])[..., 0].log()"]
    no shift: ["logits[:, :-1]", "logits[:, 1:]", values]
    mean over all places: ["(losses * real).sum() / real.sum()", "(losses * real).mean()", values]
    mean of each row's mean: ["(losses * real).sum() / real.sum()", "((losses * real).sum(1) / real.sum(1).clamp(min=1)).mean()", values]
    softmax twice: ["logits[:, :-1].mT", "logits[:, :-1].softmax(-1).mT", values]
    a Python number: ["return (losses * real).sum() / real.sum()", "return losses[real].mean().item()", gradients]
    a new tensor: ["return (losses * real).sum() / real.sum()", "return torch.tensor(losses[real].mean().item(), requires_grad=True)", gradients]
    through numpy: ["return (losses * real).sum() / real.sum()", "return losses.numpy()[real.numpy()].mean()", gradients]
    overwrites the padding: ["losses = F", "tokens[~mask] = -100; losses = F", arguments]
