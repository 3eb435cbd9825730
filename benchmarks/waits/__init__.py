"""Every wait that a user meets, beside another installation's: `python -m benchmarks.waits --help`"""
