"""Runs CUDA kernels beside their conversions on a GPU. See docs/testing.md."""
