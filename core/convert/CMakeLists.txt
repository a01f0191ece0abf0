tilescope_library(convert USES lift tile)
