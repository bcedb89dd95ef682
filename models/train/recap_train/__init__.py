"""Trains Video ReCap (Islam et al., CVPR 2024) and writes model folders that recap serves."""
