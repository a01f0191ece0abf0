tilescope_test(convert USES convert)
