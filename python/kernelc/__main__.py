"""`python -m kernelc` is the `kernelc` command."""

from _kernelc_launcher import main

if __name__ == "__main__":
    main()
