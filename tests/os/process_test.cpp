#include "core/os/process.h"

#include <csignal>
#include <gmock/gmock.h>
#include <system_error>

namespace tilescope::os {
namespace {

using enum Process::Group;

TEST(Process, IsReadByLinesByCountsAndToItsEnd) {
  Process cat({"cat"}, Own);
  EXPECT_TRUE(cat.channel().isQuiet());
  ASSERT_TRUE(cat.channel().write("one\n\nab\ncdrest"));
  EXPECT_EQ(cat.channel().readLine(), "one");
  EXPECT_FALSE(cat.channel().isQuiet());
  EXPECT_EQ(cat.channel().readLine(), "");
  EXPECT_EQ(cat.channel().readBytes(5), "ab\ncd");
  cat.closeInput();
  EXPECT_EQ(cat.channel().readLine(), std::nullopt);
  EXPECT_EQ(cat.channel().readToEnd(), "rest");
  EXPECT_TRUE(cat.end().isSuccess());
}

TEST(Process, TakesMoreThanASocketHolds) {
  const std::string text(size_t{8} << 20, 'x');
  Process count({"wc", "-c"}, Own);
  ASSERT_TRUE(count.channel().write(text));
  count.closeInput();
  EXPECT_EQ(count.channel().readLine(), std::to_string(text.size()));
}

TEST(Process, SaysHowItEndedAndWhatItComplainedOf) {
  Process failing({"sh", "-c", "echo \"$0\" >&2; exit 3", "two $words"}, Ours);
  EXPECT_EQ(failing.channel().readToEnd(), "");
  EXPECT_FALSE(failing.channel().write("nobody reads this"));
  EXPECT_EQ(failing.end().text(), "exit status 3");
  EXPECT_EQ(failing.kill().text(), "exit status 3");
  EXPECT_EQ(failing.takeErrors(), "two $words");
  EXPECT_EQ(failing.takeErrors(), "");
}

TEST(Process, ASilentOneIsGivenUpOnAndKilled) {
  Process silent({"sleep", "1000"}, Ours);
  EXPECT_EQ(silent.channel().readToEnd(Deadline({}, 0.02)), std::nullopt);
  std::stop_source stop;
  stop.request_stop();
  EXPECT_EQ(silent.channel().readLine(Deadline(stop.get_token())), std::nullopt);
  EXPECT_EQ(silent.kill().text(), "signal " + std::to_string(SIGKILL));
  EXPECT_EQ(silent.channel().readLine(), std::nullopt);
}

TEST(Process, AMissingProgramIsAnError) {
  EXPECT_EQ(toolNamed("no such program"), "no such program");
  EXPECT_THROW(Process({"no such program"}, Own), std::system_error);
}

} // namespace
} // namespace tilescope::os
