"""From raw scores to the files that an LMS takes: course policy, marks and export."""
