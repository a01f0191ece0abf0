tilescope_library(convert USES check lift tile emit frontend patterns sim inspect)
