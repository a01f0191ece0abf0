tilescope_test(base USES convert)
