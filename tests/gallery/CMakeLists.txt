tilescope_test(gallery USES gallery convert)
