"""The known causes of a crash. The first entry that fits is the one that the student reads.

Add an answer with the new mistake to `tests/kinds/causes/answers.yaml` for each entry.
"""

from assignment.kinds.causes.subjects import (
    calls,
    classes,
    dtypes_and_indices,
    losses_and_gradients,
    making_layers,
    names,
    plain_python,
    shapes,
    wrong_types,
)

CAUSES = (
    *classes.CAUSES,
    *names.CAUSES,
    *making_layers.CAUSES,
    *wrong_types.CAUSES,
    *calls.CAUSES,
    *losses_and_gradients.CAUSES,
    *shapes.CAUSES,
    *dtypes_and_indices.CAUSES,
    *plain_python.CAUSES,
)
