tilescope_library(simplify USES rewrite)
