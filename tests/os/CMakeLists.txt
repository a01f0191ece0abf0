tilescope_test(os USES os)
