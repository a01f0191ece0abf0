tilescope_library(optimised USES generator)
