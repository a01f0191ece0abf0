tilescope_test(mapping USES mapping convert)
