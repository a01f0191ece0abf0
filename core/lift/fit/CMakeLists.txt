tilescope_library(lift_fit USES lift_evaluate)
