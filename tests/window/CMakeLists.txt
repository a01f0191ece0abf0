tilescope_qt_test(window USES window)
add_dependencies(test_window tilescope-window)
