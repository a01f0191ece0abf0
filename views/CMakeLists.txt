find_package(Qt6 REQUIRED COMPONENTS PrintSupport Svg)
find_path(QSCINTILLA_INCLUDE_DIR Qsci/qsciscintilla.h PATH_SUFFIXES qt6 REQUIRED)
find_library(QSCINTILLA_LIBRARY qscintilla2_qt6 REQUIRED)
find_library(QCUSTOMPLOT_LIBRARY QCustomPlotQt6 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp */*.h)
add_library(tilescope_views STATIC ${sources})
set_target_properties(tilescope_views PROPERTIES AUTOMOC ON)
tilescope_precompile(tilescope_views qt)
target_include_directories(tilescope_views SYSTEM PUBLIC ${QSCINTILLA_INCLUDE_DIR})
# Qt's macro would erase the name of the namespace tilescope::emit.
target_compile_definitions(tilescope_views PUBLIC QT_NO_EMIT)
target_link_libraries(tilescope_views PUBLIC tilescope_comparison tilescope_gallery tilescope_graph tilescope_heatmap tilescope_intrinsics
  tilescope_mapping tilescope_run_client tilescope_triage Qt6::PrintSupport Qt6::Svg Qt6::Widgets ${QCUSTOMPLOT_LIBRARY} ${QSCINTILLA_LIBRARY})
