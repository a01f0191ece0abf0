tilescope_library(trial USES convert frontend sim)
