"""A loop that takes `device` is also tried with the model on the pretend GPU."""

import pytest

from tests.kinds.judging import OneTask

SHAPES = {"input_shape": [2, 7], "outputs": 5}
TAKES = ["model", "loader", "loss_function", "optimizer", "device"]
TRAINING = OneTask({"kind": "training_loop", "takes": TAKES} | SHAPES)
EVALUATION = OneTask({"kind": "evaluation_loop", "takes": ["model", "loader", "device"]} | SHAPES)
TRAIN = """import numpy as np, torch
def answer(model, loader, loss_function, optimizer, device):
    model.train()
    losses = []
    for x, y in loader:
        x, y = x.to(device), y.to(device)
        optimizer.zero_grad()
        loss = loss_function(model(x), y)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return np.mean(losses)
"""
EVALUATE = """import numpy as np, torch
@torch.no_grad()
def answer(model, loader, device):
    model.eval()
    right = 0
    for x, y in loader:
        guesses = model(x.to(device)).argmax(1)
        right += (guesses == y.to(device)).sum().item()
    return right / len(loader.dataset)
"""
MOVE = "x, y = x.to(device), y.to(device)"
COUNT = "(guesses == y.to(device)).sum().item()"
KEEP = "losses.append(loss.item())\n    return np.mean(losses)"


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (MOVE, MOVE),
        (MOVE, "x, y = (it.to(device, non_blocking=True) for it in (x, y))"),
        (MOVE, "x, y = (it.to(next(model.parameters()).device) for it in (x, y))"),
        (MOVE, "if device.type == 'cuda': x, y = x.cuda(), y.cuda()"),
        (MOVE, "x, y = x.float().to(device), torch.as_tensor(y, device=device).long()"),
        (MOVE, "if torch.cuda.is_available(): x, y = x.cuda(), y.cuda()"),
        (MOVE, "x, y = x.to('cpu'), y.to('cpu')"),
        (MOVE, f"{MOVE}; seen = vars(answer).setdefault('y', []); seen.append(y); torch.cat(seen)"),
        (KEEP, "losses.append(loss.numpy(force=True))\n    return np.mean(losses)"),
        ("model.train()", "model.to(device).train(); loss_function.to(device)"),
        ("optimizer.zero_grad()", "model.zero_grad(set_to_none=False)"),
        ("optimizer.step()", "optimizer.step(); device.type == 'cpu' or torch.cuda.synchronize()"),
        (
            "optimizer.step()",
            "torch.nn.utils.clip_grad_norm_(model.parameters(), 5); optimizer.step()",
        ),
        (
            "optimizer.step()",
            "optimizer.step(); torch.cat([p.grad.flatten() * p.sum() for p in model.parameters()])",
        ),
        (KEEP, "losses.append(loss.detach())\n    return torch.stack(losses).mean()"),
        (KEEP, "losses.append(loss.detach())\n    return torch.tensor(losses).mean().item()"),
        (KEEP, "losses.append(loss.detach().cpu().numpy())\n    return np.mean(losses)"),
        (KEEP, "losses.append(float(loss.detach()))\n    return sum(losses) / len(losses)"),
    ],
)
def test_right_training_loops(old, new):
    assert TRAINING.mistakes(TRAIN.replace(old, new)) == []


@pytest.mark.parametrize(
    "count",
    [
        COUNT,
        "guesses.cpu().eq(y).sum()",
        "(guesses == y.to(device)).float().sum()",
        "np.sum(guesses.cpu().numpy() == y.numpy())",
        "sum(a == b for a, b in zip(guesses.tolist(), y.tolist()))",
        "sum(int(a == b) for a, b in zip(guesses, y))",
    ],
)
def test_right_evaluation_loops(count):
    assert EVALUATION.mistakes(EVALUATE.replace(COUNT, count)) == []


@pytest.mark.parametrize(
    ("task", "source", "mistake", "line"),
    [
        (TRAINING, TRAIN.replace(MOVE, "pass"), "tensor left behind", "for x, y"),
        (TRAINING, TRAIN.replace(MOVE, "x = x.to(device)"), "tensor left behind", "for x, y"),
        (TRAINING, TRAIN.replace("x, y = x", "x"), "tensor left behind", "for x, y"),
        (TRAINING, TRAIN.replace(".item()", ".detach()"), "goes through numpy", "return np.mean"),
        (EVALUATION, EVALUATE.replace("y.to(device)", "y"), "tensor left behind", "for x, y"),
        (
            EVALUATION,
            EVALUATE.replace(COUNT, "(guesses.numpy() == y.numpy()).sum()"),
            "goes through numpy",
            "right +=",
        ),
    ],
)
def test_what_a_gpu_would_refuse_costs_one_check(task, source, mistake, line):
    result = task.judged(source)
    [failed] = [check for check in result.checks.values() if check.status != "passed"]
    [finding] = failed.findings
    assert finding.mistake == mistake
    assert result.source_line(finding.at).strip().startswith(line)
