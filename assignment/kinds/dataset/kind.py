"""The `dataset` kind."""

from assignment.kinds.dataset.checks import CHECKS
from assignment.kinds.dataset.contract import DatasetTask
from assignment.kinds.function.checks.case import ExampleCase
from assignment.kinds.function.kind import ExampleKind

OBSERVER = "assignment.kinds.dataset.child:observe_dataset"
KIND = ExampleKind(DatasetTask, OBSERVER, CHECKS, ExampleCase)
