tilescope_library(probes USES intrinsics test_support)
