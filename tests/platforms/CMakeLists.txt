tilescope_test(platforms USES convert)
