#include "core/frontend/worker/limits.h"

// clang-format off
#include <utility> // LLVM's thread.h needs it first.
// clang-format on

#include "core/frontend/protocol/messages.h"

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/thread.h>

#include <csignal>
#include <fstream>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace tilescope::frontend {
namespace {

constexpr unsigned stackBytes = 256U << 20;
constexpr size_t signalStackBytes = 64U << 10;
/// How far beyond the end of the stack an overflow may strike.
constexpr uintptr_t overshootBytes = 1U << 20;

[[noreturn]] void giveUp(LimitStatus status) { _exit(static_cast<int>(status)); }

/// The signal stack lies at the top of the stack proper, so the handler's own frame tells where that is.
void onFault(int, siginfo_t* fault, void*) {
  const auto depth =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - reinterpret_cast<uintptr_t>(fault->si_addr);
  if (depth > stackBytes - overshootBytes && depth < stackBytes + overshootBytes) giveUp(LimitStatus::Stack);
}

void installHandlers() {
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND;
  sigaction(SIGSEGV, &action, nullptr);
  std::signal(SIGPROF, [](int) { giveUp(LimitStatus::Time); });
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::set_new_handler([] { giveUp(LimitStatus::Memory); });
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { giveUp(LimitStatus::Memory); });
}

/// What the process holds before it starts work: little, or terabytes under a sanitizer.
rlim_t reservedBytes() {
  constexpr int dataField = 6;
  std::ifstream sizes("/proc/self/statm");
  rlim_t pages = 0;
  for (int field = 0; field < dataField; ++field) sizes >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void lowerLimit(int resource, rlim_t value) {
  rlimit limit{};
  getrlimit(resource, &limit);
  limit.rlim_cur = std::min(limit.rlim_cur, value);
  setrlimit(resource, &limit);
}

} // namespace

int runWithinLimits(const std::function<int()>& work) {
  lowerLimit(RLIMIT_CORE, 0);
  lowerLimit(RLIMIT_DATA, reservedBytes() + (rlim_t{workerMemoryMegabytes} << 20));
  int status = 0;
  llvm::thread(std::optional(stackBytes), [&] {
    char signalStack[signalStackBytes];
    const stack_t ours{.ss_sp = signalStack, .ss_size = signalStackBytes};
    stack_t earlier{};
    sigaltstack(&ours, &earlier);
    installHandlers();
    status = work();
    sigaltstack(&earlier, nullptr);
  }).join();
  return status;
}

void restartTimeLimit(int seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

} // namespace tilescope::frontend
