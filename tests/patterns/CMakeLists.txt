tilescope_test(patterns USES patterns frontend)
