tilescope_library(cases USES test_support sim_inference)
