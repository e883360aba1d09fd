"""What labs and results are made of: YAML files, inputs and the stored records."""
