"""The job that is sent to the process that runs an answer."""

from assignment.kinds.common.job import JobFor
from assignment.kinds.registry import Task


class Job(JobFor[Task]):
    """One task, of any kind, of one submission."""
