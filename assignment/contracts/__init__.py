"""What a lab asks for: the contents of `lab.yaml`."""
