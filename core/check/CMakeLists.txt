tilescope_library(check USES analysis sim_compare)
