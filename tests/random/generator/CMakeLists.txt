tilescope_library(generator USES trial)
