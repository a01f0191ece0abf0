tilescope_test(frontend USES test_support sim_simt)
