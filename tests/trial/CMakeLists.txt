tilescope_library(trial USES check convert frontend)
