tilescope_library(fuzz_targets USES sim run_protocol)
