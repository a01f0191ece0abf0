tilescope_library(heatmap USES advisor_profile)
