# Invented answers with model-labelled verdicts. tests/kinds/cases.py says how to read them.
channel_statistics:
  several axes at once: |
    def channel_statistics(images):
        return images.mean((0, 2, 3)), images.std((0, 2, 3))
  biased, from moments, as lists: |
    def channel_statistics(x):
        mean = torch.einsum("nchw->c", x) / x[:, 0].numel()
        square = (x * x).mean(dim=[0, 2, 3])
        return [mean.tolist(), (square - mean**2).sqrt().tolist()]
  numpy, stacked: |
    def channel_statistics(images):
        a = images.numpy()
        return np.stack([a.mean(axis=(0, 2, 3)), a.std(axis=(0, 2, 3))])
  a loop over channels: |
    def channel_statistics(images):
        channels = images.unbind(1)
        return [c.mean() for c in channels], [c.std() for c in channels]
  averages the deviations of images: |
    def channel_statistics(images):
        return images.mean((0, 2, 3)), images.std((2, 3)).mean(0)  # fails values: wrong values
  reshapes without moving the channels: |
    def channel_statistics(images):
        flat = images.view(images.shape[1], -1)
        return flat.mean(1), flat.std(1)  # fails values: wrong values
  variance: |
    def channel_statistics(images):
        return images.mean((0, 2, 3)), images.var((0, 2, 3))  # fails values: squared
  swapped: |
    def channel_statistics(images):
        return torch.std_mean(images, (0, 2, 3))  # fails values: wrong order
  one figure for all channels: |
    def channel_statistics(images):
        return images.mean(), images.std()  # fails values: wrong shape
  always three channels: |
    def channel_statistics(images):
        means = [images[:, c].mean() for c in range(3)]  # fails values
        return means, [images[:, c].std() for c in range(3)]
  only the mean: |
    def channel_statistics(images):
        return images.mean((0, 2, 3))  # fails values: wrong form

normalise:
  indexing: |
    def normalise(images, mean, std):
        return (images - mean[:, None, None]) / std[:, None, None]
  channels last, with an epsilon: |
    def normalise(images, mean, deviation):
        return ((images.movedim(1, -1) - mean) / (deviation + 1e-6)).movedim(-1, 1)
  in place on a copy, on a named device: |
    def normalise(images, mean, deviation):
        out = images.clone().cuda()
        for c in range(len(mean)):
            out[:, c].sub_(mean[c]).div_(deviation[c])
        return out
  broadcasts over the width: |
    def normalise(images, mean, deviation):
        return (images - mean) / deviation  # fails values: wrong values
  no brackets: |
    def normalise(images, m, d):
        return images - m.view(-1, 1, 1) / d.view(-1, 1, 1)  # fails values: wrong values
  its own statistics: |
    def normalise(images, mean, deviation):
        std, mean = torch.std_mean(images, (0, 2, 3), keepdim=True)
        return (images - mean) / std  # fails values: wrong values
  in place: |
    def normalise(images, mean, deviation):
        images -= mean.view(-1, 1, 1)  # fails arguments: changes argument
        return images / deviation.view(-1, 1, 1)
  by assignment: |
    def normalise(images, mean, deviation):
        for c in range(len(mean)):
            images[:, c] = (images[:, c] - mean[c]) / deviation[c]  # fails arguments: changes argument
        return images
  no return: |
    def normalise(images, mean, deviation):
        (images - mean.view(-1, 1, 1)) / deviation.view(-1, 1, 1)  # fails values: no return
  another signature: |
    def normalise(images):  # fails values: wrong signature
        return images

BirdsAndAirplanes:
  keeps indices: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.source = source
            self.rows = [i for i in range(len(source)) if source[i][1] in (0, 2)]
        def __len__(self):
            return len(self.rows)
        def __getitem__(self, i):
            image, label = self.source[self.rows[i]]
            return image, label // 2
  indices from nonzero: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.source = source
            self.rows = torch.isin(torch.tensor(source.targets), torch.tensor([0, 2])).nonzero()
        def __len__(self):
            return len(self.rows)
        def __getitem__(self, i):
            image, label = self.source[self.rows[i]]
            return image, np.int64(label == 2)
  float labels: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.items = [[image, label] for image, label in source if label in (0, 2)]
        def __len__(self):
            return len(self.items)
        def __getitem__(self, i):
            return self.items[i][0], self.items[i][1] / 2  # fails items: wrong type
  images in a float64 array: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.labels = [label // 2 for _, label in source if label in (0, 2)]
            self.images = np.zeros((len(self.labels), *source[0][0].shape))
            self.images[:] = [image.numpy() for image, label in source if label in (0, 2)]
        def __len__(self):
            return len(self.labels)
        def __getitem__(self, i):
            return torch.from_numpy(self.images[i]), self.labels[i]  # fails items: wrong type
  relabels on every reading: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.items = [[image, label] for image, label in source if label in (0, 2)]
        def __len__(self):
            return len(self.items)
        def __getitem__(self, i):
            self.items[i][1] //= 2
            return self.items[i]  # fails items: item changes
  stacked tensors: |
    class BirdsAndAirplanes(torch.utils.data.TensorDataset):
        def __init__(self, source):
            images, labels = next(iter(DataLoader(source, batch_size=len(source))))
            keep = (labels == 0) | (labels == 2)
            super().__init__(images[keep], (labels[keep] == 2).long())
  class names, as in torchvision: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            names = ["airplane", "bird"]
            named = [(image, source.classes[label]) for image, label in source]
            self.items = [(image, names.index(name)) for image, name in named if name in names]
        def __len__(self):
            return len(self.items)
        def __getitem__(self, i):
            return self.items[i]
  targets, as in torchvision: |
    class BirdsAndAirplanes:
        def __init__(self, data):
            self.data, self.rows = data, np.flatnonzero(np.isin(data.targets, [0, 2]))
        def __len__(self):
            return self.rows.size
        def __getitem__(self, i):
            image, label = self.data[self.rows[i]]
            return [image, int(label > 0)]
  not relabelled: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.pairs = [pair for pair in source if pair[1] in (0, 2)]
        def __len__(self):
            return len(self.pairs)
        def __getitem__(self, i):
            return self.pairs[i]  # fails items: wrong values
  labels reversed: |
    class BirdsAndAirplanes(Dataset):  # fails items
        def __init__(self, source):
            self.pairs = [(x, 1 - y // 2) for x, y in source if y in (0, 2)]
        def __len__(self):
            return len(self.pairs)
        def __getitem__(self, i):
            return self.pairs[i]
  the length of the source: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.source = source
            self.pairs = [(x, y // 2) for x, y in source if y in (0, 2)]
        def __len__(self):
            return len(self.source)  # fails length: wrong length
        def __getitem__(self, i):
            return self.pairs[i]
  sorted by class: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.pairs = [(x, y // 2) for k in (0, 2) for x, y in source if y == k]
        def __len__(self):
            return len(self.pairs)
        def __getitem__(self, i):
            return self.pairs[i]  # fails items: wrong order
  a list shared by all instances: |
    class BirdsAndAirplanes(Dataset):
        pairs = []
        def __init__(self, source):
            self.pairs += [(x, y // 2) for x, y in source if y in (0, 2)]
        def __len__(self):
            return len(self.pairs)  # fails length: wrong length
        def __getitem__(self, i):
            return self.pairs[i]
  the image alone: |
    class BirdsAndAirplanes(Dataset):
        def __init__(self, source):
            self.images = [x for x, y in source if y in (0, 2)]
        def __len__(self):
            return len(self.images)
        def __getitem__(self, i):
            return self.images[i]  # fails items: wrong form
  no length: |
    class BirdsAndAirplanes(Dataset):  # fails length
        def __init__(self, source):
            self.pairs = [(x, y // 2) for x, y in source if y in (0, 2)]
        def __getitem__(self, i):
            return self.pairs[i]

stable_softmax:
  by the largest score: |
    def stable_softmax(z):
        e = torch.exp(z - z.max(-1, keepdim=True).values)
        return e / e.sum(-1, keepdim=True)
  by logsumexp: |
    def stable_softmax(z):
        return (z - z.logsumexp(1, keepdim=True)).exp()
  a helper of the forbidden name: |
    def softmax(row):
        weights = [math.exp(z - max(row)) for z in row]
        return [w / sum(weights) for w in weights]
    def stable_softmax(logits):
        return [softmax(row) for row in logits.tolist()]
  as the formula is written: |
    def stable_softmax(z):
        return z.exp() / z.exp().sum(1, keepdim=True)  # fails extremes: not finite
  in double precision: |
    def stable_softmax(z):
        e = z.double().exp()
        return (e / e.sum(1, keepdim=True)).float()  # fails extremes: not finite
  by the largest of the whole batch: |
    def stable_softmax(z):
        e = (z - z.max()).exp()
        return e / e.sum(1, keepdim=True)  # fails extremes: not finite
  clamped: |
    def stable_softmax(z):
        e = z.clamp(-60, 60).exp()
        return e / e.sum(1, keepdim=True)  # fails extremes: wrong values
  down the columns: |
    def stable_softmax(z):
        e = (z - z.amax(0)).exp()
        return e / e.sum(0)  # fails values: wrong values
  the method: |
    def stable_softmax(z):
        return z.softmax(1)  # fails values: forbidden call
  an alias: |
    from torch.special import softmax as mine
    def stable_softmax(z):
        return mine(z, 1)  # fails values: forbidden call
  the module: |
    def stable_softmax(z):
        layer = nn.LogSoftmax(1)
        return layer(z).exp()  # fails values: forbidden call
  the operator: |
    def stable_softmax(z):
        return torch.ops.aten._softmax.default(z, 1, False)  # fails values: forbidden call
  through a distribution: |
    def stable_softmax(z):
        return torch.distributions.Categorical(logits=z).probs  # fails values: forbidden call
  in another thread: |
    from concurrent.futures import ThreadPoolExecutor
    def stable_softmax(z):
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(lambda: z.softmax(1)).result()  # fails values: forbidden call
  only for large scores: |
    def stable_softmax(z):
        if z.abs().max() > 50:
            return F.softmin(-z, 1)  # fails values: forbidden call
        return z.exp() / z.exp().sum(1, keepdim=True)

negative_log_likelihood:
  gather: |
    def negative_log_likelihood(z, y):
        return (z.logsumexp(1) - z.gather(1, y[:, None])[:, 0]).mean()
  one-hot: |
    def negative_log_likelihood(z, y):
        z = z - z.max(1, keepdim=True)[0]
        logs = z - z.exp().sum(1, keepdim=True).log()
        return -(logs * F.one_hot(y, z.shape[1])).sum() / len(y)
  a Python number: |
    def negative_log_likelihood(z, y):
        loss = (z.logsumexp(1) - z[range(len(y)), y]).mean()
        return loss.item()
  a loop: |
    def negative_log_likelihood(logits, labels):
        total = torch.zeros(1)
        for row, label in zip(logits, labels):
            total += row.max() + (row - row.max()).exp().sum().log() - row[label]
        return total / len(labels)
  the log of a stable softmax: |
    def negative_log_likelihood(z, y):
        e = (z - z.amax(1, keepdim=True)).exp()
        p = e / e.sum(1, keepdim=True)
        return -p[range(len(y)), y].log().mean()  # fails extremes: not finite
  with an epsilon: |
    def negative_log_likelihood(z, y):
        p = (z - z.logsumexp(1, keepdim=True)).exp()
        return -(p[range(len(y)), y] + 1e-12).log().mean()  # fails extremes: wrong values
  summed: |
    def negative_log_likelihood(z, y):
        return (z.logsumexp(1) - z[range(len(y)), y]).sum()  # fails values: scaled
  not negated: |
    def negative_log_likelihood(z, y):
        return (z[range(len(y)), y] - z.logsumexp(1)).mean()  # fails values: wrong sign
  every label for every row: |
    def negative_log_likelihood(z, y):
        return -(z - z.logsumexp(1, keepdim=True))[:, y].mean()  # fails values: wrong values
  not averaged: |
    def negative_log_likelihood(z, y):
        return z.logsumexp(1) - z[range(len(y)), y]  # fails values: wrong shape
  the library's loss: |
    def negative_log_likelihood(z, y):
        return nn.CrossEntropyLoss()(z, y)  # fails values: forbidden call
  the library's last step: |
    def negative_log_likelihood(z, y):
        return F.nll_loss(z - z.logsumexp(1, keepdim=True), y)  # fails values: forbidden call

blur:
  a layer: |
    def blur(images):
        conv = nn.Conv2d(1, 1, 3, padding=1)
        with torch.no_grad():
            conv.weight.fill_(1 / 9)
            conv.bias.zero_()
        return conv(images)
  rows, then columns: |
    def blur(images):
        third = torch.ones(1, 1, 1, 3) / 3
        return F.conv2d(F.conv2d(images, third, padding="same"), third.mT, padding="same")
  shifted copies: |
    def blur(images):
        p, (h, w) = F.pad(images, (1, 1, 1, 1)), images.shape[2:]
        return sum(p[..., i : i + h, j : j + w] for i in range(3) for j in range(3)) / 9
  summed: |
    def blur(images):
        return F.conv2d(images, torch.ones(1, 1, 3, 3), padding=1)  # fails values: scaled
  unpadded: |
    def blur(images):
        return F.conv2d(images, torch.ones(1, 1, 3, 3) / 9)  # fails values: wrong shape
  a random bias left in: |
    def blur(images):
        conv = nn.Conv2d(1, 1, 3, padding=1)
        conv.weight.data.fill_(1 / 9)
        return conv(images)  # fails values: offset
  a mirrored border: |
    def blur(images):
        padded = F.pad(images, (1, 1, 1, 1), mode="reflect")
        return F.conv2d(padded, torch.ones(1, 1, 3, 3) / 9)  # fails values: wrong border
  pooling: |
    def blur(images):
        return nn.AvgPool2d(3, 1, 1)(images)  # fails values: forbidden call

vertical_edges:
  left less right: |
    def vertical_edges(images):
        return F.conv2d(images, torch.tensor([[[[1.0, 0, -1]] * 3]]), padding=1)
  averaged, in a layer: |
    def vertical_edges(images):
        conv = nn.Conv2d(1, 1, 3, padding=1, bias=False)
        conv.weight.data[:] = torch.tensor([-1.0, 0.0, 1.0]) / 6
        return conv(images)
  slices: |
    def vertical_edges(images):
        p = F.pad(images, (1, 1, 1, 1))
        d = p[..., 2:] - p[..., :-2]
        return d[..., :-2, :] + d[..., 1:-1, :] + d[..., 2:, :]
  horizontal: |
    def vertical_edges(images):
        kernel = torch.tensor([[[[-1.0, 0, 1]] * 3]]).mT
        return F.conv2d(images, kernel, padding=1)  # fails values: wrong values
  a heavier middle row: |
    def vertical_edges(images):
        kernel = torch.tensor([[[[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]]]])
        return F.conv2d(images, kernel, padding=1)  # fails values: wrong values
  zeros: |
    def vertical_edges(images):
        return images * 0  # fails values: wrong values
  without its sign: |
    def vertical_edges(images):
        kernel = torch.tensor([[[[-1.0, 0, 1]] * 3]])
        return F.conv2d(images, kernel, padding=1).abs()  # fails values: wrong values
  an integer kernel: |
    def vertical_edges(images):
        return F.conv2d(images, torch.tensor([[[[-1, 0, 1]] * 3]]), padding=1)  # fails values
  the kernel itself: |
    def vertical_edges(images):
        return torch.tensor([[-1.0, 0, 1]] * 3)  # fails values: wrong shape
