tilescope_library(triage USES convert)
