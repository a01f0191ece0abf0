tilescope_test(translate USES convert emit test_support cases trial)
