tilescope_test(emit USES emit)
