tilescope_library(comparison USES convert)
