#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace tilescope {

/// Integers are signless here. A value travels as its bits, zero-extended to 64.
enum class ScalarType : uint8_t { I1, I8, I16, I32, I64, F16, BF16, F32, TF32, F64, F8E4M3FN, F8E5M2 };

struct ScalarTypeInfo {
  ScalarType type;
  std::string_view name;       ///< In both IRs and in Tile IR: "f32".
  std::string_view cuda;       ///< "float"; the signed type for integers.
  std::string_view ct;         ///< "float32"
  std::string_view ctUnsigned; ///< "uint32"; empty where there is none.
  int bits;                    ///< A tf32 is held as a float whose low 13 bits are zero.
  int exponentBits;            ///< 0 for integers.
  int fractionBits;
};

std::span<const ScalarTypeInfo> scalarTypes();
const ScalarTypeInfo& info(ScalarType type);
std::optional<ScalarType> scalarTypeNamed(std::string_view name);

inline bool isInteger(ScalarType type) { return type <= ScalarType::I64; }
inline bool isFloat(ScalarType type) { return !isInteger(type); }
inline int bitWidth(ScalarType type) { return info(type).bits; }
/// The size in memory; a bool takes one byte.
inline int byteSize(ScalarType type) { return (bitWidth(type) + 7) / 8; }
/// I8, I16, I32 or I64.
ScalarType integerOfBytes(int bytes);

uint64_t truncateBits(ScalarType type, uint64_t bits);
int64_t signExtend(ScalarType type, uint64_t bits);

/// Exact for every float type.
double decodeFloat(ScalarType type, uint64_t bits);
/// Rounds to nearest, ties to even. Overflow gives infinity, or NaN in f8e4m3fn, which has none.
uint64_t encodeFloat(ScalarType type, double value);

} // namespace tilescope
