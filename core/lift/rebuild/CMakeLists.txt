tilescope_library(lift_rebuild USES lift_fit rewrite)
