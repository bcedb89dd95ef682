"""Lets torchrun start the command, as `-m recap_train`."""

from .cli import main

if __name__ == "__main__":
    main()
