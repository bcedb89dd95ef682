"""Pseudo-annotation: a language model turns runs of clip captions into segment descriptions and summaries."""
