#pragma once

#include "core/os/channel.h"

#include <string>
#include <sys/types.h>
#include <vector>

namespace tilescope::os {

/// The path of a file in the folder of the running program, where tilescope's programs find each other.
std::string besideProgram(const std::string& name);
/// An outside program, for `Process`: the copy that an archive brings along, or else the name to look for on the PATH.
std::string toolNamed(const std::string& name);

/// How a process ended.
struct Ending {
  bool isSignal = false;
  int number = 0; ///< Of the signal, or else the exit status.

  bool isSuccess() const { return !isSignal && number == 0; }
  /// "exit status 1" or "signal 9"
  std::string text() const;
};

/// A child whose standard input and output are ours. No shell reads its words.
class Process {
public:
  enum class Group {
    Own, ///< Whatever it starts ends with it.
    Ours ///< It gets the terminal's signals, and may ask for a password there.
  };
  enum class Errors { Kept, Dropped };

  /// Throws std::system_error if the program cannot be started.
  Process(std::vector<std::string> words, Group group, Errors errors = Errors::Kept);
  /// Calls `end`.
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Channel& channel() { return channel_; }
  /// It sees the end of its input, and can still answer.
  void closeInput() const;
  /// What it has written to standard error since the last call, cut to its end.
  std::string takeErrors();
  /// Closes the channel, and kills the process if it outlives that for long.
  Ending end();
  /// Ends the process at once, if it still runs.
  Ending kill();

private:
  void closeChannel();
  bool waitBriefly() const;

  Group group_;
  pid_t process_ = 0;
  int socket_ = -1;
  int errors_ = -1;
  off_t errorsTaken_ = 0;
  Channel channel_{-1, -1};
  Ending ending_;
};

} // namespace tilescope::os
