tilescope_test(patterns USES patterns gallery test_support)
