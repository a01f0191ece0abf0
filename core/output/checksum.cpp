#include "core/output/checksum.h"

#include <array>
#include <cstdio>
#include <zlib.h>

namespace tilescope::output {
namespace {

using namespace std::string_view_literals;

constexpr size_t digitCount = 8;
constexpr std::string_view pngLabel = "tEXttilescope checksum\0"sv;
constexpr std::string_view pngEnd = "\0\0\0\0IEND\xae\x42\x60\x82"sv;

uint32_t crcOf(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

std::string bigEndian(uint32_t number) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(number >> shift);
  return bytes;
}

/// What stands right before the digits.
std::string_view labelOf(Kind kind) {
  switch (kind) {
  case Kind::Module: return "# tilescope replaces this module only while it matches its checksum: ";
  case Kind::Test: return "# tilescope replaces this test only while it matches its checksum: ";
  case Kind::PageReport: return "<!-- tilescope replaces this report only while it matches its checksum: ";
  case Kind::JsonReport: return R"("checksum": "report )";
  case Kind::Run: return R"("checksum": "run )";
  case Kind::Screenshot: return pngLabel;
  case Kind::Plain: break;
  }
  return "";
}

/// The checksum of all that comes up to the end of the label, and then the end of the file.
std::string endingFor(std::string_view labelled, Kind kind) {
  const std::string digits = checksumOf(labelled);
  if (kind == Kind::Screenshot) return digits + bigEndian(crcOf(std::string(pngLabel) + digits)).append(pngEnd);
  if (kind == Kind::PageReport) return digits + " -->\n";
  return digits + (kind == Kind::JsonReport || kind == Kind::Run ? "\"\n}\n" : "\n");
}

void makeRoomForLabel(std::string& contents, Kind kind) {
  if (kind == Kind::Screenshot) {
    constexpr size_t chunkTypeBytes = 4;
    contents.resize(contents.size() - pngEnd.size());
    contents += bigEndian(pngLabel.size() - chunkTypeBytes + digitCount);
  } else if (kind == Kind::JsonReport || kind == Kind::Run) {
    contents.resize(contents.find_last_not_of('\n', contents.rfind('}') - 1) + 1);
    contents += ",\n ";
  } else {
    contents += kind == Kind::PageReport ? "\n" : "\n\n";
  }
}

} // namespace

std::string checksumOf(std::string_view bytes) {
  std::array<char, digitCount + 1> digits{};
  std::snprintf(digits.data(), digits.size(), "%08x", crcOf(bytes));
  return digits.data();
}

std::string withChecksum(std::string contents, Kind kind) {
  if (kind == Kind::Plain) return contents;
  makeRoomForLabel(contents, kind);
  contents += labelOf(kind);
  contents += endingFor(contents, kind);
  return contents;
}

Authorship authorshipOf(std::string_view contents, Kind kind) {
  const std::string_view label = labelOf(kind);
  const size_t found = contents.rfind(label);
  if (kind == Kind::Plain || found == std::string_view::npos) return Authorship::Foreign;
  const size_t end = found + label.size();
  return contents.substr(end) == endingFor(contents.substr(0, end), kind) ? Authorship::Untouched : Authorship::Edited;
}

} // namespace tilescope::output
