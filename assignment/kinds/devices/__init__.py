"""Whether code follows its input to another device and dtype. Several kinds of task ask this."""
