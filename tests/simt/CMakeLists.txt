tilescope_test(simt USES simt)
