tilescope_library(prepare USES simplify)
