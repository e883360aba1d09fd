import torch
from torch import nn

from assignment.spec.layers import LayerKind
from assignment.trace.call_tracker import CallTracker
from assignment.trace.graph.analysis import analyse
from assignment.trace.graph.recorder import Recorder
from assignment.trace.graph.running import Float64Run


def test_every_input_of_a_call_is_followed_whatever_its_dtype():
    table, layer = nn.Embedding(5, 3), nn.Linear(2, 3)
    ids, features = torch.tensor([4, 0]), torch.randn(2, 2)
    with Recorder(CallTracker(lambda file, line: None), [ids, features]) as recorder:
        output = table(ids) + layer(features)
    graph = recorder.graph
    graph.output = recorder.read(output)
    graph.connect()
    analyse(graph)

    assert [node.name for node in graph.path] == ["input", "input", "embedding", "addmm", "add"]
    assert graph.path[3].kinds == {LayerKind.AFFINE}
    others = [torch.tensor([1, 2]), torch.randn(2, 2)]
    values = Float64Run.of_path(graph)(others)
    torch.testing.assert_close(values[graph.output].float(), table(others[0]) + layer(others[1]))


def test_a_write_beside_a_view_adds_no_step_to_it():
    given = torch.randn(2, 4)
    with Recorder(CallTracker(lambda file, line: None), [given]) as recorder:
        whole = 2 * given
        left, right = whole.chunk(2, 1)
        left.relu_()
    assert recorder.read(right).name == "split"
    assert recorder.read(whole).name == "patch"
