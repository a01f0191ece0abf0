#include "app/window/document.h"

#include "app/files/files.h"
#include "core/base/source_code.h"

#include <QThreadPool>

#include <utility>

namespace tilescope::window {
namespace {

using views::Freshness;

constexpr int typingPauseMs = 250;

bool failsToParse(const Conversion& result) {
  return result.code.empty() && std::ranges::any_of(result.allDiagnostics(), [](const Diagnostic& diagnostic) {
           return diagnostic.code == "E100" || diagnostic.code == "E101" || diagnostic.code == "E103";
         });
}

std::optional<DecodedText> textOnDisk(const Document& document) {
  if (!document.isOnDisk()) return std::nullopt;
  const auto text = files::readText(document.path().toStdString()).and_then(decodeText);
  return text ? std::optional(*text) : std::nullopt;
}

/// Freeing the IRs of a large file takes long enough to be felt, so that too is done off the GUI thread.
void freeInBackground(const Conversion* result) {
  // Under a lock of ours, for the reason that Mailbox gives. The pool may still be at work when the program ends.
  [[clang::no_destroy]] static std::mutex mutex;
  [[clang::no_destroy]] static std::vector<std::unique_ptr<const Conversion>> unwanted;
  const std::scoped_lock lock(mutex);
  unwanted.emplace_back(result);
  QThreadPool::globalInstance()->start([] {
    std::unique_lock taking(mutex);
    const auto freed = std::exchange(unwanted, {});
    taking.unlock();
  });
}

std::shared_ptr<const Conversion> sharedResult(Conversion result) {
  return {new Conversion(std::move(result)), freeInBackground};
}

} // namespace

Document::Document(Opening opening, JobQueue& jobs)
    : jobs_(jobs), path_(std::move(opening.path)), text_(std::move(opening.text)),
      savedText_(opening.savedText.value_or(text_)), format_(std::move(opening.format)), stamp_(opening.stamp),
      options_(std::make_shared<ConvertOptions>(std::move(opening.options))),
      suggestedLaunch_(std::move(opening.suggestedLaunch)) {
  pause_.setSingleShot(true);
  pause_.setTimerType(Qt::PreciseTimer);
  connect(&pause_, &QTimer::timeout, this, [this] {
    convert();
    jobs_.hurry(this);
  });
  convert();
}

Document::~Document() { jobs_.cancel(this); }

bool Document::hasChangedOnDisk() const {
  if (!isOnDisk() || !stampOf(path_.toStdString()).exists()) return false;
  const auto file = textOnDisk(*this);
  return !file || file->text != savedText_.toStdString();
}

void Document::setText(QByteArray text) {
  if (text == text_) return;
  text_ = std::move(text);
  if (text_ == savedText_ && !isModified()) stamp_.reset(); // A change on disk may have waited for the edits to go.
  pause_.start(typingPauseMs);
  invalidate();
}

void Document::setOptions(ConvertOptions options) {
  options_ = std::make_shared<ConvertOptions>(std::move(options));
  pause_.start(0);
  invalidate();
}

void Document::hurry() {
  resume();
  if (pause_.isActive()) pause_.start(0);
  jobs_.hurry(this);
}

void Document::putOff() {
  if (!isAwaited_) return;
  pause_.stop();
  jobs_.cancel(this);
  ++revision_;
  isAwaited_ = false;
  freshness_ = Freshness::Stopped;
  Q_EMIT changed();
}

void Document::resume() {
  if (freshness_ != Freshness::Stopped) return;
  invalidate();
  convert();
}

void Document::followDisk() {
  if (isOnDisk()) followOwnFile();
  if (!isAwaited_ && freshness_ != Freshness::Stopped && dependencies_.haveChanged()) setOptions(*options_);
}

void Document::followOwnFile() {
  const Stamp stamp = stampOf(path_.toStdString());
  if (std::exchange(stamp_, stamp) == stamp) return;
  const auto file = stamp.exists() ? textOnDisk(*this) : std::nullopt;
  if (file && (text_ == savedText_ || file->text == text_.toStdString())) {
    format_ = file->format;
    savedText_ = QByteArray::fromStdString(file->text);
    Q_EMIT reloaded(savedText_);
    setText(savedText_);
  }
  Q_EMIT changed();
}

std::string Document::encodingFault() const {
  const auto bytes = encodeText(text_.toStdString(), format_);
  return bytes ? "" : bytes.error();
}

output::Outcome Document::saveAs(const output::Writer& writer, const QString& path) {
  TextFormat format = encodingFault().empty() ? format_ : TextFormat{.lineEnd = format_.lineEnd};
  format.isExact = true;
  if (auto written = writer.saveEdited(path.toStdString(), encodeText(text_.toStdString(), format).value()); !written)
    return written;
  format_ = format;
  savedText_ = text_;
  stamp_.reset();
  if (std::exchange(path_, path) == path) {
    Q_EMIT changed();
    return {};
  }
  setOptions(*options_); // Includes and the launch file are looked for beside the new path.
  Q_EMIT moved();
  return {};
}

std::pair<int, int> Document::progress() const {
  if (freshness_ != Freshness::Checking) return {};
  return {std::ranges::count_if(latest_->kernels, views::isSettled), latest_->kernels.size()};
}

int Document::kernelPlace() const {
  if (!shown_) return -1;
  const auto& kernels = shown_->kernels;
  const auto named = std::ranges::find(kernels, kernelName_, &KernelResult::fullName);
  const int last = std::ssize(kernels) - 1;
  if (kernelPlace_ <= last && kernels[kernelPlace_].fullName() == kernelName_) return kernelPlace_;
  return named != kernels.end() ? named - kernels.begin() : std::min(kernelPlace_, last);
}

void Document::chooseKernel(int place) {
  kernelPlace_ = place;
  kernelName_ = shown_->kernels[place].fullName();
  {
    const std::scoped_lock lock(chosen_->mutex);
    chosen_->name = kernelName_;
  }
  Q_EMIT changed();
}

void Document::invalidate() {
  ++revision_;
  jobs_.cancel(this);
  isAwaited_ = true;
  freshness_ = Freshness::Converting;
  Q_EMIT changed();
}

void Document::convert() {
  const auto deliver = [this, revision = revision_](Conversion result, std::optional<JobQueue::Inputs> inputs) {
    results_.post([this, revision, shared = sharedResult(std::move(result)), inputs = std::move(inputs)] {
      if (revision == revision_) accept(shared, inputs);
    });
  };
  SourceText source{text_.toStdString(), path_.toStdString()};
  Conversion unread{.files = {source.path}};
  // The converter gets the text in UTF-8, and so cannot see this itself.
  if (const auto doubt = doubtAboutEncoding({source.text, format_})) unread.diagnostics = {files::readingFault(*doubt)};
  if (unread.hasErrors() || text_.trimmed().isEmpty()) return deliver(std::move(unread), JobQueue::Inputs());
  const auto chosenKernel = [chosen = chosen_] {
    const std::scoped_lock lock(chosen->mutex);
    return chosen->name;
  };
  jobs_.submit({this, std::move(source), *options_, suggestedLaunch_, dependencies_, chosenKernel, deliver});
}

void Document::accept(std::shared_ptr<const Conversion> result, const std::optional<JobQueue::Inputs>& inputs) {
  const bool isFinal = inputs.has_value();
  if (isFinal) dependencies_ = inputs->dependencies;
  if (isFinal && inputs->givenLaunch) {
    ConvertOptions options = *options_;
    options.launch = inputs->givenLaunch;
    options_ = std::make_shared<ConvertOptions>(std::move(options));
  }
  latest_ = std::move(result);
  isAwaited_ = !isFinal;
  if (shown_ && !shown_->code.empty() && failsToParse(*latest_)) {
    freshness_ = Freshness::Broken;
  } else {
    shown_ = latest_;
    freshness_ = isFinal ? Freshness::Fresh : Freshness::Checking;
  }
  Q_EMIT changed();
}

} // namespace tilescope::window
