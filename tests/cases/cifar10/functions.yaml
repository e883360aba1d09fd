# Invented answers with model-labelled verdicts. tests/kinds/cases.py says how to read them.
confusion_matrix:
  a loop: |
    def confusion_matrix(labels, predictions, classes):
        counts = [[0] * classes for _ in range(classes)]
        for true, predicted in zip(labels.tolist(), predictions.tolist()):
            counts[true][predicted] += 1
        return counts
  one-hot products, as floats: |
    def confusion_matrix(y, p, k):
        return F.one_hot(y, k).float().T @ F.one_hot(p, k).float()
  numpy: |
    def confusion_matrix(y, p, k):
        counts = np.zeros((k, k), int)
        np.add.at(counts, (y.numpy(), p.numpy()), 1)
        return counts
  sparse: |
    def confusion_matrix(y, p, k):
        return torch.sparse_coo_tensor(torch.stack([y, p]), torch.ones_like(y), (k, k))
  transposed: |
    def confusion_matrix(y, p, k):
        return F.one_hot(p, k).T @ F.one_hot(y, k)  # fails values: transposed
  repeats are lost: |
    def confusion_matrix(y, p, k):
        counts = torch.zeros(k, k)
        counts[y, p] += 1
        return counts  # fails values: wrong values
  sized by what occurs: |
    def confusion_matrix(y, p, k):
        return F.one_hot(y).T @ F.one_hot(p)  # fails values: wrong shape
  as shares: |
    def confusion_matrix(y, p, k):
        return (F.one_hot(y, k).T @ F.one_hot(p, k)) / len(y)  # fails values: scaled
  counted in bytes: |
    def confusion_matrix(y, p, k):
        return (F.one_hot(y, k).T @ F.one_hot(p, k)).byte()  # fails values
  no room for absent classes: |
    def confusion_matrix(y, p, k):
        return torch.bincount(y * k + p).view(k, k)  # fails values

flip_and_shift:
  the random module, and negative padding: |
    def flip_and_shift(image, m):
        dx, dy = random.randint(-m, m), random.randint(-m, m)
        image = F.pad(image, (dx, -dx, dy, -dy))
        return image.flip(-1) if random.choice([True, False]) else image
  numpy: |
    def flip_and_shift(image, m):
        a = np.pad(image.numpy(), ((0, 0), (m, m), (m, m)))
        a = np.roll(a, np.random.randint(-m, m + 1, 2), (1, 2))
        a = a[:, m : a.shape[1] - m, m : a.shape[2] - m]
        return torch.from_numpy(a[..., :: np.random.choice([1, -1])].copy())
  a generator of its own: |
    generator = np.random.default_rng()
    def flip_and_shift(image, m):
        top, left, flip = generator.integers([2 * m + 1, 2 * m + 1, 2])
        windows = F.pad(image, (m,) * 4).unfold(1, image.shape[1], 1).unfold(2, image.shape[2], 1)
        return windows[:, top, left].flip(2) if flip else windows[:, top, left]
  unchanged: |
    def flip_and_shift(image, m):
        return image.clone()  # fails values: not random
  seeds itself: |
    def flip_and_shift(image, m):
        random.seed(0)
        dx, dy = random.randint(-m, m), random.randint(-m, m)
        return F.pad(image, (dx, -dx, dy, -dy))  # fails values: not random
  wraps around: |
    def flip_and_shift(image, m):
        image = image.flip(2) if random.random() < 0.5 else image
        shifts = random.randint(-m, m), random.randint(-m, m)
        return image.roll(shifts, (1, 2))  # fails values: impossible outcome
  upside down: |
    def flip_and_shift(image, m):
        image = image.flip(1) if random.random() < 0.5 else image
        dx, dy = random.randint(-m, m), random.randint(-m, m)
        return F.pad(image, (dx, -dx, dy, -dy))  # fails values: impossible outcome
  never flips: |
    def flip_and_shift(image, m):
        dx, dy = random.randint(-m, m), random.randint(-m, m)
        return F.pad(image, (dx, -dx, dy, -dy))  # fails variety: missing outcomes
  one shift for both axes: |
    def flip_and_shift(image, m):
        image, d = image.flip(2) if random.random() < 0.5 else image, random.randint(-m, m)
        return F.pad(image, (d, -d, d, -d))  # fails variety: missing outcomes
  never the largest shift: |
    def flip_and_shift(image, m):
        image = image.flip(2) if random.random() < 0.5 else image
        dx, dy = torch.randint(-m, max(m, 1), (2,)).tolist()
        return F.pad(image, (dx, -dx, dy, -dy))  # fails variety: missing outcomes
  seldom flips: |
    def flip_and_shift(image, m):
        image = image.flip(2) if random.random() < 0.25 else image
        dx, dy = random.randint(-m, m), random.randint(-m, m)
        return F.pad(image, (dx, -dx, dy, -dy))  # fails variety: uneven outcomes
