"""Rebuild a recorded pass of a model on the trial samples."""

from __future__ import annotations

from typing import Any

from assignment.kinds.model.measures.samples import trial_batch
from assignment.kinds.model.measures.wrapping import gives_scores
from assignment.spec.records import Shape
from assignment.spec.training import CallSpec
from assignment.trace.graph.nodes import Graph
from assignment.trace.recording.packing import BadRecording
from assignment.trace.recording.reader import RecordingReader
from assignment.trace.recording.steps import Pass


def graph_with_scores(reader: RecordingReader[Any], written: Pass, spec: CallSpec) -> Graph:
    """A child sends only passes that gave a row of scores for each sample. Others are refused."""
    graph = reader.graph(written, *trial_batch(spec, written.batch).tensors)
    if not gives_scores(graph, spec):
        raise BadRecording("run again, it does not give a row of scores for each sample")
    return graph


def wrong_shape(graph: Graph, spec: CallSpec) -> Shape | None:
    """The shape of the graph's scores, unless it is the right one."""
    shape = tuple(graph.output.value.shape) if graph.output else None
    return None if shape == spec.output_shape(graph.batch_size) else shape
