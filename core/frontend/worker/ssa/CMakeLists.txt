tilescope_library(frontend_ssa USES analysis)
