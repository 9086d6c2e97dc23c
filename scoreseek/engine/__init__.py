"""The one core that the window and the command line call."""
