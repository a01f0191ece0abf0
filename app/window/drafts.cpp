#include "app/window/drafts.h"

#include "app/window/documents.h"
#include "core/os/files.h"

#include <QDir>
#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QUuid>

namespace tilescope::window {
namespace {

using views::toQt;

constexpr int delayMs = 300;

QJsonObject toJson(const Opening& draft) {
  return {{"path", draft.path},
          {"text", QString::fromUtf8(draft.text)},
          {"saved_text", QString::fromUtf8(draft.savedText.value_or(draft.text))},
          {"launch", toQt(draft.suggestedLaunch)},
          {"encoding", toQt(draft.format.encoding)},
          {"has_byte_order_mark", draft.format.hasByteOrderMark},
          {"line_end", toQt(draft.format.lineEnd)},
          {"is_exact", draft.format.isExact}};
}

Opening fromJson(const QJsonValue& json, const ConvertOptions& options) {
  const auto text = [&](const char* key) { return json[key].toString().toUtf8(); };
  return {.path = json["path"].toString("untitled.cu"),
          .text = text("text"),
          .options = options,
          .suggestedLaunch = text("launch").toStdString(),
          .format = {json["encoding"].toString("UTF-8").toStdString(), json["has_byte_order_mark"].toBool(),
                     json["line_end"].toString("\n").toStdString(), json["is_exact"].toBool(true)},
          .savedText = text("saved_text")};
}

/// A lock is stale only when its process is gone, however old it is.
bool take(QLockFile& lock) {
  lock.setStaleLockTime(0);
  return lock.isLocked() || lock.tryLock();
}

} // namespace

Drafts::Drafts(Documents& documents, const QString& folder)
    : documents_(documents), path_(folder + "/" + QUuid::createUuid().toString(QUuid::Id128) + ".json"),
      lock_(path_ + ".lock") {
  delay_.setSingleShot(true);
  connect(&delay_, &QTimer::timeout, this, &Drafts::startSaving);
  // Further keystrokes do not restart the timer, so continuous typing is saved too.
  const auto saveSoon = [this] {
    if (!delay_.isActive()) delay_.start(delayMs);
  };
  connect(&documents, &Documents::changed, this, saveSoon);
  connect(&documents, &Documents::closing, this, saveSoon);
}

Drafts::~Drafts() { saveNow(); }

QStringList Drafts::recover(const ConvertOptions& options) {
  QStringList names;
  for (const QFileInfo& file : QFileInfo(path_).dir().entryInfoList({"*.json"}, QDir::Files, QDir::Time)) {
    QLockFile lock(file.filePath() + ".lock");
    if (!take(lock)) continue;
    const QJsonDocument drafts =
        QJsonDocument::fromJson(QByteArray::fromStdString(os::readFile(file.filePath().toStdString()).value_or("")));
    for (const auto& json : drafts.array()) {
      Opening draft = fromJson(json, options);
      // Two windows may have edited one file. The older edits then get a name of their own.
      while (documents_.find(draft.path) >= 0) draft.path = "older_" + draft.path.section('/', -1);
      names << documents_.at(documents_.add(std::move(draft))).name();
    }
    if (drafts.isArray() && saveNow()) QFile::remove(file.filePath());
  }
  return names;
}

bool Drafts::saveNow() {
  startSaving();
  return finishSaving();
}

void Drafts::discard() {
  isDiscarded_ = true;
  saveNow();
}

void Drafts::startSaving() {
  finishSaving();
  QJsonArray drafts;
  for (int place = 0; place < documents_.count() && !isDiscarded_; ++place)
    if (documents_.at(place).isModified()) drafts << toJson(documents_.at(place).draft());
  const QByteArray contents = drafts.isEmpty() ? QByteArray() : QJsonDocument(drafts).toJson();
  if (std::exchange(saved_, contents) == contents) return;
  if (contents.isEmpty()) {
    QFile::remove(path_);
    return lock_.unlock();
  }
  const QString folder = QFileInfo(path_).path();
  QDir().mkpath(folder);
  QFile::setPermissions(folder, QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
  take(lock_);
  // A disk can take long to confirm a write.
  writing_ = std::async(std::launch::async, [path = path_.toStdString(), bytes = contents.toStdString()] {
    const auto written = os::replaceFile(path, bytes);
    return written ? std::string() : written.error();
  });
  delay_.start(delayMs); // To learn how that went.
}

bool Drafts::finishSaving() {
  const std::string error = writing_.valid() ? writing_.get() : "";
  if (!error.empty() && failed) failed(toQt(error));
  return error.empty();
}

} // namespace tilescope::window
