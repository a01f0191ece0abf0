tilescope_library(sim_arithmetic USES base)
