tilescope_library(lift USES analysis)
