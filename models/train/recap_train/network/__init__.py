"""The network. Attribute names are the tensor names of the authors' checkpoints."""
