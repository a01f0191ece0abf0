tilescope_library(rewrite USES analysis)
