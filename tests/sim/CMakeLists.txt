tilescope_test(sim USES cases convert)
