tilescope_library(files USES sim)
