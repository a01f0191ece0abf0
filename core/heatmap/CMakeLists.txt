tilescope_library(heatmap USES advisor)
