tilescope_test(check USES check convert test_support)
