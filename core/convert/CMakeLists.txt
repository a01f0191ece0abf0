tilescope_library(convert USES lift tile emit frontend patterns sim inspect)
