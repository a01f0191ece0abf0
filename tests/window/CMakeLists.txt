tilescope_qt_test(window USES window)
