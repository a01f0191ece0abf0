#include "tests/window/driver.h"

#include <QStandardPaths>

/// `test_window [SUITE] [Qt Test's arguments]`
int main(int argc, char** argv) {
  using namespace tilescope::test;
  const QApplication application(argc, argv);
  QStandardPaths::setTestModeEnabled(true);
  const std::map<std::string, int (*)(int, char**)> suites{
      {"disk", testDisk},   {"editor", testEditor}, {"files", testFiles},  {"panels", testPanels},
      {"shell", testShell}, {"triage", testTriage}, {"tuning", testTuning}};
  if (argc > 1 && suites.contains(argv[1])) return suites.at(argv[1])(argc - 1, argv + 1);
  int failures = 0;
  for (const auto& [name, run] : suites) failures += run(argc, argv);
  return failures == 0 ? 0 : 1;
}
