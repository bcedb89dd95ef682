"""A generated world whose three levels of description are known, small enough to learn on one core."""
