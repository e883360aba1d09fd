"""Confine a child before it runs student code. Linux only; docs/confinement.md has the promises."""
