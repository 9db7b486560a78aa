"""`python -m arcwise`."""

from arcwise.cli.main import main

main()
