# Invented answers with model-labelled verdicts. tests/kinds/cases.py says how to read them.
train_epoch:
  clears last, and weighs by samples: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            loss = loss_fn(model(x.view(len(x), -1)), y)
            loss.backward()
            opt.step()
            opt.zero_grad(set_to_none=False)
            total += loss * len(x)
        return total / len(loader.dataset)
  clears through the model, clips, and names a device: |
    device = "cuda" if torch.cuda.is_available() else "cpu"
    def train_epoch(model, loader, loss_fn, opt):
        model.to(device).train(True)
        losses = []
        for x, y in list(loader):
            model.zero_grad()
            losses.append(loss_fn(model.forward(x.to(device)), y.to(device)))
            losses[-1].backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            opt.step()
        model.eval()
        return np.mean([loss.item() for loss in losses])
  sets the gradients itself: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0.0
        for x, y in loader:
            loss = loss_fn(model(x), y)
            for p, g in zip(model.parameters(), torch.autograd.grad(loss, list(model.parameters()))):
                p.grad = g
            opt.step()
            total += loss.item()
        return total / len(loader)
  a closure, and a look in eval mode: |
    def train_epoch(model, loader, loss_fn, opt):
        losses = []
        for x, y in loader:
            def closure():
                for p in model.parameters():
                    p.grad = None
                loss = loss_fn(model.train()(x), y)
                loss.backward()
                return loss
            losses.append(opt.step(closure).item())
            with torch.no_grad():
                print(opt.param_groups[0]["lr"], model.eval()(x).argmax(1))
        return sum(losses) / len(losses)
  no zero_grad: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            loss = loss_fn(model(x), y)
            loss.backward()  # fails updates: no zero grad
            opt.step()
            total += loss.item()
        return total / len(loader)
  zero_grad before the loop only: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        opt.zero_grad()
        total = 0
        for x, y in loader:
            loss = loss_fn(model(x), y)
            loss.backward()  # fails updates: no zero grad
            opt.step()
            total += loss.item()
        return total / len(loader)
  step never called: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)
            loss.backward()
            opt.step  # fails updates: method not called
            total += loss.item()
        return total / len(loader)
  no backward: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            opt.zero_grad()
            total += loss_fn(model(x), y).item()
            opt.step()  # fails updates: no backward
        return total / len(loader)
  clears between backward and step: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            loss = loss_fn(model(x), y)
            loss.backward()
            opt.zero_grad()  # fails updates: cleared before step
            opt.step()
            total += loss.item()
        return total / len(loader)
  steps before backward: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)
            opt.step()  # fails updates: step before backward
            loss.backward()
            total += loss.item()
        return total / len(loader)
  steps after the loop: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)
            loss.backward()
            total += loss.item()
        opt.step()  # fails updates: wrong step count
        return total / len(loader)
  returns inside the loop: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)
            loss.backward()
            opt.step()
            return loss.item()  # fails updates: stops early
  a softmax before the loss: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        total = 0
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x).softmax(1), y)
            loss.backward()  # fails updates: wrong gradient
            opt.step()
            total += loss.item()
        return total / len(loader)
  updates by hand: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        for x, y in loader:
            model.zero_grad()
            loss_fn(model(x), y).backward()  # fails updates: optimizer unused
            for p in model.parameters():
                p.data -= 0.01 * p.grad
  never sets the mode: |
    def train_epoch(model, loader, loss_fn, opt):
        total = 0
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)  # fails mode: wrong mode
            loss.backward()
            opt.step()
            total += loss.item()
        return total / len(loader)
  returns the last loss: |
    def train_epoch(model, loader, loss_fn, opt):
        model.train()
        for x, y in loader:
            opt.zero_grad()
            loss = loss_fn(model(x), y)
            loss.backward()
            opt.step()
        return loss.item()  # fails result: last batch only

measure_accuracy:
  counts: |
    def measure_accuracy(model, loader):
        model.eval()
        right = seen = 0
        with torch.no_grad():
            for x, y in loader:
                right += int((torch.max(model(x), 1)[1] == y).sum())
                seen += len(y)
        model.train()
        return right / seen
  inference mode, as a tensor: |
    @torch.inference_mode()
    def measure_accuracy(model, loader):
        model.train(False)
        return sum(model.forward(x).argmax(-1).eq(y).sum() for x, y in loader) / len(loader.dataset)
  a weighted mean, on a frozen copy: |
    import copy
    def measure_accuracy(model, loader):
        model = copy.deepcopy(model).eval().requires_grad_(False)
        pairs = [((model(x).argmax(1) == y).float().mean(), len(y)) for x, y in loader]
        return np.average([p[0] for p in pairs], weights=[p[1] for p in pairs])
  the mean of batch means: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.eval()
        shares = [(model(x).argmax(1) == y).float().mean() for x, y in loader]
        return sum(shares) / len(shares)  # fails result: mean of batches
  takes every batch as full: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.eval()
        right = sum((model(x).argmax(1) == y).sum() for x, y in loader)
        return right / (len(loader) * loader.batch_size)  # fails result: short batch as full
  divides by the batches: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.eval()
        right = sum((model(x).argmax(1) == y).sum() for x, y in loader)
        return right / len(loader)  # fails result: divided by batches
  a percentage: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.eval()
        right = sum((model(x).argmax(1) == y).sum() for x, y in loader)
        return 100 * right / len(loader.dataset)  # fails result: percentage
  as right as its last batch, by chance: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.eval()
        right = sum(((model(x)[:, 1] > 0.5) == y).sum() for x, y in loader)
        return right / len(loader.dataset)  # fails result: wrong result
  stays in train mode: |
    @torch.no_grad()
    def measure_accuracy(model, loader):
        model.training = False
        right = sum((model(x).argmax(1) == y).sum() for x, y in loader)  # fails mode: wrong mode
        return right / len(loader.dataset)
  tracks gradients: |
    def measure_accuracy(model, loader):
        model.eval()
        right = 0
        for x, y in loader:
            scores = model(x).detach()  # fails gradients: tracks gradients
            right += (scores.argmax(1) == y).sum().item()
        return right / len(loader.dataset)
  leaves autograd off: |
    def measure_accuracy(model, loader):  # fails gradients: left frozen
        model.eval()
        torch.set_grad_enabled(False)
        return sum((model(x).argmax(1) == y).sum() for x, y in loader) / len(loader.dataset)
  never runs the model: |
    def measure_accuracy(model, loader):
        return 0.875  # fails result: model unused
