tilescope_library(lift_terms USES os analysis)
