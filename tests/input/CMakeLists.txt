tilescope_test(input USES convert)
