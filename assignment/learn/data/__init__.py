"""The samples that models are trained on: real data sets, and ones that we draw."""
