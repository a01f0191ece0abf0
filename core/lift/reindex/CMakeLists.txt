tilescope_library(lift_reindex USES lift_fit)
