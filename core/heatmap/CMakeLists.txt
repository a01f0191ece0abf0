tilescope_library(heatmap USES inspect)
