"""Learning: the settings of a run, its kernel, the compiler and the driver."""
