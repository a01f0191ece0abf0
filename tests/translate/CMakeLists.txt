tilescope_test(translate USES convert emit sim test_support cases)
