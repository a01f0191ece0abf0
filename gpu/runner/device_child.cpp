#include "gpu/runner/device_child.h"

#include <algorithm>
#include <chrono>
#include <utility>

namespace tilescope::runner {
namespace {

using run::Reply;
using run::Status;

constexpr int64_t copiedBytes = 1 << 30;
constexpr int repeatsForOrder = 3;

std::string mebibytes(size_t bytes) { return std::to_string((bytes + (1 << 20) - 1) >> 20) + " MiB"; }

double secondsSince(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

std::shared_ptr<void> newEvent(const Driver& driver) {
  void* event = nullptr;
  driver.call("cuEventCreate", &event, 0U);
  return {event, [&driver](void* made) { driver.attempt("cuEventDestroy_v2", made); }};
}

} // namespace

Reply DeviceChild::answer(run::Request request) {
  using enum run::Request::Kind;
  try {
    if (!driver_) card_ = driver_.emplace().card();
    if (request.kind == Describe) return describe(request.schedule);
    if (request.kind == Compare) return compare(request.variant.tolerance);
    if (request.kind == Time) return time(request.schedule);
    original_.reset();
    loaded_ = std::move(request);
    return load();
  } catch (const Failure& failure) {
    return {failure.status, failure.what(), !driver_ || driver_->attempt("cuCtxSynchronize") != 0};
  }
}

Reply DeviceChild::describe(const run::Schedule& schedule) {
  Reply reply{.machine = {.card = card_, .parts = {{"driver", driver_->version()}, {"GPU", card_.name}}}};
  if (schedule.samples > 0) reply.machine.card.copyGbPerSecond = measureCopy(schedule);
  return reply;
}

double DeviceChild::measureCopy(const run::Schedule& schedule) {
  arena_ = {.bytes = std::min(copiedBytes, card_.freeBytes / 8), .flushBytes = 4 * card_.l2Bytes};
  reserve();
  std::vector<double> times = timeLaunches(schedule, [] {}, [&] { restoreAll(); }).deviceTimes;
  std::ranges::sort(times);
  return 2e-3 * static_cast<double>(arena_.bytes) / std::max(times[times.size() / 2], 1e-3);
}

void DeviceChild::reserve() {
  const size_t needed = 2 * arena_.bytes + arena_.flushBytes;
  if (needed > deviceBytes_) {
    if (std::exchange(deviceBytes_, 0) > 0) driver_->call("cuMemFree_v2", device_);
    if (driver_->attempt("cuMemAlloc_v2", &device_, needed) != 0)
      throw Failure(Status::OutOfMemory, "two copies of the arrays and a buffer for flushing the cache need " +
                                             mebibytes(needed) + ", and the GPU has " +
                                             mebibytes(driver_->card().freeBytes) + " free");
    deviceBytes_ = needed;
  }
  arena_.handle.resize(64);
  driver_->call("cuIpcGetMemHandle", arena_.handle.data(), device_);
}

Reply DeviceChild::load() {
  const run::Launch& launch = loaded_.launch;
  const Layout layout = layOut(launch);
  const size_t bytes = layout.bytes;
  arena_ = {.offsets = layout.offsets, .bytes = layout.bytes, .flushBytes = 4 * card_.l2Bytes};
  reserve();
  if (host_.size() < 2 * bytes) {
    if (!host_.empty()) driver_->call("cuMemFreeHost", std::exchange(host_, {}).data());
    // Pinning is slow, so there is room for the next launch to be larger.
    const size_t wanted = 2 * bytes + std::min<size_t>(bytes, copiedBytes);
    uint8_t* memory = nullptr;
    if (driver_->attempt("cuMemAllocHost_v2", &memory, wanted) != 0)
      throw Failure(Status::OutOfMemory, "comparing the arrays needs " + mebibytes(wanted) + " of host memory");
    host_ = {memory, wanted};
  }
  reference_ = host_.first(bytes);
  scratch_ = host_.subspan(bytes, bytes);
  fillImage(scratch_, launch);
  driver_->call("cuMemcpyHtoD_v2", device_ + bytes, scratch_.data(), bytes);
  restoreAll();

  changes_.clear();
  if (loaded_.cubin.exists()) {
    original_.emplace(*driver_, loaded_, device_, arena_.offsets);
    runOriginal(reference_);
    if (std::string stray = strayWrite(reference_, launch); !stray.empty()) return {Status::OutOfBounds, stray};
    changes_ = changesBetween(scratch_, reference_, launch);
  } else if (std::ranges::any_of(launch.arguments, [](auto& argument) { return argument.expected.exists(); })) {
    std::ranges::copy(scratch_, reference_.begin());
    applyExpected(reference_, launch);
    changes_ = changesBetween(scratch_, reference_, launch);
  }
  driver_->synchronise();
  return {.arena = arena_};
}

void DeviceChild::restoreAll() const { driver_->copy(device_, device_ + arena_.bytes, arena_.bytes); }

/// Leaves the arena as it was at the start.
void DeviceChild::download(Image into) const {
  driver_->call("cuMemcpyDtoH_v2", into.data(), device_, into.size());
  restoreAll();
  driver_->synchronise();
}

void DeviceChild::runOriginal(Image into) {
  original_->readVariables();
  original_->launch();
  original_->writeVariablesBack();
  driver_->synchronise();
  download(into);
}

std::optional<Mismatch> DeviceChild::mismatchIn(size_t argument, double tolerance) const {
  if (!loaded_.launch.arguments[argument].isArray()) return std::nullopt;
  return compareArray(reference_, scratch_, loaded_.launch, argument, changes_[argument], tolerance);
}

Reply DeviceChild::compare(double tolerance) {
  download(scratch_);
  if (std::string stray = strayWrite(scratch_, loaded_.launch); !stray.empty()) return {Status::OutOfBounds, stray};
  if (changes_.empty()) return {Status::NotChecked, "there is nothing to compare it with"};

  std::vector<std::pair<size_t, Mismatch>> mismatches;
  for (size_t argument = 0; argument < changes_.size(); ++argument)
    if (auto mismatch = mismatchIn(argument, tolerance)) mismatches.emplace_back(argument, std::move(*mismatch));
  if (mismatches.empty())
    return std::ranges::any_of(changes_, &Change::isChanged)
               ? Reply{Status::Matches}
               : Reply{Status::NotChecked, "neither the original nor the conversion modified an array"};

  const Mismatch first = mismatches.front().second;
  std::erase_if(mismatches, [](const auto& found) { return found.second.mayBeRounding; });
  for (int repeat = 0; repeat < repeatsForOrder && original_ && !mismatches.empty(); ++repeat) {
    runOriginal(scratch_);
    std::erase_if(mismatches, [&](const auto& found) { return mismatchIn(found.first, 0).has_value(); });
  }
  if (!mismatches.empty()) return {Status::Differs, mismatches.front().second.text};
  return {Status::NotChecked,
          first.text + (first.mayBeRounding ? ", in untyped bytes that may be floats with different rounding"
                                            : ", but two runs of the original also differ there")};
}

Reply DeviceChild::time(const run::Schedule& schedule) {
  const auto restoreWritten = [&] {
    for (size_t number = 0; number < arena_.offsets.size(); ++number) {
      const run::Argument& argument = loaded_.launch.arguments[number];
      const DevicePointer array = device_ + arena_.offsets[number];
      if (argument.isWritten) driver_->copy(array, array + arena_.bytes, argument.bytes);
    }
    original_->readVariables();
  };
  Reply reply = timeLaunches(schedule, restoreWritten, [&] { original_->launch(); });
  restoreAll();
  driver_->synchronise();
  return reply;
}

/// conversion_child.py times conversions by the same steps.
Reply DeviceChild::timeLaunches(const run::Schedule& schedule, const std::function<void()>& prepare,
                                const std::function<void()>& launch) const {
  const auto start = newEvent(*driver_);
  const auto end = newEvent(*driver_);
  const auto began = std::chrono::steady_clock::now();
  Reply reply;
  const auto isEnough = [&] {
    return std::ssize(reply.deviceTimes) >=
           (secondsSince(began) > schedule.seconds ? schedule.fewestSamples : schedule.samples);
  };
  for (int round = 0, flushes = 1; !isEnough(); ++round) {
    prepare();
    for (int flush = 0; flush < flushes; ++flush)
      driver_->call("cuMemsetD8Async", device_ + 2 * arena_.bytes, uint8_t{0}, static_cast<size_t>(arena_.flushBytes),
                    nullptr);
    driver_->call("cuEventRecord", start.get(), nullptr);
    const auto called = std::chrono::steady_clock::now();
    launch();
    const double host = secondsSince(called);
    driver_->call("cuEventRecord", end.get(), nullptr);
    // If the GPU has come this far, it waited for the host between the events.
    const bool hasWaited = driver_->attempt("cuEventQuery", start.get()) == 0 && flushes < schedule.mostFlushes;
    driver_->call("cuEventSynchronize", end.get());
    if (hasWaited) flushes *= 2;
    const bool isWarm = round >= schedule.warmUps || secondsSince(began) > schedule.seconds;
    if (hasWaited || !isWarm) continue;
    float milliseconds = 0;
    driver_->call("cuEventElapsedTime", &milliseconds, start.get(), end.get());
    reply.deviceTimes.push_back(1e3 * milliseconds);
    reply.hostTimes.push_back(1e6 * host);
  }
  return reply;
}

} // namespace tilescope::runner
