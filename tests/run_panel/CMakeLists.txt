tilescope_qt_test(run_panel USES views)
add_dependencies(test_run_panel fake_driver)
