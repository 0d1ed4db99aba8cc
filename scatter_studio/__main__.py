"""`python -m scatter_studio` is the `scatter-studio` command."""

from scatter_studio.cli import main

if __name__ == "__main__":
    main()
