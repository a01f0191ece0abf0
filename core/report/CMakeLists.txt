tilescope_library(report USES convert graph heatmap run_client triage)
target_link_libraries(tilescope_report PRIVATE nlohmann_json::nlohmann_json)

set(templates report.html report.css report.js report.md gpu_test.py)
list(TRANSFORM templates PREPEND ${PROJECT_SOURCE_DIR}/resources/report/)
tilescope_embed(tilescope_report ${templates})
