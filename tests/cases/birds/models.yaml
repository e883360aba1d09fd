# Invented answers with model-labelled verdicts. tests/kinds/cases.py says how to read them.
DenseBirdModel:
  layers in a row: |
    class DenseBirdModel(nn.Sequential):
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.Tanh(), nn.Linear(512, 2),
                nn.LogSoftmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 1574402)
  matrices, and a log-softmax by hand: |
    class DenseBirdModel(nn.Module):
        def __init__(self):
            super().__init__()
            self.w, self.b = nn.Parameter(torch.randn(3072, 512) / 55), nn.Parameter(torch.zeros(512))
            self.out = nn.Linear(512, 2)
        def forward(self, x):
            z = self.out(torch.tanh(x.reshape(len(x), -1) @ self.w + self.b))
            return z - z.logsumexp(1, keepdim=True)
        parameter_count = staticmethod(lambda: 3073 * 512 + 513 * 2)
  lazy, with tanh from a sigmoid: |
    class DenseBirdModel(nn.Module):
        def __init__(self):
            super().__init__()
            self.a, self.b = nn.LazyLinear(512), nn.LazyLinear(2)
        def forward(self, x):
            hidden = 2 * torch.sigmoid(2 * self.a(x.view(-1, 3072))) - 1
            return F.softmax(self.b(hidden), dim=-1).log()
        parameter_count = staticmethod(lambda: 1574402)
  logits: |
    class DenseBirdModel(nn.Sequential):  # fails logits
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.Tanh(), nn.Linear(512, 2),
            )
        parameter_count = staticmethod(lambda: 1574402)
  probabilities: |
    class DenseBirdModel(nn.Sequential):  # fails logits
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.Tanh(), nn.Linear(512, 2),
                nn.Softmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 1574402)
  relu: |
    class DenseBirdModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.ReLU(), nn.Linear(512, 2),
                nn.LogSoftmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 1574402)
  no activation: |
    class DenseBirdModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.Linear(512, 2),
                nn.LogSoftmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 1574402)
  narrower: |
    class DenseBirdModel(nn.Sequential):  # fails layers, parameters
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 256), nn.Tanh(), nn.Linear(256, 2),
                nn.LogSoftmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 1574402)
  forgets the biases in its count: |
    class DenseBirdModel(nn.Sequential):  # fails derivation
        def __init__(self):
            super().__init__(
                nn.Flatten(), nn.Linear(3072, 512), nn.Tanh(), nn.Linear(512, 2),
                nn.LogSoftmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 3072 * 512 + 512 * 2)

ConvBirdModel:
  layers in a row: |
    class ConvBirdModel(nn.Sequential):
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 16, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Conv2d(16, 8, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Flatten(), nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  pools before tanh: |
    class ConvBirdModel(nn.Module):
        def __init__(self):
            super().__init__()
            self.convs = nn.ModuleList([nn.Conv2d(3, 16, 3, 1, 1), nn.Conv2d(16, 8, 3, 1, 1)])
            self.a, self.b = nn.Linear(512, 32), nn.Linear(32, 2)
        def forward(self, x):
            for conv in self.convs:
                x = torch.tanh(F.max_pool2d(conv(x), 2))
            return self.b(self.a(x.view(-1, 512)).tanh_())
        parameter_count = staticmethod(lambda: 448 + 1160 + 16416 + 66)
  pads apart, and pools adaptively: |
    class ConvBirdModel(nn.Sequential):
        def __init__(self):
            super().__init__(
                nn.ZeroPad2d(1), nn.Conv2d(3, 16, 3), nn.Tanh(),
                nn.AdaptiveMaxPool2d(16), nn.ZeroPad2d(1), nn.Conv2d(16, 8, 3),
                nn.Tanh(), nn.AdaptiveMaxPool2d(8), nn.Flatten(), nn.Linear(512, 32),
                nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  no flatten: |
    class ConvBirdModel(nn.Sequential):  # fails shape
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 16, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Conv2d(16, 8, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  relu: |
    class ConvBirdModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 16, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
                nn.Conv2d(16, 8, 3, padding=1), nn.ReLU(), nn.MaxPool2d(2),
                nn.Flatten(), nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  average pooling: |
    class ConvBirdModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 16, 3, padding=1), nn.Tanh(), nn.AvgPool2d(2),
                nn.Conv2d(16, 8, 3, padding=1), nn.Tanh(), nn.AvgPool2d(2),
                nn.Flatten(), nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  more channels: |
    class ConvBirdModel(nn.Sequential):  # fails layers, parameters
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 32, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Conv2d(32, 8, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Flatten(), nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
            )
        parameter_count = staticmethod(lambda: 18090)
  a softmax at the end: |
    class ConvBirdModel(nn.Sequential):  # fails logits
        def __init__(self):
            super().__init__(
                nn.Conv2d(3, 16, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Conv2d(16, 8, 3, padding=1), nn.Tanh(), nn.MaxPool2d(2),
                nn.Flatten(), nn.Linear(512, 32), nn.Tanh(), nn.Linear(32, 2),
                nn.Softmax(dim=1),
            )
        parameter_count = staticmethod(lambda: 18090)

VolumeModel:
  strides: |
    class VolumeModel(nn.Sequential):
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 4, 3, 2, 1), nn.ReLU(), nn.Conv3d(4, 8, 3, 2, 1),
                nn.ReLU(), nn.Flatten(), nn.Linear(512, 2),
            )
        parameter_count = staticmethod(lambda: 112 + 872 + 1026)
  a block class: |
    class Block(nn.Module):
        def __init__(self, a, b):
            super().__init__()
            self.conv, self.norm = nn.Conv3d(a, b, 3, padding=1), nn.BatchNorm3d(b)
        def forward(self, x):
            return F.avg_pool3d(F.gelu(self.norm(self.conv(x))), 2)
    class VolumeModel(nn.Module):
        def __init__(self):
            super().__init__()
            self.blocks, self.head = nn.Sequential(Block(1, 2), Block(2, 4), Block(4, 4)), nn.Linear(32, 2)
        def forward(self, x):
            return self.head(self.blocks(x).flatten(1))
        parameter_count = staticmethod(lambda: 56 + 4 + 220 + 8 + 436 + 8 + 66)
  pools first, unpadded: |
    class VolumeModel(nn.Sequential):
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 3, 3), nn.MaxPool3d(2), nn.Tanh(), nn.Conv3d(3, 4, 2),
                nn.MaxPool3d(2), nn.Tanh(), nn.Flatten(), nn.Linear(108, 2),
            )
        parameter_count = staticmethod(lambda: 84 + 100 + 218)
  one block: |
    class VolumeModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 2, 3, padding=1), nn.ReLU(), nn.MaxPool3d(4), nn.Flatten(),
                nn.Linear(128, 2),
            )
        parameter_count = staticmethod(lambda: 56 + 258)
  depth as channels: |
    class VolumeModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Flatten(1, 2), nn.Conv2d(16, 4, 3, 2, 1), nn.ReLU(),
                nn.Conv2d(4, 4, 3, 2, 1), nn.ReLU(), nn.Flatten(), nn.Linear(64, 2),
            )
        parameter_count = staticmethod(lambda: 580 + 148 + 130)
  no activations: |
    class VolumeModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 4, 3, 2, 1), nn.Conv3d(4, 8, 3, 2, 1), nn.Flatten(),
                nn.Linear(512, 2),
            )
        parameter_count = staticmethod(lambda: 112 + 872 + 1026)
  never shrinks: |
    class VolumeModel(nn.Sequential):  # fails layers
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 1, 3, padding=1), nn.Tanh(), nn.Conv3d(1, 1, 3, padding=1),
                nn.Tanh(), nn.Flatten(), nn.Linear(4096, 2),
            )
        parameter_count = staticmethod(lambda: 56 + 8194)
  over the budget: |
    class VolumeModel(nn.Sequential):  # fails parameters
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 4, 3, 2, 1), nn.ReLU(), nn.Conv3d(4, 8, 3, 2, 1),
                nn.ReLU(), nn.Flatten(), nn.Linear(512, 200), nn.ReLU(),
                nn.Linear(200, 2),
            )
        parameter_count = staticmethod(lambda: 112 + 872 + 513 * 200 + 402)
  counts flat kernels: |
    class VolumeModel(nn.Sequential):  # fails derivation
        def __init__(self):
            super().__init__(
                nn.Conv3d(1, 4, 3, 2, 1), nn.ReLU(), nn.Conv3d(4, 8, 3, 2, 1),
                nn.ReLU(), nn.Flatten(), nn.Linear(512, 2),
            )
        parameter_count = staticmethod(lambda: 40 + 296 + 1026)
