tilescope_qt_test(views USES views)
add_dependencies(test_views fake_driver)
