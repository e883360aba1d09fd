from assignment.kinds.dataset.checks import CHECKS
from assignment.kinds.function.checks.case import ExampleCase
from assignment.kinds.function.kind import ExampleKind

KIND = ExampleKind("assignment.kinds.dataset.child:observe_dataset", CHECKS, ExampleCase)
