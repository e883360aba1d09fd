"""Turn a lab into what students and course platforms receive, and verify it first."""
