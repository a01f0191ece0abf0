tilescope_test(convert USES convert test_support)
