tilescope_library(lift_evaluate USES lift_terms rewrite)
