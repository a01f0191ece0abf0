tilescope_library(lift_terms USES analysis)
