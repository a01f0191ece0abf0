tilescope_library(lift USES prepare)
