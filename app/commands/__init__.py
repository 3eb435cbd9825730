"""The commands of the command line, one to a module, and the options that they share."""
