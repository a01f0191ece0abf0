#pragma once

#include "views/welcome/welcome_page.h"

namespace tilescope::window {

/// The built-in examples, shortest first. Each starts with the line "// Title: summary."
QList<views::Example> loadExamples();

} // namespace tilescope::window
