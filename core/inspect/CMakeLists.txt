tilescope_library(inspect USES analysis sim)
