"""Every honest model gets a verdict, whatever part of torch it is made of.

To search more widely, set `COMPOSED_MODELS` to the number of seeds.
"""

import os
import re

import pytest
import torch
from torch import nn

from tests.kinds.model.composing import (
    HEADS,
    MNIST,
    SEEDS_A_ROUND,
    STEMS,
    composed,
    model_of,
    plain_run,
    verdict,
)
from tests.kinds.model.judging import findings, judged, not_passed
from tests.kinds.model.pieces import PIECES, Piece
from tests.kinds.model.spellings import conv, two

SURVEYED_TORCH = (2, 14)
LEFT_OUT = {
    "Module": "the base of every layer",
    "Container": "a former name of Module",
    "RNNBase": "a base class",
    "RNNCellBase": "a base class",
    r"\w+Loss(2d)?": "a loss needs the labels, and a model is not given them",
}


def crashes(result, check):
    found = result.checks[check].findings if check in result.checks else ()
    return [finding.found for finding in found if finding.mistake.startswith("raises")]


def assert_fair(model):
    can, result = plain_run(model), verdict(model)
    assert "error" not in [check.status for check in result.checks.values()]
    if "forward" in can:
        assert result.checks["shape"].status == "passed", model.source
    if "backward" in can:
        assert not crashes(result, "overfit") + crashes(result, "accuracy"), model.source
    if "float64" in can:
        assert result.checks["device"].status == "passed", model.source
    return can


@pytest.mark.parametrize("seed", range(int(os.environ.get("COMPOSED_MODELS", SEEDS_A_ROUND))))
def test_a_composed_model_gets_a_fair_verdict(seed):
    assert_fair(composed(seed))


def test_every_layer_class_is_a_piece_or_has_a_reason():
    classes = {n for n, c in vars(nn).items() if isinstance(c, type) and issubclass(c, nn.Module)}
    used = {name for piece in PIECES for name in re.findall(r"nn\.(\w+)\(", piece.layer)}
    missing = sorted(n for n in classes - used if not re.fullmatch("|".join(LEFT_OUT), n))
    if missing and tuple(map(int, torch.__version__.split(".")[:2])) > SURVEYED_TORCH:
        pytest.xfail(f"this torch has new layers, which need pieces: {missing}")
    assert not missing


ONCE_RAISED = {
    "values read through a mask": "h = h.clone(); h[h < 0] *= 0.1",
    "a softmax of masked values": "h = torch.stack([e * e[e > 0].softmax(0).sum() for e in h])",
    "a masked selection that is probed": "h = h.clone(); k = h > 0; h[k] = (h[k] ** 2).tanh()",
    "a sum over an empty axis": "h = h[:, :0].sum(1, keepdim=True) + h",
    "a product added to a mask": "s = h[:, 0]; h = torch.baddbmm(s[..., :2], s, s[..., :2])",
    "a write to an imaginary part": "z = torch.complex(h, h); z.imag.mul_(2); h = z.abs()",
    "a sparse value": "h = h.relu().to_sparse().to_dense()",
    "a compressed sparse value": "h = h.flatten(1).relu().to_sparse_csr().to_dense()",
    "a fixed sparse matrix": "h = h.new_ones(3, 256).to_sparse().mm(h.flatten(1).t()).t()",
}


@pytest.mark.parametrize("task", ["ConvNetworkModel", "OpenDesignModel"])
def test_a_layer_that_refuses_channels_last_is_trained_without(task):
    piece = Piece("h = m(h)", "nn.utils.parametrizations.weight_norm(nn.Conv2d(4, 4, 3, 1, 1))")
    assert "backward" in assert_fair(model_of([piece], task))


def test_eval_mode_is_replayed_with_the_running_statistics_that_it_had():
    masked = Piece("k = h > 0.05; h = h.masked_scatter(k, h[k].view(int(k.sum())))")
    assert "backward" in assert_fair(model_of([Piece("h = m(h)", "nn.BatchNorm2d(4)"), masked]))


@pytest.mark.parametrize("name", ONCE_RAISED)
def test_the_analysis_follows(name):
    assert "float64" in assert_fair(model_of([Piece(ONCE_RAISED[name])]))


def test_samples_that_meet_after_a_mask_are_found():
    result = verdict(model_of([Piece("h = h.clone(); h[h < 0] *= 0.1; h = h + h.roll(1, 0)")]))
    (finding,) = result.checks["shape"].findings
    assert finding.mistake == "samples affect each other"


@pytest.mark.parametrize(
    ("middle", "fails"),
    [
        ("h = h.clone()\nh[h < 0] *= 0.1", {"layers"}),
        ("h = torch.stack([e / (1 + len(e[e > 0])) for e in h])", {"layers"}),
        ("self.active = len(h[h > 0])", set()),
        ("z = torch.complex(h, h)\nz.imag.relu_()\nh = z.real + z.imag", {"layers"}),
        ("z = torch.complex(h, h)\nz.imag.mul_(2)\nh = z.real + z.imag", set()),
    ],
)
def test_masks_and_complex_views_count_as_what_they_compute(middle, fails):
    model = two(middle)
    assert not_passed(judged(model.source, model.task, MNIST.task(model.task))) == fails


BEFORE_A_SOFTMAX = {
    "sizes that follow the data": "k = h > 0.1\nh = h.masked_scatter(k, h[k].view(int(k.sum())))",
    "fused attention": "h = F.scaled_dot_product_attention(h, h, h) + h",
    "a result written to `out`": "with torch.no_grad():\n"
    "    s = torch.add(self.c.bias, 1, out=h.new_empty(4))\nh = h * s.mean()",
}


@pytest.mark.parametrize("name", BEFORE_A_SOFTMAX)
def test_a_final_softmax_costs_only_logits_after(name):
    model = conv(BEFORE_A_SOFTMAX[name], 4 * 28 * 28)
    source = model.source.replace("self.fc(h.flatten(1))", "self.fc(h.flatten(1)).softmax(1)")
    task = MNIST.task(model.task).replace(checks=("shape", "logits", "overfit"))
    assert not_passed(judged(source, model.task, task)) == {"logits"}


@pytest.mark.parametrize(
    "step",
    [
        "h = torch.fft.fft(h).abs()",
        "h = F.avg_pool2d((h * 50).sigmoid(), 2); h = h.gather(3, (h[..., :2] * 3).long())",
    ],
)
def test_a_final_activation_stays_where_its_input_cannot_replace_it(step):
    assert "float64" in assert_fair(model_of([Piece(step)], head=HEADS[3]))


@pytest.mark.parametrize(
    ("step", "mistakes"),
    [
        ("h = h + T.functional.adjust_hue(h.detach(), 0.1)", []),
        ("h = v2.functional.to_dtype(h, torch.float32).to(x.dtype)", ["hard-coded dtype"]),
        ("h = v2.functional.to_dtype(h.float(), x.dtype)", ["hard-coded dtype"]),
    ],
)
def test_only_torchvision_may_work_in_float32_and_convert_back(step, mistakes):
    result = verdict(model_of([Piece(f"h = h[:, :3].sigmoid(); {step}")]))
    assert [f.mistake for f in findings(result) if "dtype" in f.mistake] == mistakes


SCRIPTED = "torch.jit.script(nn.ReLU())"


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("piece", "status"),
    [
        (Piece("h = torch.vmap(torch.tanh)(h)"), "passed"),
        pytest.param(Piece("h = m(h)", SCRIPTED), "passed", marks=pytest.mark.torchscript),
        (Piece("h = h + torch.vmap(torch.sin)(torch.ones(8))"), "failed"),
        pytest.param(
            Piece("h = h + m(torch.ones(8))", SCRIPTED), "failed", marks=pytest.mark.torchscript
        ),
    ],
)
def test_work_out_of_sight_before_any_weight_keeps_its_device(piece, status):
    assert verdict(model_of([piece], stem=STEMS[2])).checks["device"].status == status
