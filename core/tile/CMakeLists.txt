tilescope_library(tile USES analysis)
