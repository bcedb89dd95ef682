"""Reads training sets in the layout of Ego4D-HCap."""
