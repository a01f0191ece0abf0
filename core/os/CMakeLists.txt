tilescope_library(os)
