# The answers in this file are invented, not real student work, and the verdicts are model-labelled.
- id: lm-mask-hides-the-diagonal
  lab: attention
  task: LanguageModel
  why: The first position sees nothing, which gives NaN once gradients are off.
  verdict: wrong
  must_fail: [logits]
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed, self.head = nn.Embedding(vocabulary, 32), nn.Linear(32, vocabulary)
            self.mix = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)

        def forward(self, tokens):
            hidden = tokens.new_ones(tokens.size(1), tokens.size(1)).triu().bool()
            return self.head(self.mix(self.embed(tokens), hidden))
- id: lm-encoder-is-causal
  lab: attention
  task: LanguageModel
  why: The built-in encoder gets a causal mask and the hint.
  verdict: right
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
            self.encoder = nn.TransformerEncoder(layer, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            mask = nn.Transformer.generate_square_subsequent_mask(tokens.size(1), h.device, h.dtype)
            return self.head(self.encoder(h, mask, is_causal=True))

- id: lm-encoder-bool-mask
  lab: attention
  task: LanguageModel
  why: The built-in encoder finds out by itself that its mask is causal.
  verdict: right
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            layer = nn.TransformerEncoderLayer(32, 4, 64, batch_first=True)
            self.encoder = nn.TransformerEncoder(layer, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = torch.ones(h.size(1), h.size(1), dtype=torch.bool, device=h.device).triu(1)
            return self.head(self.encoder(h, mask=later))

- id: lm-encoder-time-first-sinusoids
  lab: attention
  task: LanguageModel
  why: Time comes first inside, with a long table of sinusoids as a buffer.
  verdict: right
  source: |
    import math

    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.layer = nn.TransformerEncoderLayer(32, 2, 64, activation="gelu", norm_first=True)
            angles = torch.arange(20000)[:, None] * torch.exp(torch.arange(0, 32, 2) * -math.log(1e4) / 32)
            self.register_buffer("places", torch.cat([angles.sin(), angles.cos()], 1)[:, None])
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens.t()) * math.sqrt(32) + self.places[: tokens.size(1)]
            mask = nn.Transformer.generate_square_subsequent_mask(tokens.size(1), h.device, h.dtype)
            return self.head(self.layer(h, mask)).transpose(0, 1)

- id: lm-decoder-on-itself
  lab: attention
  task: LanguageModel
  why: A decoder layer has its own input as memory, masked twice.
  verdict: right
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.layer = nn.TransformerDecoderLayer(32, 4, 64, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = torch.ones(h.size(1), h.size(1), dtype=torch.bool, device=h.device).triu(1)
            return self.head(self.layer(h, h, tgt_mask=later, memory_mask=later))

- id: lm-multihead-buffer
  lab: attention
  task: LanguageModel
  why: The mask is a slice of a buffer.
  verdict: right
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.register_buffer("later", torch.ones(32, 32).triu(1).bool())
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            T = h.size(1)
            return self.head(h + self.attention(h, h, h, attn_mask=self.later[:T, :T])[0])

- id: lm-sdpa-dropout
  lab: attention
  task: LanguageModel
  why: Attention dropout is on in train mode only.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.qkv = nn.Linear(32, 96)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            q, k, v = self.qkv(h).chunk(3, -1)
            p = 0.2 if self.training else 0.0
            return self.head(h + F.scaled_dot_product_attention(q, k, v, dropout_p=p, is_causal=True))

- id: lm-rope
  lab: attention
  task: LanguageModel
  why: Queries and keys are rotated by their position.
  verdict: right
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    def rotated(x, angles):
        pairs = torch.view_as_complex(x.unflatten(-1, (-1, 2)).contiguous())
        return torch.view_as_real(pairs * torch.polar(torch.ones_like(angles), angles)).flatten(-2)


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.qkv = nn.Linear(32, 96)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            q, k, v = self.qkv(h).chunk(3, -1)
            places = torch.arange(h.size(1), device=h.device, dtype=h.dtype)
            angles = places[:, None] * 100 ** -torch.linspace(0, 1, 16, device=h.device, dtype=h.dtype)
            q, k = rotated(q, angles), rotated(k, angles)
            return self.head(h + F.scaled_dot_product_attention(q, k, v, is_causal=True))

- id: lm-attention-last
  lab: attention
  task: LanguageModel
  why: Attention over rows of scores is the last step, and its softmax only weighs them.
  verdict: right
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.qk = nn.Linear(32, 64)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = torch.ones(h.size(1), h.size(1), dtype=torch.bool, device=h.device).triu(1)
            q, k = self.qk(h).chunk(2, -1)
            return (q @ k.mT / 6).masked_fill(later, -1e9).softmax(-1) @ self.head(h)

- id: lm-lstm-heavy-dropout
  lab: attention
  task: LanguageModel
  why: An LSTM with much dropout on both sides.
  verdict: right
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.rnn = nn.LSTM(32, 32, batch_first=True)
            self.drop = nn.Dropout(0.5)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            return self.head(self.drop(self.rnn(self.drop(self.embed(tokens)))[0]))

- id: lm-gru-padding-idx
  lab: attention
  task: LanguageModel
  why: The row of token 0 stays zero.
  verdict: right
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32, padding_idx=0)
            self.rnn = nn.GRU(32, 32, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            return self.head(self.rnn(self.embed(tokens))[0])

- id: lm-cell-loop-in-place
  lab: attention
  task: LanguageModel
  why: A loop writes each position's scores into one tensor.
  verdict: right
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.cell = nn.RNNCell(32, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            state, scores = None, h.new_zeros(*tokens.shape, self.head.out_features)
            for t in range(tokens.size(1)):
                state = self.cell(h[:, t], state)
                scores[:, t] = self.head(state)
            return scores

- id: lm-window-of-two
  lab: attention
  task: LanguageModel
  why: Each position sees only itself and the one before.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-narrow-window
  lab: attention
  task: LanguageModel
  why: A window of two with a width of four.
  verdict: right
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 4)
            self.mix = nn.Linear(8, 4)
            self.head = nn.Linear(4, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            before = F.pad(h, (0, 0, 1, 0))[:, :-1]
            return self.head(self.mix(torch.cat([before, h], -1)).tanh())

- id: lm-gated-convolutions
  lab: attention
  task: LanguageModel
  why: Dilated convolutions are padded on both sides, and then cut.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.convs = nn.ModuleList(nn.Conv1d(32, 64, 2, padding=d, dilation=d) for d in (1, 2, 4))
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens).mT
            for conv in self.convs:
                h = h + F.glu(conv(h)[..., : h.size(2)], 1)
            return self.head(h.mT)

- id: lm-fft-convolution
  lab: attention
  task: LanguageModel
  why: A long causal filter is applied through an FFT, whose rounding reaches all positions.
  verdict: right
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.filter = nn.Parameter(torch.randn(32, 32) / 6)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            T = h.size(1)
            both = torch.fft.rfft(h, 2 * T, 1) * torch.fft.rfft(self.filter[:T], 2 * T, 0)
            return self.head(torch.fft.irfft(both, 2 * T, 1)[:, :T])

- id: lm-one-hot
  lab: attention
  task: LanguageModel
  why: The tokens become one-hot rows in the dtype of the weights.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.vocabulary = vocabulary
            self.mix = nn.Conv1d(vocabulary, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            rows = F.one_hot(tokens, self.vocabulary).to(self.head.weight.dtype)
            return self.head(self.mix(F.pad(rows.mT, (1, 0))).mT)

- id: lm-tied-near-budget
  lab: attention
  task: LanguageModel
  why: It fits the budget only because shared weights count once.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 600)
            self.first, self.second = nn.Linear(600, 600), nn.Linear(600, 600)
            self.second.weight = self.first.weight
            self.head = nn.Linear(600, vocabulary)
            self.head.weight = self.embed.weight

        def forward(self, tokens):
            h = self.embed(tokens)
            before = F.pad(h, (0, 0, 1, 0))[:, :-1]
            return self.head(self.second(self.first(h + before / 2).relu()))

- id: lm-distances
  lab: attention
  task: LanguageModel
  why: The scores are squared distances to the rows of the token table.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return -(h[:, :, None] - self.embed.weight).square().sum(-1)

- id: lm-own-temperature
  lab: attention
  task: LanguageModel
  why: Each position divides its scores by a temperature of its own.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.heat = nn.Linear(32, 1)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h) / (1 + F.softplus(self.heat(h)))

- id: lm-running-maximum
  lab: attention
  task: LanguageModel
  why: A running maximum often hides a change to the latest token.
  verdict: right
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            return self.head(self.embed(tokens).cummax(1).values)

- id: lm-rrelu
  lab: attention
  task: LanguageModel
  why: How many slopes are drawn depends on the data.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(F.rrelu(h - 0.5, training=self.training))

- id: lm-sorted-experts
  lab: attention
  task: LanguageModel
  why: Python reads how many positions each expert gets.
  verdict: right
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.router = nn.Linear(32, 2)
            self.experts = nn.ModuleList(nn.Linear(32, 32) for _ in range(2))
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            share, choice = self.router(h).softmax(-1).flatten(0, 1).max(-1)
            order, counts = choice.argsort(), choice.bincount(minlength=2).tolist()
            parts = h.flatten(0, 1)[order].split(counts)
            out = torch.cat([expert(part) for expert, part in zip(self.experts, parts)])
            return self.head(h + (share[:, None] * out[order.argsort()]).view_as(h))

- id: lm-tables-for-each-lag
  lab: attention
  task: LanguageModel
  why: Each distance has its own table, indexed by hand.
  verdict: right
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.tables = nn.ParameterList(torch.zeros(vocabulary, vocabulary) for _ in range(20))

        def forward(self, tokens):
            T = tokens.size(1)
            rows = (self.tables[lag][tokens[:, : T - lag]] for lag in range(min(T, 20)))
            return sum(F.pad(each, (0, 0, lag, 0)) for lag, each in enumerate(rows))

- id: lm-gate-at-the-end
  lab: attention
  task: LanguageModel
  why: A sigmoid gate mixes two sets of raw scores.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.gate = nn.Linear(32, 1)
            self.bigram = nn.Embedding(vocabulary, vocabulary)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            gate = self.gate(h).sigmoid()
            return gate * self.head(h) + (1 - gate) * self.bigram(tokens)

- id: lm-softmax-inside
  lab: attention
  task: LanguageModel
  why: A softmax picks among learned memories, well before the end.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.memory = nn.Linear(32, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h + self.memory(h.softmax(-1)))

- id: lm-experts
  lab: attention
  task: LanguageModel
  why: Each position is sent to one of two experts, which have dropout.
  verdict: right
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.router = nn.Linear(32, 2)
            self.experts = nn.ModuleList(nn.Linear(32, 32) for _ in range(2))
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            share, choice = self.router(h).softmax(-1).max(-1)
            out = torch.zeros_like(h)
            for number, expert in enumerate(self.experts):
                out[choice == number] = F.dropout(expert(h[choice == number]), 0.1, self.training)
            return self.head(h + share[..., None] * out)

- id: lm-checks-its-input
  lab: attention
  task: LanguageModel
  why: An assertion reads the largest token.
  verdict: right
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            assert tokens.max() < self.embed.num_embeddings and tokens.size(1) <= 32
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-bigram
  lab: attention
  task: LanguageModel
  why: No position looks back.
  verdict: wrong
  must_fail: [causality]
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            return self.head(self.embed(tokens).relu())

- id: lm-sees-only-itself
  lab: attention
  task: LanguageModel
  why: The mask hides every other position.
  verdict: wrong
  must_fail: [causality]
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            others = ~torch.eye(h.size(1), dtype=torch.bool, device=h.device)
            return self.head(self.attention(h, h, h, attn_mask=others)[0])

- id: lm-shifted
  lab: attention
  task: LanguageModel
  why: The model shifts its input, so no position sees its own token.
  verdict: wrong
  must_fail: [causality]
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            before = F.pad(self.embed(tokens), (0, 0, 1, 0))[:, :-1]
            return self.head(before)

- id: lm-bidirectional
  lab: attention
  task: LanguageModel
  why: The second direction reads later tokens.
  verdict: wrong
  must_fail: [causality]
  line: 12
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.rnn = nn.RNN(32, 16, batch_first=True, bidirectional=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h, _ = self.rnn(self.embed(tokens))
            return self.head(h)

- id: lm-no-mask
  lab: attention
  task: LanguageModel
  why: The attention has no mask.
  verdict: wrong
  must_fail: [causality]
  line: 13
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            h = h + self.attention(h, h, h)[0]
            return self.head(h)

- id: lm-second-block-unmasked
  lab: attention
  task: LanguageModel
  why: Only the first of two attentions has the mask.
  verdict: wrong
  must_fail: [causality]
  line: 16
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = torch.ones(h.size(1), h.size(1), dtype=torch.bool, device=h.device).triu(1)
            h = h + self.attention(h, h, h, attn_mask=later)[0]
            h = h + self.attention(h, h, h)[0]
            return self.head(h)

- id: lm-float-mask-of-ones
  lab: attention
  task: LanguageModel
  why: A float mask is added to the scores, so ones hide nothing.
  verdict: wrong
  must_fail: [causality]
  line: 14
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = h.new_ones(h.size(1), h.size(1)).triu(1)
            h = h + self.attention(h, h, h, attn_mask=later)[0]
            return self.head(h)

- id: lm-leak-in-train-mode
  lab: attention
  task: LanguageModel
  why: The mask is on in eval mode only.
  verdict: wrong
  must_fail: [causality]
  line: 15
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.qkv = nn.Linear(32, 96)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            q, k, v = self.qkv(h).chunk(3, -1)
            h = h + F.scaled_dot_product_attention(q, k, v, is_causal=not self.training)
            return self.head(h)

- id: lm-faint-leak
  lab: attention
  task: LanguageModel
  why: A millionth of the mean over all positions is added.
  verdict: wrong
  must_fail: [causality]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            h = h + 1e-6 * h.mean(1, keepdim=True)
            return self.head(h)

- id: lm-roll-wraps
  lab: attention
  task: LanguageModel
  why: Rolling brings the last token round to the first position.
  verdict: wrong
  must_fail: [causality]
  line: 12
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            before = h.roll(1, 1)
            return self.head(h + before.tanh())

- id: lm-same-padding
  lab: attention
  task: LanguageModel
  why: The convolution is centred, so it sees one token ahead.
  verdict: wrong
  must_fail: [causality]
  line: 12
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 3, padding=1)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(self.embed(tokens).mT)
            return self.head(h.mT.relu())

- id: lm-mask-cut-from-the-end
  lab: attention
  task: LanguageModel
  why: The mask is right only at the full length.
  verdict: wrong
  must_fail: [causality]
  line: 18
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.qkv = nn.Linear(32, 96)
            self.register_buffer("seen", torch.ones(32, 32).tril().bool())
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            q, k, v = self.qkv(h).chunk(3, -1)
            T = h.size(1)
            h = h + F.scaled_dot_product_attention(q, k, v, self.seen[-T:, :T])
            return self.head(h)

- id: lm-batch-norm
  lab: attention
  task: LanguageModel
  why: In train mode, batch norm mixes samples and positions.
  verdict: wrong
  must_fail: [causality]
  line: 15
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.norm = nn.BatchNorm1d(32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            h = self.norm(h.mT).mT
            return self.head(h)

- id: lm-state-kept-in-train-mode
  lab: attention
  task: LanguageModel
  why: The last state of one batch starts the next.
  verdict: wrong
  must_fail: [causality]
  line: 17
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.state = None
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            if self.training and self.state is not None and len(self.state) == len(h):
                h = h + self.state.to(h)
            self.state = h[:, -1:].detach()
            return self.head(h)

- id: lm-batch-first-forgotten
  lab: attention
  task: LanguageModel
  why: The GRU runs along the batch.
  verdict: wrong
  must_fail: [shape]
  line: 12
  source: |
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.rnn = nn.GRU(32, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h, _ = self.rnn(self.embed(tokens))
            return self.head(h)

- id: lm-log-softmax
  lab: attention
  task: LanguageModel
  why: It returns log-probabilities.
  verdict: wrong
  must_fail: [logits]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return F.log_softmax(self.head(h), -1)

- id: lm-log-softmax-by-hand
  lab: attention
  task: LanguageModel
  why: It subtracts the log of the sum of exponentials.
  verdict: wrong
  must_fail: [logits]
  line: 15
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            z = self.head(h)
            return z - z.logsumexp(-1, keepdim=True)

- id: lm-softmax-in-eval-mode
  lab: attention
  task: LanguageModel
  why: It returns probabilities in eval mode.
  verdict: wrong
  must_fail: [logits]
  line: 15
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            z = self.head(h)
            return z if self.training else z.softmax(-1)

- id: lm-softmax-at-each-step
  lab: attention
  task: LanguageModel
  why: Each position gets a softmax before they are stacked.
  verdict: wrong
  must_fail: [logits]
  line: 15
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            rows = [self.head(each).softmax(-1) for each in h.unbind(1)]
            return torch.stack(rows, 1)

- id: lm-tanh-at-the-end
  lab: attention
  task: LanguageModel
  why: A tanh bounds the scores.
  verdict: wrong
  must_fail: [logits]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h).tanh()

- id: lm-clamp-at-the-end
  lab: attention
  task: LanguageModel
  why: The scores are clipped.
  verdict: wrong
  must_fail: [logits]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h).clamp(-10, 10)

- id: lm-dropout-stays-on
  lab: attention
  task: LanguageModel
  why: Dropout ignores the mode.
  verdict: wrong
  must_fail: [logits]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(F.dropout(h, 0.1))

- id: lm-fixed-head
  lab: attention
  task: LanguageModel
  why: The head always has 64 outputs.
  verdict: wrong
  must_fail: [shape, parameters]
  line: 10
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, 64)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-fixed-table
  lab: attention
  task: LanguageModel
  why: The table always has 64 rows.
  verdict: wrong
  must_fail: [shape, parameters]
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(64, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-fixed-length
  lab: attention
  task: LanguageModel
  why: All 32 position codes are added, whatever the length.
  verdict: wrong
  must_fail: [shape]
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.places = nn.Parameter(torch.zeros(32, 32))
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h + self.places)

- id: lm-squeeze
  lab: attention
  task: LanguageModel
  why: A bare squeeze drops an axis of length one.
  verdict: wrong
  must_fail: [shape]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h).squeeze()

- id: lm-flat-scores
  lab: attention
  task: LanguageModel
  why: Samples and positions share one axis.
  verdict: wrong
  must_fail: [shape]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h).flatten(0, 1)

- id: lm-last-position-only
  lab: attention
  task: LanguageModel
  why: Only the last position gets scores.
  verdict: wrong
  must_fail: [shape]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h[:, -1])

- id: lm-returns-state
  lab: attention
  task: LanguageModel
  why: The state is returned beside the scores.
  verdict: wrong
  must_fail: [shape]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h), h[:, -1]

- id: lm-mask-on-the-cpu
  lab: attention
  task: LanguageModel
  why: The mask is made on the CPU.
  verdict: wrong
  must_fail: [device]
  line: 14
  source: |
    import torch
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.attention = nn.MultiheadAttention(32, 4, batch_first=True)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            later = torch.ones(h.size(1), h.size(1), dtype=torch.bool).triu(1)
            return self.head(h + self.attention(h, h, h, attn_mask=later)[0])

- id: lm-one-hot-float
  lab: attention
  task: LanguageModel
  why: The one-hot rows are always float32.
  verdict: wrong
  must_fail: [device]
  line: 13
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.vocabulary = vocabulary
            self.mix = nn.Conv1d(vocabulary, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            rows = F.one_hot(tokens, self.vocabulary).float()
            return self.head(self.mix(F.pad(rows.mT, (1, 0))).mT)

- id: lm-pads-on-the-cpu
  lab: attention
  task: LanguageModel
  why: Only a short input is padded, with zeros from the CPU.
  verdict: wrong
  must_fail: [device]
  line: 16
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.embed(tokens)
            if h.size(1) < 32:
                h = torch.cat([h, torch.zeros(len(h), 32 - h.size(1), 32)], 1)
            return self.head(self.mix(F.pad(h.mT, (1, 0))).mT[:, : tokens.size(1)])

- id: lm-thirty-one-rows
  lab: attention
  task: LanguageModel
  why: The position table is one row short.
  verdict: wrong
  must_fail: [shape]
  line: 16
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.places = nn.Embedding(31, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h + self.places(torch.arange(h.size(1), device=h.device)))

- id: lm-over-budget
  lab: attention
  task: LanguageModel
  why: It has 550,362 parameters.
  verdict: wrong
  must_fail: [parameters]
  line: 9
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 4250, 2)
            self.head = nn.Linear(4250, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-unused-layer
  lab: attention
  task: LanguageModel
  why: The position table is never used.
  verdict: wrong
  must_fail: [parameters]
  line: 10
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.places = nn.Embedding(32, 32)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-frozen-table
  lab: attention
  task: LanguageModel
  why: The token table cannot learn.
  verdict: wrong
  must_fail: [parameters]
  source: |
    import torch
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding.from_pretrained(torch.randn(vocabulary, 32))
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)

- id: lm-detached
  lab: attention
  task: LanguageModel
  why: No gradient reaches the layers before the head.
  verdict: wrong
  must_fail: [gradients]
  line: 14
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h.detach())

- id: lm-changes-its-tokens
  lab: attention
  task: LanguageModel
  why: It reverses the ids in the caller's tensor.
  verdict: wrong
  must_fail: [arguments]
  line: 13
  source: |
    import torch.nn.functional as F
    from torch import nn


    class LanguageModel(nn.Module):
        def __init__(self, vocabulary):
            super().__init__()
            self.embed = nn.Embedding(vocabulary, 32)
            self.mix = nn.Conv1d(32, 32, 2)
            self.head = nn.Linear(32, vocabulary)

        def forward(self, tokens):
            tokens.neg_().add_(self.embed.num_embeddings - 1)
            h = self.mix(F.pad(self.embed(tokens).mT, (1, 0))).mT.relu()
            return self.head(h)
