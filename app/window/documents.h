#pragma once

#include "app/window/document.h"

namespace tilescope::window {

/// The open documents, of which one is current. They follow their files, and the files that those read.
class Documents : public QObject {
  Q_OBJECT

public:
  Documents();

  int count() const { return std::ssize(all_); }
  Document& at(int place) const { return *all_[place]; }
  int currentPlace() const { return current_; }
  /// Null if nothing is open.
  Document* current() const { return current_ < 0 ? nullptr : &at(current_); }
  /// The place of the document with this path or name, or -1.
  int find(const QString& path) const;
  /// How many have no final result yet, and await one.
  int busyCount() const;

  /// Gives the new document's place. It does not become the current one.
  int add(Opening opening);
  void makeCurrent(int place);
  void close(int place);
  void putOffAll();

Q_SIGNALS:
  /// A document was added, or has changed.
  void changed(int place);
  void currentChanged();
  /// The document is about to go.
  void closing(int place);

private:
  void followDisk();

  JobQueue jobs_;
  std::vector<std::unique_ptr<Document>> all_;
  int current_ = -1;
  QTimer looks_;
  int nextToLookAt_ = 0;
};

} // namespace tilescope::window
