#include "core/sim/launch/npy.h"

#include "core/os/files.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <fmt/core.h>

namespace tilescope::sim {
namespace {

using enum ScalarType;

constexpr std::string_view magic = "\x93NUMPY";
constexpr size_t headerAlignment = 64;

struct Dtype {
  std::string_view code;
  ScalarType type;
  bool isUnsigned = false;
  int parts = 1;
};

constexpr std::array<Dtype, 14> dtypes{{{"b1", I1},
                                        {"i1", I8},
                                        {"i2", I16},
                                        {"i4", I32},
                                        {"i8", I64},
                                        {"u1", I8, true},
                                        {"u2", I16, true},
                                        {"u4", I32, true},
                                        {"u8", I64, true},
                                        {"f2", F16},
                                        {"f4", F32},
                                        {"f8", F64},
                                        {"c8", F32, false, 2},
                                        {"c16", F64, false, 2}}};

const Dtype* dtypeFor(ScalarType type, bool isUnsigned) {
  const auto* found = std::ranges::find_if(dtypes, [&](const Dtype& dtype) {
    return dtype.type == type && dtype.isUnsigned == (isUnsigned && isInteger(type) && type != I1);
  });
  return found == dtypes.end() ? nullptr : found;
}

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.find_first_not_of(characters), text.size()));
}

/// The header from the start of a key's value; empty if the key is missing.
std::string_view valueOf(std::string_view header, std::string_view key) {
  const size_t at = header.find(key);
  if (at == std::string_view::npos) return {};
  const size_t colon = header.find(':', at);
  return colon == std::string_view::npos ? std::string_view{} : skip(header.substr(colon + 1), " ");
}

std::optional<std::vector<int64_t>> parseShape(std::string_view text) {
  if (!text.starts_with('(')) return std::nullopt;
  std::vector<int64_t> shape;
  for (text = skip(text.substr(1), " "); !text.starts_with(')'); text = skip(text, "L, ")) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), shape.emplace_back());
    if (error != std::errc{} || shape.back() < 0) return std::nullopt;
    text.remove_prefix(end - text.data());
  }
  return shape;
}

std::vector<uint8_t> inCOrder(const std::vector<uint8_t>& fortran, std::vector<int64_t> shape, int64_t itemBytes) {
  std::erase(shape, 1);
  std::vector<uint8_t> ordered(fortran.size());
  for (int64_t from = 0; from < std::ssize(fortran) / itemBytes; ++from) {
    int64_t to = 0;
    int64_t rest = from;
    for (const int64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    std::copy_n(fortran.begin() + from * itemBytes, itemBytes, ordered.begin() + to * itemBytes);
  }
  return ordered;
}

tl::unexpected<std::string> failure(std::string reason) { return tl::unexpected(std::move(reason)); }

tl::expected<NpyArray, std::string> parseBody(std::string_view header, std::string_view data) {
  std::string_view descr = valueOf(header, "descr");
  const std::string_view order = valueOf(header, "fortran_order");
  auto shape = parseShape(valueOf(header, "shape"));
  if (descr.starts_with('['))
    return failure("structured arrays are not supported; save array.view(numpy.uint8) instead");
  if (descr.size() < 2 || !shape || !(order.starts_with("True") || order.starts_with("False")))
    return failure("the .npy header is malformed");
  descr = descr.substr(1, descr.find(descr.front(), 1) - 1);
  const auto* dtype = std::ranges::find(dtypes, skip(descr, "<>|="), &Dtype::code);
  if (dtype == dtypes.end()) return failure(fmt::format("the dtype '{}' is not supported", descr));

  const int64_t partBytes = byteSize(dtype->type);
  int64_t bytes = std::ranges::count(*shape, 0) > 0 ? 0 : partBytes * dtype->parts;
  for (const int64_t extent : *shape)
    if (__builtin_mul_overflow(bytes, extent, &bytes)) return failure("the array's shape is too large");
  if (bytes != std::ssize(data))
    return failure(fmt::format("the array's shape needs {} bytes, but the file holds {}", bytes, data.size()));

  NpyArray array{dtype->type, dtype->isUnsigned, std::move(*shape), {data.begin(), data.end()}};
  if (descr.starts_with('>'))
    for (auto part = array.bytes.begin(); part != array.bytes.end(); part += partBytes)
      std::reverse(part, part + partBytes);
  if (order.starts_with("True")) array.bytes = inCOrder(array.bytes, array.shape, partBytes * dtype->parts);
  if (dtype->parts > 1) array.shape.push_back(dtype->parts);
  return array;
}

} // namespace

NpyArray flatArray(ScalarType type, bool isUnsigned, std::vector<uint8_t> bytes) {
  if (bytes.size() % byteSize(type) != 0) return flatArray(I8, true, std::move(bytes));
  if (dtypeFor(type, isUnsigned) == nullptr) return flatArray(integerOfBytes(byteSize(type)), true, std::move(bytes));
  const int64_t count = std::ssize(bytes) / byteSize(type);
  return {type, dtypeFor(type, isUnsigned)->isUnsigned, {count}, std::move(bytes)};
}

tl::expected<NpyArray, std::string> parseNpy(std::string_view contents) {
  if (!contents.starts_with(magic)) return failure("not a .npy file");
  contents.remove_prefix(magic.size());
  if (contents.size() < 6) return failure("the .npy header is truncated");
  const int version = static_cast<uint8_t>(contents[0]);
  if (version < 1 || version > 3) return failure(fmt::format(".npy version {} is not supported", version));
  const size_t lengthBytes = version == 1 ? 2 : 4;
  size_t length = 0;
  for (size_t at = 0; at < lengthBytes; ++at) length |= size_t{static_cast<uint8_t>(contents[2 + at])} << (8 * at);
  contents.remove_prefix(2 + lengthBytes);
  if (length > contents.size()) return failure("the .npy header is truncated");
  return parseBody(contents.substr(0, length), contents.substr(length));
}

std::string formatNpy(const NpyArray& array) {
  const Dtype* dtype = dtypeFor(array.type, array.isUnsigned);
  if (dtype == nullptr) dtype = dtypeFor(integerOfBytes(byteSize(array.type)), true);
  std::string shape;
  for (const int64_t extent : array.shape) shape += fmt::format("{}{}", shape.empty() ? "" : ", ", extent);
  std::string header =
      fmt::format("{{'descr': '{}{}', 'fortran_order': False, 'shape': ({}{}), }}",
                  byteSize(array.type) == 1 ? '|' : '<', dtype->code, shape, array.shape.size() == 1 ? "," : "");
  const size_t prefixBytes = magic.size() + 4;
  header.append(headerAlignment - 1 - (prefixBytes + header.size()) % headerAlignment, ' ').push_back('\n');

  std::string contents(magic);
  contents += {'\1', '\0', static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  return contents.append(header).append(reinterpret_cast<const char*>(array.bytes.data()), array.bytes.size());
}

tl::expected<NpyArray, std::string> readNpy(const std::string& path) {
  const auto contents = os::readFile(path);
  if (!contents) return failure(contents.error());
  auto array = parseNpy(*contents);
  return array ? std::move(array) : failure(path + ": " + array.error());
}

} // namespace tilescope::sim
