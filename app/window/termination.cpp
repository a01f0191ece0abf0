#include "app/window/termination.h"

#include <QSocketNotifier>

#include <array>
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

namespace tilescope::window {
namespace {

/// A signal handler may call nothing of Qt's, so it writes the signal's number to this pipe.
std::array<int, 2> pipeEnds{-1, -1};

void passOn(int number) {
  const int interrupted = errno;
  std::ignore = write(pipeEnds[1], &number, sizeof number);
  errno = interrupted;
}

} // namespace

void beforeTermination(QObject* context, std::function<void()> lastAct) {
  if (pipe2(pipeEnds.data(), O_CLOEXEC) != 0) return;
  auto* notifier = new QSocketNotifier(pipeEnds[0], QSocketNotifier::Read, context);
  QObject::connect(notifier, &QSocketNotifier::activated, context, [lastAct = std::move(lastAct)] {
    int number = SIGTERM;
    std::ignore = read(pipeEnds[0], &number, sizeof number);
    lastAct();
    std::raise(number);
  });
  for (const int number : {SIGTERM, SIGINT, SIGHUP}) {
    struct sigaction action{};
    sigaction(number, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue; // As under nohup.
    action.sa_handler = passOn;
    action.sa_flags = SA_RESETHAND | SA_RESTART;
    sigaction(number, &action, nullptr);
  }
}

} // namespace tilescope::window
