tilescope_library(patterns USES analysis)
