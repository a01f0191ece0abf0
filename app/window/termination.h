#pragma once

#include <functional>

class QObject;

namespace tilescope::window {

/// On SIGTERM, SIGINT or SIGHUP, runs `lastAct` on the GUI thread, and then lets the signal end the program. A second
/// signal ends it at once.
void beforeTermination(QObject* context, std::function<void()> lastAct);

} // namespace tilescope::window
