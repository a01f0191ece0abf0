#include "core/frontend/worker/file_system.h"

#include "core/base/source_code.h"
#include "core/frontend/worker/dialects.h"

#include <map>

namespace tilescope::frontend {
namespace {

using llvm::ErrorOr;
using llvm::Twine;
using llvm::vfs::Status;

constexpr uint64_t maxHeaderBytes = uint64_t{64} << 20;

class DecodedFile : public llvm::vfs::File {
public:
  DecodedFile(Status status, llvm::StringRef code) : status_(std::move(status)), code_(code) {}

  ErrorOr<Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine& name, int64_t, bool, bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(code_, name);
  }
  std::error_code close() override { return {}; }

private:
  Status status_;
  llvm::StringRef code_;
};

class UsersFiles : public llvm::vfs::ProxyFileSystem {
public:
  explicit UsersFiles(Platform platform) : ProxyFileSystem(llvm::vfs::getRealFileSystem()), platform_(platform) {}

  /// Clang holds a file's size against its contents.
  ErrorOr<Status> status(const Twine& path) override {
    ErrorOr<Status> real = ProxyFileSystem::status(path);
    if (!real || real->isDirectory()) return real;
    if (!real->isRegularFile()) return std::make_error_code(std::errc::no_such_file_or_directory);
    if (real->getSize() > maxHeaderBytes) return std::make_error_code(std::errc::file_too_large);
    if (!codes_.contains(real->getUniqueID())) {
      const auto bytes = getUnderlyingFS().getBufferForFile(path, -1, false);
      if (!bytes) return bytes.getError();
      auto code = headerCodeOf((*bytes)->getBuffer());
      if (!code) return std::make_error_code(std::errc::no_such_file_or_directory);
      codes_[real->getUniqueID()] = adaptCode(std::move(*code), platform_);
    }
    return Status::copyWithNewSize(*real, codes_[real->getUniqueID()].size());
  }

  ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const Twine& path) override {
    const ErrorOr<Status> found = status(path);
    if (!found) return found.getError();
    if (found->isDirectory()) return std::make_error_code(std::errc::is_a_directory);
    return std::make_unique<DecodedFile>(*found, codes_[found->getUniqueID()]);
  }

private:
  Platform platform_;
  std::map<llvm::sys::fs::UniqueID, std::string> codes_;
};

} // namespace

llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> usersFiles(Platform platform) {
  return llvm::makeIntrusiveRefCnt<UsersFiles>(platform);
}

} // namespace tilescope::frontend
