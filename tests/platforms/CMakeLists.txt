tilescope_test(platforms USES convert sim test_support)
