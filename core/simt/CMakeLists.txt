tilescope_library(simt USES base)
