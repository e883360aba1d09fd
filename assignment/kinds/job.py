"""The job that is sent to the process that runs an answer."""

from assignment.kinds.common.job import JobFor
from assignment.kinds.registry import Task, load_kinds

load_kinds()  # a job's Evidence can be read only once the classes of its sections exist


class Job(JobFor[Task]):
    """One task, of any kind, of one submission."""
