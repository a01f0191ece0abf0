tilescope_library(analysis USES simt)
