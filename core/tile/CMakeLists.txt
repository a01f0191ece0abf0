tilescope_library(tile USES base)
