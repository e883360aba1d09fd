collect_ignore_glob = ["format-*"]  # a student's folder holds a test file of its own
