"""The reference solution of the `cifar10` lab."""
