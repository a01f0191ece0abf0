tilescope_test(passes USES lift)
