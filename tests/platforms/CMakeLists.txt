tilescope_test(platforms USES convert test_support)
