// The child process: limits, cancelling, and life after both.
#include "core/frontend/frontend.h"

#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <sys/wait.h>
#include <thread>

namespace tilescope::frontend {
namespace {

ParseRequest sound() { return {.text = "__global__ void k(int* a) { *a = 1; }"}; }

/// A macro whose expansion is `seed`, 2^levels times over.
std::string doubled(const std::string& seed, int levels) {
  std::string text = "#define M0 " + seed + "\n";
  for (int level = 0; level < levels; ++level) {
    const std::string inner = " M" + std::to_string(level);
    text.append("#define M").append(std::to_string(level + 1)).append(inner).append(inner).append("\n");
  }
  return text + "#define MANY M" + std::to_string(levels) + "\n";
}

std::vector<pid_t> childrenOfThisThread() {
  std::ifstream list("/proc/thread-self/children");
  return {std::istream_iterator<pid_t>(list), {}};
}

void expectFailureThenRecovery(const std::string& text, const std::string& code, const std::string& reason,
                               const std::stop_token& stop = {}) {
  Frontend frontend;
  const Diagnostic why = frontend.parse({.text = text}, stop).diagnostics.at(0);
  EXPECT_EQ(why.code, code);
  EXPECT_THAT(why.message, testing::HasSubstr(reason));
  EXPECT_TRUE(frontend.parse(sound()).kernels.at(0).kernel);
}

TEST(Worker, AnEndlessExpansionMeetsALimit) { expectFailureThenRecovery(doubled(";", 40) + "MANY", "E105", ""); }

TEST(Worker, DeepNestingMeetsTheStackLimit) {
  expectFailureThenRecovery("int x = " + std::string(4'000'000, '!') + "1;", "E105", "stack");
}

TEST(Worker, AHugeTextIsRefused) { expectFailureThenRecovery(std::string(size_t{17} << 20, ' '), "E105", "larger"); }

TEST(Worker, ARequestCanBeCancelled) {
  const std::stop_source source;
  const std::jthread canceller([copy = source]() mutable {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    copy.request_stop();
  });
  expectFailureThenRecovery(doubled(";", 40) + "MANY", "E100", "cancelled", source.get_token());
}

TEST(Worker, ItStaysWarmIsReplacedWhenKilledAndLeavesNothingBehind) {
  const std::vector<pid_t> before = childrenOfThisThread();
  {
    Frontend frontend;
    frontend.parse(sound());
    const std::vector<pid_t> warm = childrenOfThisThread();
    ASSERT_EQ(warm.size(), before.size() + 1);
    frontend.parse(sound());
    ASSERT_EQ(childrenOfThisThread(), warm);

    kill(warm.back(), SIGKILL);
    siginfo_t ended{};
    waitid(P_PID, warm.back(), &ended, WEXITED | WNOWAIT);
    EXPECT_TRUE(frontend.parse(sound()).kernels.at(0).kernel);
  }
  EXPECT_EQ(childrenOfThisThread(), before);
}

} // namespace
} // namespace tilescope::frontend
