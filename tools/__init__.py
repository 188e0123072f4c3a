"""Commands for developers: fetching Debian's and NVIDIA's packages, and running the suite on a GPU."""
