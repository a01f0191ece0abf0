#pragma once

#include "core/frontend/frontend.h"

#include <sys/types.h>

namespace tilescope::frontend {

/// A running `tilescope-frontend`, and the socket that is its standard input.
class Frontend::Child {
public:
  /// Throws std::system_error where the program cannot be started.
  Child();
  ~Child();
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  int socket() const { return socket_; }
  /// Whether it is still there, waiting for a request.
  bool isIdle() const;
  /// Ends the process if it still runs, and gives its status as `waitpid` does.
  int finish();

private:
  pid_t process_ = 0;
  int socket_ = -1;
};

} // namespace tilescope::frontend
